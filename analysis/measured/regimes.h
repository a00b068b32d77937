// Where behaviour changes along a series. Pointers are to the series' points.
#pragma once

#include <vector>

#include "analysis/measured/series.h"

namespace fftprof {

struct Regimes {
  // The end of the latency-bound stretch that the series starts with, and the first point after
  // it with an established bound. Either may be null.
  const ProblemResult* last_latency = nullptr;
  const ProblemResult* beyond_latency = nullptr;
  // The point from which the data no longer stays in cache; null if that never changes.
  const ProblemResult* leaves_cache = nullptr;
  // Points that take more kernels than any before. Where there are powers of two only they count,
  // since other sizes take extra kernels for reasons of their own.
  Results added_passes;
};

Regimes FindRegimes(const Series& series);

// Neighbouring points with one winner. Undecided points between them do not part them.
struct Stretch {
  Winner winner;
  const ProblemResult* first;
  const ProblemResult* last;
};

struct BreakEven {
  pb::Scenario scenario;
  Results raced;  // The points with both a GPU and a CPU time.
  std::vector<Stretch> stretches;
  // Where the GPU's lasting lead begins: it wins there and never loses again. A lone win among
  // ties, as at a prime, begins no lead if a run of wins follows. Null when it does not end ahead.
  const ProblemResult* gpu_from = nullptr;
  std::optional<int64_t> calls_to_repay;  // The set-up, where that lead begins.
  int late_ties = 0;                      // Ties after gpu_from, or without it, all of them.
  Results unproven;  // Where the GPU leads, but a better plan for the CPU could catch up.

  int lead_changes() const {
    return stretches.empty() ? 0 : static_cast<int>(stretches.size()) - 1;
  }
};

BreakEven FindBreakEven(const Series& series, pb::Scenario scenario);
// Of each scenario that was raced.
std::vector<BreakEven> FindBreakEvens(const Series& series);

}  // namespace fftprof
