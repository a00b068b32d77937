// From a plan's arguments, as cuFFT received them, to a problem.
#pragma once

#include <string>

#include "profiler/tracer/events.h"

namespace fftprof::collector {

// The problem's one spelling. What fftprof cannot run is spelled as it was given, or
// `invalid-plan`.
std::string SpellGeometry(const wire::Geometry& geometry, bool in_place, bool inverse);

}  // namespace fftprof::collector
