#include "analysis/model/kernel_names.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace fftprof {
namespace {

absl::string_view TakeDigits(absl::string_view& text) {
  const absl::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// One that follows its length. Empty when none is there.
absl::string_view TakeIdentifier(absl::string_view& text) {
  // Marks a static function.
  absl::ConsumePrefix(&text, "L");
  size_t length = 0;
  if (!absl::SimpleAtoi(TakeDigits(text), &length) || length > text.size()) return {};
  const absl::string_view identifier = text.substr(0, length);
  text.remove_prefix(length);
  return identifier;
}

// PyTorch's element-wise kernels share their names, and differ in a template argument.
absl::string_view OperationIn(absl::string_view arguments, bool any_functor) {
  absl::string_view operation;
  while (!arguments.empty()) {
    absl::string_view rest = arguments;
    const absl::string_view name = absl::ascii_isdigit(rest[0]) ? TakeIdentifier(rest) : "";
    const bool fits = absl::EndsWith(name, "Functor") ||
                      (any_functor && absl::StartsWith(name, "CUDAFunctor")) ||
                      absl::EndsWith(name, "_kernel_cuda");
    const auto is_word = [](char it) { return absl::ascii_isalpha(it) || it == '_'; };
    if (fits && std::all_of(name.begin(), name.end(), is_word)) operation = name;
    arguments.remove_prefix(1);
  }
  return operation;
}

}  // namespace

Algorithm AlgorithmOf(absl::string_view mangled_name) {
  if (absl::StrContains(mangled_name, "multi_bluestein")) return Algorithm::kBluesteinInPasses;
  if (absl::StrContains(mangled_name, "bluestein")) return Algorithm::kBluesteinInOneKernel;
  return absl::StrContains(mangled_name, "prime_fft") ? Algorithm::kDirectPrime : Algorithm::kOther;
}

// Reads only the head of the name. A full demangler can take exponential time on a crafted one.
std::string ShortKernelName(absl::string_view mangled_name, bool any_functor) {
  if (mangled_name.empty()) return "unnamed kernel";
  absl::string_view rest = mangled_name;
  // With separate compilation, nvcc puts the name of its file before that of a static kernel.
  if (size_t length = 0;
      absl::ConsumePrefix(&rest, "__nv_static_") && absl::SimpleAtoi(TakeDigits(rest), &length))
    rest.remove_prefix(std::min(rest.find("_Z", length), rest.size()));
  if (!absl::ConsumePrefix(&rest, "_Z")) return std::string(mangled_name);
  const bool nested = absl::ConsumePrefix(&rest, "N");
  absl::string_view function = TakeIdentifier(rest);
  if (function.empty()) return std::string(mangled_name);
  for (absl::string_view inner; nested && !(inner = TakeIdentifier(rest)).empty();)
    function = inner;
  if (absl::ConsumePrefix(&rest, "ILj")) return absl::StrCat(function, "<", TakeDigits(rest), ">");
  const absl::string_view operation = OperationIn(rest, any_functor);
  return operation.empty() ? std::string(function) : absl::StrCat(function, "<", operation, ">");
}

std::string BriefKernelName(const std::string& short_name) {
  constexpr absl::string_view kWrapper = "elementwise_kernel<";
  if (const size_t wrapper = short_name.find(kWrapper.data());
      wrapper != std::string::npos && short_name.ends_with('>'))
    return std::string(absl::StripSuffix(short_name.substr(wrapper + kWrapper.size()), ">"));
  const size_t types = short_name.find("__");
  if (!short_name.starts_with("cupy_") || types == std::string::npos) return short_name;
  const std::pair<std::string, std::string> sides =
      absl::StrSplit(short_name.substr(types + 2), '_');
  const std::string name = short_name.substr(0, types);
  return name == "cupy_copy" && sides.first != sides.second
             ? absl::StrCat(name, " (", sides.first, " to ", sides.second, ")")
             : name;
}

bool IsFftKernel(absl::string_view mangled_name) {
  // The types of cuFFT's arguments also give away the kernels before and after a real transform.
  for (const char* mark : {"vector_fft", "regular_fft", "prime_fft", "way_fft", "bluestein",
                           "loadstore_modifier_t", "RealComplex_st", "VkFFT_main", "cufftdx"}) {
    if (absl::StrContains(mangled_name, mark)) return true;
  }
  std::string name = absl::AsciiStrToLower(ShortKernelName(mangled_name));
  if (!absl::StrContains(name, "fft") && !absl::StrContains(name, "stockham")) return false;
  // Any further word, as in `fft_filter`, may stand for work beside the transform.
  absl::StrReplaceAll(
      {{"irfft", ""},  {"ifft", ""},      {"rfft", ""},    {"fft", ""},     {"stockham", ""},
       {"radix", ""},  {"butterfly", ""}, {"stage", ""},   {"pass", ""},    {"kernel", ""},
       {"block", ""},  {"warp", ""},      {"batched", ""}, {"forward", ""}, {"inverse", ""},
       {"rows", ""},   {"columns", ""},   {"shared", ""},  {"cuda", ""},    {"gpu", ""},
       {"custom", ""}, {"my", ""},        {"1d", ""},      {"2d", ""},      {"3d", ""},
       {"c2c", ""},    {"r2c", ""},       {"c2r", ""}},
      &name);
  return std::ranges::none_of(name, absl::ascii_isalpha);
}

std::string OperationName(const pb::Trace& trace, const pb::Operation& operation) {
  if (operation.kind() == pb::Operation::KIND_KERNEL)
    return ShortKernelName(trace.kernels(static_cast<int>(operation.kernel())).name());
  if (operation.kind() == pb::Operation::KIND_DEVICE_MEMORY) return "copy within the GPU";
  return operation.kind() == pb::Operation::KIND_COPY_TO_DEVICE ? "copy to the GPU"
                                                                : "copy to the host";
}

}  // namespace fftprof
