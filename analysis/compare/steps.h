// The loops of two traces, and the operations of their steps, in pairs. Sizes, types and line
// numbers may all differ between the two.
#pragma once

#include <optional>
#include <vector>

#include "analysis/compare/contrast.h"
#include "analysis/compare/gate.h"
#include "analysis/program/result.h"

namespace fftprof {

// One side at least is there. The other's figures are for the work of one step of the base.
struct OperationPair {
  std::optional<StepOperation> base;
  std::optional<StepOperation> other;
  std::optional<Follows> follows;  // Of the same work on two unlike GPUs.

  const StepOperation& latest() const { return other ? *other : *base; }
  double added_us() const { return (other ? other->time_us() : 0) - (base ? base->time_us() : 0); }
  bool RunsAsOften() const;  // Needs both sides.
  bool IsSameWork() const {
    return base && other && base->name == other->name && (!base->kind || RunsAsOften());
  }
};

struct LoopPair {
  const ProgramLoop* base = nullptr;  // One of the two may be null.
  const ProgramLoop* other = nullptr;
  // How many of the other's steps do the work of one of the base's, as after batching a loop.
  double other_steps = 1;
  // The two differ in the FFT work of a step, in that of the whole loop and in their steps' count.
  bool is_unlike = false;
  // The other's steps over the base's, where they are alike and their counts differ by over one.
  double more_steps = 1;
  bool matters = false;                   // In either trace it is no set-up, and not short.
  std::vector<OperationPair> operations;  // In the order of a step.
  std::optional<GateResult> gate;
  bool runs_longer = false;  // Its added steps take it past the gate's threshold.

  bool is_paired() const { return base != nullptr && other != nullptr; }
  // These need both sides.
  double other_us() const { return other->step_us() * other_steps; }
  double speedup() const { return base->step_us() / other_us(); }
};

// The base's loops in its order, and then those that only the other has. Both need loops.
std::vector<LoopPair> PairLoops(const TraceResult& base, const TraceResult& other);

}  // namespace fftprof
