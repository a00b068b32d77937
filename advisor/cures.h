// Which changes to try on a step.
#pragma once

#include <vector>

#include "advisor/step.h"
#include "analysis/findings/loop_view.h"

namespace fftprof {

// A move with the problem that takes most time among the chosen transforms, of which there must be
// one.
size_t CostliestOf(const std::vector<Move>& moves, const std::vector<bool>& chosen);

// For the step whose first move is that call of the view. Findings with no cure are noted in its
// subject.
void AddCures(const LoopView& view, size_t first, TracedStep& step);

}  // namespace fftprof
