// How much faster a candidate ran than its baseline.
#pragma once

#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"
#include "core/statistics/significance.h"

namespace fftprof {

// From the ratio within each round, so that what slows both sides cancels. Needs two rounds.
Interval SpeedupOf(const pb::Bout& bout);

// For each transform or step, with an interval that spans those of all bouts. Needs a bout.
Interval SpeedupOf(const pb::Experiment& experiment, const Problem& baseline);

// What a candidate gains by having fewer points alone, which is no merit of its size. At least 1.
double GainOfFewerPoints(const pb::Experiment& experiment, const Problem& baseline);

// Whether the gain is so small that another placement of the buffers might undo it, and a second
// bout has yet to show that it does not.
bool NeedsSecondBout(const pb::Experiment& experiment, const Problem& baseline);

}  // namespace fftprof
