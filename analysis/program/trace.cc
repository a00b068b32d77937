#include "analysis/program/trace.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "analysis/model/kernel_names.h"
#include "analysis/program/plan_memory.h"
#include "analysis/program/transform.h"
#include "analysis/program/warnings.h"

namespace fftprof {
namespace {

void AddUp(int64_t amount, int64_t& sum) { sum = SaturatedSum(sum, amount); }

// The transforms are still in the capture's order.
void AddLines(TraceResult& trace) {
  const pb::Program& program = *trace.program;
  std::vector<int64_t> runs(program.actions_size());
  for (const pb::Window& window : program.windows()) {
    for (const uint32_t action : window.call_action()) ++runs[action];
    for (const uint32_t action : window.work_action()) ++runs[action];
  }
  std::vector<std::map<uint32_t, int64_t>> lines(trace.transforms.size());
  auto backward_lines = lines;
  for (int i = 0; i < program.actions_size(); ++i) {
    const pb::Action& action = program.actions(i);
    if (!action.has_transform() || FramesOf(program, action).empty()) continue;
    const pb::Site& site = program.sites(static_cast<int>(action.site()));
    (site.backward() ? backward_lines : lines)[action.transform()][site.frames(0)] += runs[i];
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    for (const auto& [runs_by_line, list] :
         {std::pair(&lines[i], &trace.transforms[i].lines),
          {&backward_lines[i], &trace.transforms[i].backward_lines}}) {
      std::vector<std::pair<uint32_t, int64_t>> ranked(runs_by_line->begin(), runs_by_line->end());
      std::ranges::stable_sort(ranked, std::greater(), [](auto it) { return it.second; });
      for (const auto& [frame, count] : ranked)
        list->push_back(&program.frames(static_cast<int>(frame)));
    }
  }
}

void AddLoops(const WorkRates& rates, TraceResult& trace) {
  std::map<const pb::Transform*, const TransformResult*> results;
  for (const TransformResult& transform : trace.transforms) results[transform.record] = &transform;
  std::vector<KnownTransform> known;
  for (const pb::Transform& record : trace.program->transforms()) {
    double launches = 0;
    for (const pb::WorkTotal& work : record.work()) launches += static_cast<double>(work.count());
    known.push_back(
        {results[&record],
         std::max(1.0, launches / std::max(1.0, static_cast<double>(record.timed_calls())))});
  }
  static_cast<FoundLoops&>(trace) = FindLoops(*trace.program, known, rates);
}

}  // namespace

TraceResult AnalyzeTrace(const Capture& capture) {
  const pb::Program& program = *capture.program;
  TraceResult trace;
  trace.capture = &capture;
  trace.program = &program;
  trace.run_us = Microseconds(std::max<int64_t>(1, program.duration_ns() - program.counting_ns()));
  trace.fft_us = std::min(trace.run_us, Microseconds(program.fft_ns()));
  const WorkRates rates(program);
  for (const pb::Transform& record : program.transforms()) {
    const TransformResult& transform =
        trace.transforms.emplace_back(AnalyzeTransform(program, trace.transforms.size(), rates));
    AddUp(record.calls(), trace.calls);
    AddUp(record.timed_calls(), trace.timed_calls);
    AddUp(record.declared().paused_calls(), trace.paused_calls);
    AddUp(transform.plans, trace.plans);
    trace.wall_us += transform.totals.wall_us();
  }
  AddLines(trace);
  // Whichever transform comes first pays for starting cuFFT, which does not make it the costliest.
  const auto cost = [](const TransformResult& it) {
    return std::tuple(it.totals.recurring_us(), it.calls, it.totals.setup_us);
  };
  std::stable_sort(trace.transforms.begin(), trace.transforms.end(),
                   [&](const auto& a, const auto& b) { return cost(a) > cost(b); });
  for (const pb::WorkTotal& kernel : program.other_kernels()) {
    if (kernel.has_name() && IsFftKernel(trace.NameOf(kernel.name())))
      AddUp(kernel.count(), trace.unattributed_records);
  }
  trace.has_fft_kernels =
      trace.unattributed_records > 0 ||
      std::ranges::any_of(program.actions(), [&](auto& it) { return IsFftKernel(program, it); });
  AddLoops(rates, trace);
  trace.held_plans = PlanMemoryOf(trace);
  trace.warnings = WarningsAbout(trace);
  return trace;
}

}  // namespace fftprof
