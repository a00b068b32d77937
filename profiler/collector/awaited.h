// What waits for its record from the GPU, by correlation. Records may never come, so the oldest
// are forgotten.
#pragma once

#include <cstdint>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "profiler/collector/limits.h"

namespace fftprof::collector {

template <typename Value>
class Awaited {
 public:
  void Put(uint32_t correlation, Value value) {
    if (newer_.size() >= limit::kAwaited / 2) older_ = std::exchange(newer_, {});
    newer_.insert_or_assign(correlation, std::move(value));
  }

  Value* Find(uint32_t correlation) {
    for (auto* generation : {&newer_, &older_}) {
      if (const auto found = generation->find(correlation); found != generation->end())
        return &found->second;
    }
    return nullptr;
  }

  void Erase(uint32_t correlation) {
    if (newer_.erase(correlation) == 0) older_.erase(correlation);
  }

 private:
  absl::flat_hash_map<uint32_t, Value> newer_;
  absl::flat_hash_map<uint32_t, Value> older_;
};

}  // namespace fftprof::collector
