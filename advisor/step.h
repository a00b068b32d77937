// Some steps of a traced program's main loop, and what its findings would change in them.
#pragma once

#include <optional>
#include <vector>

#include <absl/status/statusor.h>

#include "analysis/program/result.h"
#include "analysis/remedies/remedies.h"

namespace fftprof {

// One call of the program.
struct Move {
  pb::Replica::Piece piece;        // Its `gpu_us` is the traced time of any kind of work.
  std::optional<Problem> problem;  // Of a transform.
  uint32_t place = 0;              // The same for like calls from one line.
  size_t transform = 0;            // The nearest move that is one.
  bool follows_own_work = false;   // Its gap is the program's work, and not a framework's.
};

// The lists have an entry for each move.
struct Cure {
  Idea idea;
  Fix fix;
  std::vector<bool> reshapes;
  size_t about = 0;  // The move with the change's problem.
};

struct TracedStep {
  pb::Subject subject;
  std::vector<Move> moves;
  int steps = 0;  // That they make up.
  std::vector<Cure> cures;
};

// Bad input says why the loop cannot be rebuilt. A step may last up to `longest_us`.
absl::StatusOr<TracedStep> StepOf(const TraceResult& trace, const ProgramLoop& loop,
                                  double longest_us);

}  // namespace fftprof
