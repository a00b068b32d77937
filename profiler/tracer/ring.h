// Events on their way from one process to the collector, in memory that both map. What was written
// survives however the process ends.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "profiler/tracer/events.h"

namespace fftprof::wire {

// Zeroed memory is an empty ring. One writer and one reader at a time.
struct Ring {
  static constexpr uint64_t kBytes = uint64_t{16} << 20;

  void CopyIn(uint64_t position, const void* from, size_t count) {
    const size_t first = std::min(count, kBytes - position % kBytes);
    std::memcpy(&bytes[position % kBytes], from, first);
    std::memcpy(bytes.data(), static_cast<const char*>(from) + first, count - first);
  }

  void CopyOut(uint64_t position, char* to, size_t count) const {
    const size_t first = std::min(count, kBytes - position % kBytes);
    std::memcpy(to, &bytes[position % kBytes], first);
    std::memcpy(to + first, bytes.data(), count - first);
  }

  alignas(64) std::atomic<uint64_t> written;  // Always the end of an event.
  std::atomic<int64_t> dropped_events;
  alignas(64) std::atomic<uint64_t> read;
  std::atomic<bool> closed;  // The collector reads no more.
  std::atomic<CounterState> counters;
  alignas(64) std::array<char, kBytes> bytes;
};

}  // namespace fftprof::wire
