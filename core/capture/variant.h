// The calls that a pb::Variant stands for.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"

namespace fftprof {

// Needs a variant whose problem is valid, as in a capture.
Problem ProblemOf(const pb::Variant& variant);

// To the device or from it.
bool HasCopies(const pb::Variant& variant);

// The scenario of `run` that does just what the variant does, if there is one.
std::optional<pb::Scenario> ScenarioOf(const pb::Variant& variant);

// What one call transforms.
struct CallShape {
  Problem part;           // Of the batch, in the program's own layout.
  Problem planned;        // The same, unless it is repacked.
  bool gathers = false;   // The input is first copied to a packed buffer.
  bool scatters = false;  // The output is then copied from one.
};

// A batch, cut into calls.
struct Schedule {
  Problem problem;
  int64_t calls = 1;
  CallShape usual;
  std::optional<CallShape> last;  // Where the calls do not divide the batch.

  // Of the first element of that call, from the start of the side's buffer.
  int64_t OffsetBytes(int64_t call, Side side) const;
  // Of the packed buffer that a side needs. In place, the input's serves both.
  int64_t ScratchBytes(Side side) const;
  bool destroys_input() const {
    return problem.in_place || (!usual.gathers && DestroysInput(problem));
  }
};

inline bool IsCopy(const pb::Replica::Piece& piece) {
  return piece.kind() >= pb::Replica::Piece::KIND_COPY_TO_DEVICE;
}

// Whether one worker runs both, on the same memory.
bool ShareAWorker(pb::Backend a, pb::Backend b);

// Bad input if the library cannot run it.
absl::Status CheckLibrary(pb::Backend backend, const Problem& problem);

// Bad input for a variant that cannot be run.
absl::StatusOr<Schedule> ScheduleOf(const pb::Variant& variant);

// Bad input if cuFFT cannot start a call at every `batch_per_call`-th transform.
absl::Status CheckCallStarts(const Problem& problem, int64_t batch_per_call);

}  // namespace fftprof
