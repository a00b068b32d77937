// Doubts about a measurement itself, each with what to do about it.
#pragma once

#include <string>
#include <vector>

#include "report/result.h"

namespace fftprof {

std::vector<std::string> WarningsAbout(const Capture& capture);
std::vector<std::string> WarningsAbout(const ProblemResult& result);

}  // namespace fftprof
