// Lays text out for a terminal. All text passes through Printable here.
#pragma once

#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "report/format/document.h"

namespace fftprof {

struct TerminalStyle {
  int width = 100;
  bool bold = false;
};

class TerminalWriter {
 public:
  using Row = std::vector<std::string>;

  explicit TerminalWriter(TerminalStyle style) : style_(style) {}

  // Wraps `text` after `lead`, with later lines indented by `indent`.
  void Paragraph(absl::string_view lead, absl::string_view text, size_t indent);
  void Paragraph(absl::string_view text) { Paragraph("", text, 0); }

  // The label in a column `indent` wide, and the text wrapped beside it.
  void Labelled(absl::string_view label, absl::string_view text, size_t indent);

  // Never wrapped, so that a command can be copied.
  void Line(absl::string_view text);
  void Heading(absl::string_view text);
  void Gap();

  // `alignment` has an `l` or an `r` for each column. The first row is the header. Columns of text
  // are wrapped to fit. Cells beyond the columns go under their row, as sentences.
  void Table(const std::vector<Row>& rows, absl::string_view alignment);

  const std::string& text() const { return text_; }

 private:
  // Wraps text on a line that has reached `column`.
  void Continue(absl::string_view text, size_t column, size_t indent);
  std::string Bold(absl::string_view text) const;

  TerminalStyle style_;
  std::string text_;
};

}  // namespace fftprof
