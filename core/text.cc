#include "core/text.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

namespace fftprof {
namespace {

// Steps through `units` by factors of 1000.
std::string Scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return absl::StrCat(FormatNumber(value), " ", *unit);
}

}  // namespace

std::string FormatNumber(double value) {
  if (value == 0) return "0";
  int decimals = 0;
  for (double limit = 99.95; std::abs(value) < limit && decimals < 6; limit /= 10) ++decimals;
  return absl::StrFormat("%.*f", decimals, value);
}

std::string FormatTime(double microseconds) {
  if (microseconds == 0) return "0 us";
  return Scaled(microseconds * 1000, {"ns", "us", "ms", "s"});
}

std::string FormatBytes(double bytes) {
  if (bytes < 999.5) return absl::StrFormat("%.0f B", bytes);
  return Scaled(bytes / 1000, {"kB", "MB", "GB", "TB", "PB", "EB"});
}

std::string FormatBandwidth(double gigabytes_per_second) {
  return FormatNumber(gigabytes_per_second) + " GB/s";
}

std::string FormatFlopRate(double gigaflops_per_second) {
  return Scaled(gigaflops_per_second, {"GFLOP/s", "TFLOP/s"});
}

std::string FormatPercent(double share) {
  if (share > 0 && share < 0.005) return "under 1%";
  if (share >= 0.995 && share < 1) return "over 99%";
  return absl::StrFormat("%.0f%%", 100 * share);
}

std::string FormatRatio(double ratio) {
  return absl::StrFormat("%.*fx", ratio < 9.95 ? 1 : 0, ratio);
}

std::string FormatCount(int64_t count, absl::string_view noun) {
  const char* plural = absl::EndsWith(noun, "s") ? "es" : "s";
  return absl::StrCat(count, " ", noun, count == 1 ? "" : plural);
}

std::string Printable(absl::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    // U+0080 to U+009F are control characters too.
    const bool wide_control = text[i] == '\xC2' && i + 1 < text.size() &&
                              (static_cast<unsigned char>(text[i + 1]) & 0xE0) == 0x80;
    result += wide_control || absl::ascii_iscntrl(text[i]) ? '?' : text[i];
    if (wide_control) ++i;
  }
  return result;
}

std::string ShellWord(absl::string_view text) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-+./,:@%", c);
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), plain)) return std::string(text);
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

std::string ShellPath(absl::string_view path) {
  return ShellWord(absl::StrCat(absl::StartsWith(path, "-") ? "./" : "", path));
}

}  // namespace fftprof
