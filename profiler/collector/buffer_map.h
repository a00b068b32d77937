// Values by range of addresses. A new range displaces those that it overlaps.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <utility>

#include "profiler/collector/limits.h"

namespace fftprof::collector {

template <typename Value>
class BufferMap {
 public:
  void Put(uint64_t address, int64_t bytes, Value value) {
    const uint64_t end = address + bytes;
    if (const auto same = entries_.find(address);
        same != entries_.end() && same->second.end == end) {
      same->second.value = std::move(value);
      return;
    }
    Take(address, bytes, [](const Value&) {});
    if (entries_.size() >= limit::kBuffers) entries_.clear();
    entries_.insert_or_assign(address, Entry{end, std::move(value)});
  }

  // One that overlaps the range, or null.
  Value* Find(uint64_t address, int64_t bytes) {
    const auto entry = Overlapping(address, bytes);
    return entry == entries_.end() ? nullptr : &entry->second.value;
  }

  // Removes all that overlap the range, and hands each to `use`.
  template <typename Use>
  void Take(uint64_t address, int64_t bytes, Use use) {
    for (auto entry = Overlapping(address, bytes); entry != entries_.end();
         entry = Overlapping(address, bytes)) {
      use(entry->second.value);
      entries_.erase(entry);
    }
  }

 private:
  struct Entry {
    uint64_t end;
    Value value;
  };

  auto Overlapping(uint64_t address, int64_t bytes) {
    const auto after = entries_.lower_bound(address + bytes);
    return after != entries_.begin() && std::prev(after)->second.end > address ? std::prev(after)
                                                                               : entries_.end();
  }

  std::map<uint64_t, Entry> entries_;
};

}  // namespace fftprof::collector
