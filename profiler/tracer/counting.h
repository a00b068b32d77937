// Reads counters over one call of each declared transform. Counters see the whole GPU and cannot go
// with tracing, so that call runs alone and untimed.
#pragma once

#include <cstdint>
#include <string>

namespace fftprof::tracer {

// Called for every range. True if this one is being counted. `key` names its transform and GPU.
bool BeginCounting(const std::string& key, bool can_wait);

// Called for every range, with what BeginCounting said. Sends what was counted for `call`.
void EndCounting(bool counted, uint64_t call);

// Gives the counters back.
void StopCounting();

}  // namespace fftprof::tracer
