#include "report/format/field.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "core/base/text.h"

namespace fftprof {
namespace {

std::vector<const FieldTable*>& AllTables() {
  static std::vector<const FieldTable*> tables;
  return tables;
}

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
std::string CsvText(absl::string_view raw) {
  std::string text = Printable(raw);
  const size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && absl::StrContains("=+-@", text[first])) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

// A call on the CPU may take a few nanoseconds, so times have four decimals.
const char* UsualFormat(absl::string_view name) {
  if (absl::EndsWith(name, "_us")) return "%.4f";
  return absl::EndsWith(name, "_bytes") ? "%.0f" : "%.3f";
}

}  // namespace

FieldTable::FieldTable(const char* title, CsvKind kind) : title_(title), kind_(kind) {
  AllTables().push_back(this);
}

void FieldTable::Put(size_t field, Json value, bool of_base, Json& object) const {
  if (!value.is_null())
    object[When(of_base, "base_") + descriptions_[field].name] = std::move(value);
}

void FieldTable::Put(size_t field, const Json& value, bool of_base, CsvCells& cells) const {
  if (value.is_null()) return;
  const auto& [name, meaning, column] = descriptions_[field];
  std::string& cell = cells[column.number - (of_base ? 1 : 0)];
  if (value.is_number_float()) {
    const char* usual = kind_ == CsvKind::kResults ? UsualFormat(name) : "%.7g";
    const absl::UntypedFormatSpec format(column.format != nullptr ? column.format : usual);
    std::ignore = absl::FormatUntyped(&cell, format, {absl::FormatArg(value.get<double>())});
  } else if (value.is_array()) {
    cell = absl::StrJoin(value.get<std::vector<std::string>>(), " ");
  } else {
    cell = value.is_string() ? CsvText(value.get<std::string>()) : value.dump();
  }
}

std::string FieldTable::CsvHeader(CsvKind kind) {
  CsvCells names;
  for (const FieldTable* table : AllTables()) {
    if ((table->kind_ == CsvKind::kResults) != (kind == CsvKind::kResults)) continue;
    for (const auto& [name, meaning, column] : table->descriptions_) {
      if (column.number == 0) continue;
      if (table->kind_ == CsvKind::kSides) names[column.number - 1] = absl::StrCat("base_", name);
      // Two names for one column show in the header, and so in the tests.
      std::string& known = names[column.number];
      if (known != name) known += name;
    }
  }
  return absl::StrJoin(names, ",", [](std::string* out, const auto& it) { *out += it.second; });
}

std::string FieldTable::Reference() {
  std::map<std::string, std::string> sections;
  for (const FieldTable* table : AllTables()) {
    for (const auto& [name, meaning, column] : table->descriptions_) {
      absl::StrAppend(&sections[table->title_], "| `", name, "` | ", column.in_json ? "yes" : "",
                      " | ", When(column.number > 0, absl::StrCat(column.number)), " | ", meaning,
                      " |\n");
    }
  }
  std::string text;
  for (const auto& [title, rows] : sections) {
    absl::StrAppend(&text, "\n## ", title, "\n\n| Field | JSON | CSV column | Meaning |\n",
                    "|---|---|--:|---|\n", rows);
  }
  return text;
}

Json Merged(std::initializer_list<Json> parts) {
  Json object = Json::object();
  for (const Json& part : parts) {
    if (!part.is_null()) object.update(part);
  }
  return object;
}

std::string Dump(const Json& json, size_t depth) {
  return absl::StrReplaceAll(json.dump(2, ' ', false, Json::error_handler_t::replace),
                             {{"\n", "\n" + std::string(2 * depth, ' ')}});
}

CsvWriter::CsvWriter(CsvKind kind)
    : text_(FieldTable::CsvHeader(kind) + "\n"),
      columns_(1 + static_cast<int>(std::ranges::count(text_, ','))) {}

void CsvWriter::Add(std::initializer_list<CsvCells> parts) {
  std::vector<absl::string_view> row(columns_, "");  // StrJoin passes each pointer to memcpy.
  for (const CsvCells& cells : parts) {
    for (const auto& [column, text] : cells) row.at(column - 1) = text;
  }
  absl::StrAppend(&text_, absl::StrJoin(row, ","), "\n");
}

}  // namespace fftprof
