#pragma once

#include "report/trace/result.h"

namespace fftprof {

// Needs a capture with a program.
TraceResult AnalyzeTrace(const Capture& capture);

}  // namespace fftprof
