// Joins the samples of a GPU's counters with the work that ran during each.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "analysis/counted/counted.h"

namespace fftprof {

// Work of one action and of about one length, which is taken to move bytes at one rate.
using WorkKind = std::pair<uint32_t, int>;
WorkKind KindOfWork(uint32_t action, int64_t duration_ns);

using TimesOfWork = std::map<WorkKind, double>;  // In nanoseconds.

struct JoinedSample {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint32_t gpu = 0;
  Amounts amounts{};
  std::vector<std::pair<uint32_t, double>> work_ns;  // By the place in JoinedSamples::kinds.
};

// Times are of all the work in the windows.
struct KindTotals {
  WorkKind kind;
  double time_ns = 0;
  double crowded_ns = 0;  // Beside other work that uses the GPU's memory.
  double shared_ns = 0;   // In samples that may hold another process's traffic.
  double sampled_ns = 0;
};

struct JoinedSamples {
  std::vector<KindTotals> kinds;
  // Those that hold only the program's traffic, and during which all of its work is known.
  std::vector<JoinedSample> samples;
};

JoinedSamples JoinSamples(const pb::Program& program);

// The measured roof, or else the datasheet's rate. 0 if neither is known.
double MostDramGbs(const pb::TracedGpu& gpu);

}  // namespace fftprof
