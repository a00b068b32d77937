#pragma once

#include <string>

#include "report/analysis.h"

namespace fftprof {

// A row for each measurement and scenario, and one for each failure. Columns are a contract: add
// new ones at the end.
std::string RenderCsv(const Analysis& analysis);

}  // namespace fftprof
