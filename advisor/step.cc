#include "advisor/step.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "advisor/cures.h"
#include "advisor/replica.h"
#include "analysis/findings/loop_view.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/capture/variant.h"

namespace fftprof {
namespace {

using Piece = pb::Replica::Piece;

// Further steps are taken while they stay within these.
constexpr size_t kEnoughCalls = 400;
constexpr size_t kEnoughPlans = 12;
constexpr double kEnoughUs = 40'000;
// One step may have this many.
constexpr size_t kMostCalls = 4000;
constexpr size_t kMostPlans = 64;
// A stand-in's own way of moving bytes must not make it slower than the kernel was.
constexpr double kStandInRoofShare = 0.85;

bool CanRunAgain(const TransformResult* it) {
  return it != nullptr && it->on_gpu() && it->has_problem() && !it->is_declared() &&
         !it->record->has_callbacks() && !it->record->multi_gpu() &&
         it->record->host_memory_calls() == 0 && it->record->managed_memory_calls() == 0;
}

// Whole steps of the sample.
struct Window {
  size_t begin = 0;
  size_t end = 0;
  int steps = 0;
  double host_us = 0;
  double gpu_us = 0;
  std::set<const Observation*> plans;

  double time_us() const { return std::max(host_us, gpu_us); }

  void AddStep(const LoopView& view) {
    for (const int step = view[end].step; end < view.size() && view[end].step == step; ++end) {
      host_us += view[end].gap_us + view[end].call_us + view[end].wake_us;
      gpu_us += view[end].gpu_us;
      if (CanRunAgain(view.TransformAt(end))) plans.insert(view[end].transform);
    }
    ++steps;
  }
};

// Of the windows that begin with each step, the one whose steps are most like the mean.
Window TypicalWindow(const LoopView& view) {
  Window all;
  std::vector<size_t> starts;
  while (all.end < view.size()) {
    starts.push_back(all.end);
    all.AddStep(view);
  }
  std::vector<Window> windows;
  for (const size_t start : starts) {
    Window window{start, start};
    window.AddStep(view);
    for (Window more = window; more.end < view.size(); window = more) {
      more.AddStep(view);
      if (more.end - start > kEnoughCalls || more.plans.size() > kEnoughPlans ||
          more.time_us() > kEnoughUs)
        break;
    }
    windows.push_back(window);
    if (window.end == view.size()) break;
  }
  return std::ranges::min(windows, {}, [&](const Window& it) {
    return std::pair(it.plans.empty(),
                     std::abs(it.time_us() / it.steps - all.time_us() / all.steps));
  });
}

Move MoveOf(const LoopView& view, size_t index, double roof_gbs) {
  const StepCall& call = view[index];
  Move move{.place = call.call_action, .follows_own_work = view.FollowsOwnWork(index)};
  Piece& piece = move.piece;
  piece.set_kind(Piece::KIND_HOST);
  piece.set_gap_us(call.gap_us + (call.on_cpu() ? call.gpu_us : 0));
  piece.set_call_us(call.call_us);
  // A wait for older work leaves the GPU with something to do.
  if (call.awaits == 0) piece.set_wake_us(call.wake_us);
  if (call.on_cpu() || call.gpu_us <= 0) return move;
  piece.set_gpu_us(call.gpu_us);
  if (CanRunAgain(view.TransformAt(index))) {
    piece.set_kind(Piece::KIND_TRANSFORM);
    piece.set_backend(pb::BACKEND_CUFFT);
    move.problem = call.transform->problem;
  } else if (call.is_host_copy()) {
    piece.set_kind(call.kind() == pb::Action::KIND_COPY_TO_HOST ? Piece::KIND_COPY_TO_HOST
                                                                : Piece::KIND_COPY_TO_DEVICE);
    piece.set_bytes(call.bytes);
    piece.set_pageable(call.action->pageable());
  } else {
    const double most_bytes = std::min(1e15, kStandInRoofShare * roof_gbs * 1e3 * call.gpu_us);
    piece.set_kind(Piece::KIND_STAND_IN);
    piece.set_bytes(std::llround(
        std::min(most_bytes, call.dram_bytes.value_or(view.IsPass(index) ? most_bytes : 0))));
  }
  return move;
}

void LinkToTransforms(std::vector<Move>& moves) {
  for (size_t i = 0; i < moves.size(); ++i) {
    for (size_t away = 0; !moves[moves[i].transform].problem || away == 0; ++away) {
      const bool is_before = away <= i && moves[i - away].problem;
      moves[i].transform = is_before ? i - away : std::min(i + away, moves.size() - 1);
    }
  }
}

void DescribeStep(const LoopView& view, const TransformResult& costliest, TracedStep& step) {
  const ProgramLoop& loop = view.loop();
  pb::Subject& subject = step.subject;
  subject.set_problem(costliest.name());
  subject.set_traced_calls(costliest.record->calls());
  subject.set_traced_us(costliest.totals.recurring_us());
  if (!costliest.device().empty()) subject.set_device(costliest.device());
  subject.set_library(Title(view.framework()));
  pb::Subject::Step& times = *subject.mutable_step();
  times.set_steps(loop.steps);
  times.set_step_us(loop.step_us());
  bool waits = false;
  for (const Move& move : step.moves) {
    const double time_us = move.piece.gpu_us() / step.steps;
    if (move.problem) times.set_transforms_us(times.transforms_us() + time_us);
    if (move.piece.kind() == Piece::KIND_STAND_IN)
      times.set_stand_ins_us(times.stand_ins_us() + time_us);
    if (IsCopy(move.piece)) times.set_copies_us(times.copies_us() + time_us);
    waits |= move.piece.has_wake_us();
  }
  pb::Variant& baseline = *subject.mutable_baseline();
  baseline.set_problem(subject.problem());
  baseline.set_backend(pb::BACKEND_CUFFT);
  // The account counts only the time in which no kernel runs beside a copy.
  if (loop.part_us(StepPart::kCopies) < 0.8 * times.copies_us()) baseline.set_overlapped(true);
  if (times.copies_us() == 0 && !waits && IsRegular(costliest, costliest.record->replayed_calls()))
    baseline.set_graph(true);
}

}  // namespace

absl::StatusOr<TracedStep> StepOf(const TraceResult& trace, const ProgramLoop& loop,
                                  double longest_us) {
  const LoopView view(trace, loop);
  if (view.size() == 0 || loop.step_us() <= 0)
    return BadInput("the capture holds none of its calls");
  if (loop.step_us() > longest_us)
    return BadInput("its step of ", FormatTime(loop.step_us()), " needs a larger --budget");
  const Window window = TypicalWindow(view);
  if (window.plans.empty()) return BadInput("fftprof can run none of its transforms again");
  if (window.end - window.begin > kMostCalls || window.plans.size() > kMostPlans)
    return BadInput("its step has over ", kMostCalls, " calls or ", kMostPlans, " plans");
  const pb::Roofs* roofs = (*window.plans.begin())->roofs;
  TracedStep step{.steps = window.steps};
  for (size_t i = window.begin; i < window.end; ++i)
    step.moves.push_back(MoveOf(view, i, roofs == nullptr ? 0 : roofs->dram_gbs()));
  LinkToTransforms(step.moves);
  const size_t costliest = CostliestOf(step.moves, std::vector(step.moves.size(), true));
  DescribeStep(view, *view.TransformAt(window.begin + costliest), step);
  ASSIGN_OR_RETURN(*step.subject.mutable_baseline(), Apply({}, step));
  AddCures(view, window.begin, step);
  return step;
}

}  // namespace fftprof
