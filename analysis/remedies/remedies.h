// All remedies together.
#pragma once

#include "analysis/measured/result.h"
#include "analysis/remedies/remedy.h"

namespace fftprof {

using Changes = std::vector<pb::Change>;

const Remedy& RemedyOf(pb::Change::Kind kind);

Effect EffectOf(const pb::Change& change);

// Into the order in which they are made.
void SortChanges(Changes& changes);
Changes SortedChanges(const pb::Experiment& experiment);

// As one of its changes sees it. In a step, each may be about another transform.
Attempt PartOf(Attempt attempt, const pb::Change& change);

// The order of the changes does not matter. Bad input says why the result cannot be run.
absl::StatusOr<pb::Variant> Apply(Changes changes, pb::Variant variant);

Shortlist MakeShortlist(const pb::Variant& baseline, const ProblemResult& measured);

}  // namespace fftprof
