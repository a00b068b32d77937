// Doubts about a measurement itself, each with what to do about it.
#pragma once

#include <string>
#include <vector>

#include "analysis/measured/series.h"

namespace fftprof {

std::vector<std::string> WarningsAbout(const Capture& capture);
std::vector<std::string> WarningsAbout(const ProblemResult& result);

std::string NoCountersWarning(const pb::Unavailable& why, bool had_some = false);
std::optional<std::string> DisturbanceWarning(const pb::Roofs& roofs);

// One for all results, since a sweep on a busy host has many.
std::optional<std::string> NoiseWarning(const Results& results);

inline constexpr const char* kNoDramCountersWarning =
    "Bytes are modelled, since this GPU has no DRAM counters. Its other counters were read.";

}  // namespace fftprof
