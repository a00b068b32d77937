#include "profiler/collector/names.h"

#include <absl/strings/ascii.h>

#include "profiler/collector/limits.h"

namespace fftprof::collector {
namespace {

std::string WithoutNumbers(absl::string_view path) {
  std::string pattern;
  for (size_t i = 0; i < path.size(); ++i) {
    if (!absl::ascii_isdigit(path[i])) {
      pattern += path[i];
    } else if (i == 0 || !absl::ascii_isdigit(path[i - 1])) {
      pattern += '#';
    }
  }
  return pattern;
}

}  // namespace

NameId Names::Add(absl::string_view text) {
  const auto id = static_cast<NameId>(entries_.size());
  entries_.push_back({std::string(text), id});
  return id;
}

NameId Names::Kernel(absl::string_view text) {
  if (const auto known = kernels_.find(text); known != kernels_.end()) return known->second;
  if (text.empty() || kernels_.size() >= limit::kKernelNames) return kNoName;
  return kernels_[text] = Add(text);
}

NameId Names::Ranges(absl::string_view path) {
  if (path.empty()) return kNoName;
  const std::string key = WithoutNumbers(path);
  if (patterns_.size() >= limit::kRangePatterns && !patterns_.contains(key)) return kNoName;
  Pattern& pattern = patterns_[key];
  if (pattern.merged != kNoName) return pattern.merged;
  for (const NameId id : pattern.paths) {
    if (entries_[id].text == path) return id;
  }
  if (pattern.paths.size() < limit::kPathsOfAPattern) return pattern.paths.emplace_back(Add(path));
  pattern.merged = Add(key);
  for (const NameId id : pattern.paths) entries_[id].merged_into = pattern.merged;
  return pattern.merged;
}

}  // namespace fftprof::collector
