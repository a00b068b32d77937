// Reads counters over one call of each declared transform. Counters see the whole GPU and cannot go
// with tracing, so that call runs alone and untimed.
#pragma once

#include <cstdint>
#include <string>

namespace fftprof::tracer {

enum class Watch : uint8_t {
  kTimed,
  kCounted,
  kNone,  // It began while another was counted, so some of its records would be missing.
};

// Called for every range. `key` names its transform and GPU. It never waits for another thread,
// whose GPU may be waiting for this one's work.
Watch BeginCounting(const std::string& key, bool can_wait);

// Called for every range, with what BeginCounting said. Sends what was counted for `call`.
void EndCounting(Watch watch, uint64_t call);

// Gives the counters back.
void StopCounting();

}  // namespace fftprof::tracer
