// Each kernel name and each path of NVTX ranges, kept once. Both tables are bounded.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

namespace fftprof::collector {

using NameId = uint32_t;
inline constexpr NameId kNoName = 0;

class Names {
 public:
  // kNoName for no text, and for new text once the table is full.
  NameId Kernel(absl::string_view text);
  // For a kernel whose name is not known.
  static NameId Unnamed() { return 1; }
  // Paths that differ only in their numbers, such as `step 1` and `step 2`, become `step #` once
  // there are many.
  NameId Ranges(absl::string_view path);

  // As it reads now: a path may since have been merged with others.
  const std::string& Text(NameId id) const { return entries_[entries_[id].merged_into].text; }

 private:
  struct Entry {
    std::string text;
    NameId merged_into = kNoName;
  };
  struct Pattern {
    std::vector<NameId> paths;
    NameId merged = kNoName;
  };
  NameId Add(absl::string_view text);

  std::vector<Entry> entries_{{}, {"", Unnamed()}};
  absl::flat_hash_map<std::string, NameId> kernels_;
  absl::flat_hash_map<std::string, Pattern> patterns_;
};

}  // namespace fftprof::collector
