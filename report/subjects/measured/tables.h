// The tables of a report. One that has nothing to say has no rows.
#pragma once

#include <vector>

#include "analysis/measured/series.h"
#include "report/format/document.h"

namespace fftprof {

// Of one problem.
Table TimesTable(const ProblemResult& result);
Table KernelsTable(const ProblemResult& result);

// Of one device. `first_detail` is the index of its first problem among all; a `narrow` table
// leaves out what a terminal has no room for.
Table ProblemsTable(const DeviceResults& device, size_t first_detail, bool narrow);

Table BreakEvenTable(const DeviceResults& device, Axis axis);
Table BatchingTable(const DeviceResults& device);

// Several devices must have the same problems, and are then set against each other series by
// series.
Table RegimesTable(const std::vector<const DeviceResults*>& devices);

Table FailuresTable(const std::vector<Capture>& captures);

// Empty unless some problem ran under two libraries on one GPU.
Table LibrariesTable(const std::vector<DeviceResults>& devices);

}  // namespace fftprof
