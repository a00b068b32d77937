#include "report/format/terminal.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "core/base/text.h"

namespace fftprof {
namespace {

constexpr size_t kNarrowestWrap = 20;

// Words, with each number joined to its unit so that no line break parts them.
std::vector<std::string> Words(absl::string_view text) {
  constexpr std::array<absl::string_view, 12> kUnits = {"ns", "us", "ms", "s",    "B",     "kB",
                                                        "MB", "GB", "TB", "FLOP", "GFLOP", "TFLOP"};
  std::vector<std::string> words;
  for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const absl::string_view stem = word.substr(0, word.find_first_of("/.,:;)"));
    if (!words.empty() && absl::ascii_isdigit(words.back().back()) &&
        std::count(kUnits.begin(), kUnits.end(), stem) > 0) {
      absl::StrAppend(&words.back(), " ", word);
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

// At least one line. A word that is too long for a line stands alone on it.
std::vector<std::string> Wrap(absl::string_view text, size_t first_width, size_t width) {
  std::vector<std::string> lines(1);
  for (const std::string& word : Words(text)) {
    const size_t room = lines.size() == 1 ? first_width : width;
    if (!lines.back().empty() && lines.back().size() + 1 + word.size() > room) lines.emplace_back();
    absl::StrAppend(&lines.back(), lines.back().empty() ? "" : " ", word);
  }
  return lines;
}

// The widest columns of text give way until the table fits. The first column never does, and if the
// table cannot fit, none does.
std::vector<size_t> FitColumns(const std::vector<TerminalWriter::Row>& rows,
                               absl::string_view alignment, size_t width) {
  std::vector<size_t> full(alignment.size());
  std::vector<size_t> least(alignment.size(), kNarrowestWrap);
  for (const TerminalWriter::Row& row : rows) {
    for (size_t i = 0; i < full.size(); ++i) {
      full[i] = std::max(full[i], row[i].size());
      if (i + 1 == full.size()) continue;
      for (const std::string& word : Words(row[i])) least[i] = std::max(least[i], word.size());
    }
  }
  std::vector<size_t> widths = full;
  while (std::reduce(widths.begin(), widths.end()) + 2 * widths.size() > width + 2) {
    size_t* widest = nullptr;
    for (size_t i = 1; i < widths.size(); ++i) {
      if (alignment[i] == 'l' && widths[i] > least[i] &&
          (widest == nullptr || widths[i] >= *widest))
        widest = &widths[i];
    }
    if (widest == nullptr) return full;
    --*widest;
  }
  return widths;
}

}  // namespace

std::string TerminalWriter::Bold(absl::string_view text) const {
  return style_.bold && !text.empty() ? absl::StrCat("\x1b[1m", Printable(text), "\x1b[0m")
                                      : Printable(text);
}

void TerminalWriter::Paragraph(absl::string_view lead, absl::string_view text, size_t indent) {
  text_ += Bold(lead);
  Continue(text, lead.size(), indent);
}

void TerminalWriter::Continue(absl::string_view text, size_t column, size_t indent) {
  const auto room_after = [&](size_t used) { return std::max<size_t>(style_.width, used) - used; };
  absl::StrAppend(&text_,
                  absl::StrJoin(Wrap(Printable(text), room_after(column), room_after(indent)),
                                "\n" + std::string(indent, ' ')),
                  "\n");
}

void TerminalWriter::Labelled(absl::string_view label, absl::string_view text, size_t indent) {
  std::string lead(label);
  lead.resize(std::max(indent, lead.size() + 1), ' ');
  Paragraph(lead, text, indent);
}

void TerminalWriter::Line(absl::string_view text) {
  absl::StrAppend(&text_, Printable(text), "\n");
}

void TerminalWriter::Heading(absl::string_view text) { absl::StrAppend(&text_, Bold(text), "\n"); }

void TerminalWriter::Gap() {
  if (!text_.empty() && !absl::EndsWith(text_, "\n\n")) text_ += '\n';
}

void TerminalWriter::Table(const std::vector<Row>& rows, absl::string_view alignment) {
  const std::vector<size_t> widths = FitColumns(rows, alignment, style_.width);
  for (const Row& row : rows) {
    std::vector<std::vector<std::string>> cells;
    size_t height = 1;
    for (size_t i = 0; i < widths.size(); ++i) {
      cells.push_back(row[i].size() > widths[i] ? Wrap(row[i], widths[i], widths[i])
                                                : std::vector{row[i]});
      height = std::max(height, cells.back().size());
    }
    for (size_t down = 0; down < height; ++down) {
      std::string line;
      for (size_t i = 0; i < widths.size(); ++i) {
        const std::string text = down < cells[i].size() ? cells[i][down] : "";
        const std::string padding(widths[i] - std::min(widths[i], text.size()), ' ');
        absl::StrAppend(&line, alignment[i] == 'r' ? padding + text : text + padding, "  ");
      }
      absl::StripTrailingAsciiWhitespace(&line);
      &row == &rows.front() ? Heading(line) : Line(line);
    }
    if (&row != &rows.front() && row.size() > widths.size() && row.back() != "-") {
      text_ += "    ";
      Continue(row.back(), 4, 4);
    }
  }
}

}  // namespace fftprof
