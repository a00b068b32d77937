#include "core/capture/variant.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/capture/library.h"
#include "core/problem/problem_edits.h"
#include "core/problem/problem_spec.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

absl::StatusOr<CallShape> ShapeOfCall(const Problem& problem, int64_t count, bool repacked) {
  CallShape call;
  ASSIGN_OR_RETURN(call.part, FirstOf(problem, count));
  call.planned = call.part;
  if (!repacked) return call;
  call.gathers = problem.in_place || !IsPacked(problem, Side::kInput);
  call.scatters = problem.in_place || !IsPacked(problem, Side::kOutput);
  ProblemSpec spec = SpecOf(call.part);
  spec.input = spec.output = {};
  spec.in_place = call.gathers && call.scatters && problem.type == TransformType::kC2C;
  ASSIGN_OR_RETURN(call.planned, MakeProblem(spec));
  return call;
}

}  // namespace

Problem ProblemOf(const pb::Variant& variant) { return *ParseProblem(variant.problem()); }

bool HasCopies(const pb::Variant& variant) {
  return variant.has_source() || variant.has_destination();
}

std::optional<pb::Scenario> ScenarioOf(const pb::Variant& variant) {
  if (variant.has_replica() || variant.graph() || variant.replans() || variant.repacked() ||
      variant.overlapped() || variant.has_source() != variant.has_destination() ||
      variant.source() != variant.destination()) {
    return std::nullopt;
  }
  if (variant.has_batch_per_call()) {
    if (variant.has_source() || variant.batch_per_call() > 1) return std::nullopt;
    return pb::SCENARIO_LOOP;
  }
  if (!variant.has_source()) return pb::SCENARIO_RESIDENT;
  return variant.source() == pb::Variant::MEMORY_PINNED ? pb::SCENARIO_ROUND_TRIP_PINNED
                                                        : pb::SCENARIO_ROUND_TRIP;
}

int64_t Schedule::OffsetBytes(int64_t call, Side side) const {
  return call * usual.part.batch * problem.layout(side).dist * ElementBytes(problem, side);
}

int64_t Schedule::ScratchBytes(Side side) const {
  const bool needed =
      side == Side::kInput ? usual.gathers : usual.scatters && !usual.planned.in_place;
  return needed ? BufferBytes(usual.planned, side) : 0;
}

absl::Status CheckCallStarts(const Problem& problem, int64_t batch_per_call) {
  for (const Side side : {Side::kInput, Side::kOutput}) {
    if (problem.batch > batch_per_call && IsReal(problem, side) &&
        problem.layout(side).dist * batch_per_call % 2 != 0) {
      return BadInput(
          "cuFFT needs real data to start at an even element, and the distance is odd; an even "
          "--idist or --odist avoids that");
    }
  }
  return absl::OkStatus();
}

bool ShareAWorker(pb::Backend a, pb::Backend b) { return a == b || (RunsOnGpu(a) && RunsOnGpu(b)); }

absl::Status CheckLibrary(pb::Backend backend, const Problem& problem) {
  const Library& library = LibraryOf(backend);
  if (IsHalf(problem.precision) && !library.has_half_precision)
    return BadInput(library.title, " has no half precision");
  if (library.needs_packed_data && !IsPacked(problem))
    return BadInput("fftprof runs ", library.title, " only on contiguous data");
  return absl::OkStatus();
}

absl::StatusOr<Schedule> ScheduleOf(const pb::Variant& variant) {
  Schedule schedule;
  ASSIGN_OR_RETURN(schedule.problem, ParseProblem(variant.problem()));
  const Problem& problem = schedule.problem;
  const int64_t per_call = variant.has_batch_per_call()
                               ? std::clamp<int64_t>(variant.batch_per_call(), 1, problem.batch)
                               : problem.batch;
  schedule.calls = (problem.batch + per_call - 1) / per_call;
  const bool copies = HasCopies(variant);
  if (schedule.calls > 1 && copies && !AreApart(problem))
    return BadInput("transforms that share a range of addresses cannot be copied in parts");
  if (variant.graph() && (copies || variant.replans()))
    return BadInput("a graph is only timed without copies and without planning");
  if (variant.backend() == pb::BACKEND_VKFFT &&
      (variant.graph() || variant.overlapped() || variant.repacked()))
    return BadInput("fftprof times VkFFT without graphs, overlap and transposes");
  if (variant.overlapped() && variant.replans())
    return BadInput("destroying a plan waits for the GPU, which ends any overlap");
  if (RunsOnGpu(variant.backend())) {
    RETURN_IF_ERROR(CheckCallStarts(problem, per_call));
  } else if (copies || variant.graph()) {
    return BadInput("copies and graphs need a GPU");
  }
  ASSIGN_OR_RETURN(schedule.usual, ShapeOfCall(problem, per_call, variant.repacked()));
  RETURN_IF_ERROR(CheckLibrary(variant.backend(), schedule.usual.planned));
  if (const int64_t rest = problem.batch % per_call; rest > 0) {
    ASSIGN_OR_RETURN(schedule.last, ShapeOfCall(problem, rest, variant.repacked()));
  }
  return schedule;
}

}  // namespace fftprof
