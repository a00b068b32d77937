#include "core/problem/spelling.h"

#include <set>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "core/base/status.h"

namespace fftprof {
namespace {

void AppendLayout(const char* side, const LayoutSpec& layout, std::string& text) {
  if (layout.stride) absl::StrAppend(&text, "-", side, "s", *layout.stride);
  if (layout.dist) absl::StrAppend(&text, "-", side, "d", *layout.dist);
  if (layout.embed) absl::StrAppend(&text, "-", side, "e", SpellShape(*layout.embed));
}

// Applies one part after the size, and returns the name of what it set.
absl::StatusOr<absl::string_view> ApplySuffix(absl::string_view part, ProblemSpec& spec) {
  if (part == "inverse" || part == "inplace") {
    (part == "inverse" ? spec.inverse : spec.in_place) = true;
    return part;
  }
  if (part == "conv") {
    spec.convolves = true;
    return part;
  }
  if (absl::ConsumePrefix(&part, "b")) {
    ASSIGN_OR_RETURN(spec.batch, ParseCount(part, "batch"));
    return absl::string_view("b");
  }
  const absl::string_view key = part.substr(0, 2);
  const absl::string_view value = part.substr(key.size());
  LayoutSpec& layout = absl::StartsWith(key, "i") ? spec.input : spec.output;
  if (key == "is" || key == "os") {
    ASSIGN_OR_RETURN(layout.stride, ParseCount(value, "stride"));
  } else if (key == "id" || key == "od") {
    ASSIGN_OR_RETURN(layout.dist, ParseCount(value, "distance"));
  } else if (key == "ie" || key == "oe") {
    ASSIGN_OR_RETURN(layout.embed, ParseShape(value, "embedding"));
  } else {
    return BadInput("unknown part '", part,
                    "'; expected bB, conv, inverse, inplace, isS, idD, ieNxM, osS, odD or oeNxM");
  }
  return key;
}

absl::StatusOr<ProblemSpec> ParseParts(const std::vector<std::string>& parts) {
  if (parts.size() < 3) {
    return BadInput("write it like c2c-f32-1048576-b64, or on a command line, give --size");
  }
  ProblemSpec spec;
  ASSIGN_OR_RETURN(spec.type, ParseTransformType(parts[0]));
  ASSIGN_OR_RETURN(spec.precision, ParsePrecision(parts[1]));
  ASSIGN_OR_RETURN(spec.shape, ParseShape(parts[2], "size"));
  std::set<absl::string_view> seen;
  for (size_t i = 3; i < parts.size(); ++i) {
    ASSIGN_OR_RETURN(const absl::string_view key, ApplySuffix(parts[i], spec));
    if (!seen.insert(key).second) return BadInput("'", key, "' is given twice");
  }
  return spec;
}

}  // namespace

const char* Spell(TransformType type) {
  if (type == TransformType::kC2C) return "c2c";
  return type == TransformType::kR2C ? "r2c" : "c2r";
}

const char* Spell(Precision precision) {
  if (IsHalf(precision)) return precision == Precision::kF16 ? "f16" : "bf16";
  return precision == Precision::kF32 ? "f32" : "f64";
}

std::string Spell(const Problem& problem) { return Spell(SpecOf(problem)); }

std::string Spell(const ProblemSpec& spec) {
  std::string text =
      absl::StrCat(Spell(spec.type), "-", Spell(spec.precision), "-", SpellShape(spec.shape), "-b",
                   spec.batch, spec.convolves ? "-conv" : "", spec.inverse ? "-inverse" : "",
                   spec.in_place ? "-inplace" : "");
  AppendLayout("i", spec.input, text);
  AppendLayout("o", spec.output, text);
  return text;
}

absl::StatusOr<TransformType> ParseTransformType(absl::string_view text) {
  for (const auto type : {TransformType::kC2C, TransformType::kR2C, TransformType::kC2R}) {
    if (absl::EqualsIgnoreCase(text, Spell(type))) return type;
  }
  return BadInput("unknown type '", text, "'; expected c2c, r2c or c2r");
}

absl::StatusOr<Precision> ParsePrecision(absl::string_view text) {
  for (const auto kind : {Precision::kF32, Precision::kF64, Precision::kF16, Precision::kBF16}) {
    if (absl::EqualsIgnoreCase(text, Spell(kind))) return kind;
  }
  return BadInput("unknown precision '", text, "'; expected f32, f64, f16 or bf16");
}

absl::StatusOr<ProblemSpec> ParseProblemSpec(absl::string_view text) {
  absl::StatusOr<ProblemSpec> spec =
      ParseParts(absl::StrSplit(absl::AsciiStrToLower(absl::StripAsciiWhitespace(text)), '-'));
  if (!spec.ok()) return WithContext(absl::StrCat("problem '", text, "'"), spec.status());
  return spec;
}

absl::StatusOr<Problem> ParseProblem(absl::string_view text) {
  ASSIGN_OR_RETURN(const ProblemSpec spec, ParseProblemSpec(text));
  return MakeProblem(spec);
}

}  // namespace fftprof
