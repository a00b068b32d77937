#include "analysis/loops/timeline.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace fftprof {
namespace {

// From this size on, the driver's staging of a pageable copy outweighs the cost of asking for it.
constexpr int64_t kStagedBytes = 32'768;

void AssignLanes(ProcessTimeline& timeline) {
  std::map<uint32_t, size_t> last_calls;
  uint32_t caller = 0;
  for (size_t i = 0; i < timeline.calls.size(); ++i) {
    HostCall& call = timeline.calls[i];
    const pb::Action& action = timeline.ActionOf(call);
    const bool backward = timeline.SiteOf(action).backward();
    if (!backward && action.kind() <= pb::Action::KIND_KERNEL) caller = call.thread;
    call.lane =
        (backward || action.kind() == pb::Action::KIND_PAUSE) && caller != 0 ? caller : call.thread;
    last_calls[call.lane] = i;
  }
  std::map<uint32_t, uint32_t> lanes;
  using Use = std::pair<size_t, uint32_t>;
  std::priority_queue<Use, std::vector<Use>, std::greater<>> busy_until;
  for (size_t i = 0; i < timeline.calls.size(); ++i) {
    HostCall& call = timeline.calls[i];
    const auto [lane, is_new] = lanes.try_emplace(call.lane, timeline.lanes.size());
    if (is_new) {
      if (!busy_until.empty() && busy_until.top().first < i) {
        lane->second = busy_until.top().second;
        busy_until.pop();
      } else {
        timeline.lanes.emplace_back();
      }
      busy_until.emplace(last_calls[call.lane], lane->second);
    }
    timeline.lanes[call.lane = lane->second].push_back(i);
  }
}

void ShadowParallelThreads(std::vector<HostCall>& calls) {
  constexpr int64_t kStretchNs = 50'000'000;
  for (size_t first = 0, end = 0; first < calls.size(); first = end) {
    std::map<uint32_t, int64_t> lanes_ns;
    int64_t busy_until_ns = INT64_MIN / 2;  // Leaves room to subtract from it.
    bool at_once = false;
    for (; end < calls.size() && (calls[end].start_ns - calls[first].start_ns < kStretchNs ||
                                  calls[end].start_ns < busy_until_ns - kStretchNs);
         ++end) {
      if (!calls[end].on_cpu) continue;
      lanes_ns[calls[end].lane] +=
          std::min(calls[end].length_ns(), INT64_MAX / 2 - lanes_ns[calls[end].lane]);
      at_once |= calls[end].start_ns < busy_until_ns;
      busy_until_ns = std::max(busy_until_ns, calls[end].end_ns);
    }
    if (!at_once) continue;
    const uint32_t busiest =
        std::ranges::max_element(lanes_ns, {}, [](auto it) { return it.second; })->first;
    for (size_t i = first; i < end; ++i)
      calls[i].is_shadowed = calls[i].on_cpu && calls[i].lane != busiest;
  }
}

}  // namespace

const pb::Site& ProcessTimeline::SiteOf(const pb::Action& action) const {
  return action.has_site() ? program->sites(static_cast<int>(action.site()))
                           : pb::Site::default_instance();
}

StepPart ProcessTimeline::PartOf(const GpuWork& work) const {
  const pb::Action::Kind kind = ActionOf(work).kind();
  if (kind == pb::Action::KIND_TRANSFORM || fft_kernels[work.action]) return StepPart::kFft;
  if (kind == pb::Action::KIND_PLAN) return StepPart::kPlanning;
  return kind == pb::Action::KIND_KERNEL ? StepPart::kOtherKernels : StepPart::kCopies;
}

StepPart ProcessTimeline::PartOf(const HostCall& call) const {
  if (call.on_cpu) return StepPart::kCpuFft;
  switch (ActionOf(call).kind()) {
    case pb::Action::KIND_PLAN:
    case pb::Action::KIND_DESTROY_PLAN:
      return StepPart::kPlanning;
    case pb::Action::KIND_WAIT:
      return StepPart::kWaking;
    case pb::Action::KIND_ALLOCATE:
      return StepPart::kAllocating;
    case pb::Action::KIND_SET_UP:
      return StepPart::kLoading;
    case pb::Action::KIND_PAUSE:
      return StepPart::kUnsampled;
    default:
      const bool is_staged = call.works > 0 && ActionOf(works[call.first_work]).pageable() &&
                             works[call.first_work].bytes >= kStagedBytes;
      return is_staged ? StepPart::kCopies : StepPart::kLaunching;
  }
}

int64_t ProcessTimeline::CheckedNs(TimeSpan span) const {
  int64_t sum_ns = 0;
  for (auto it = std::ranges::upper_bound(checks, span.start_ns, {}, &TimeSpan::end_ns);
       it != checks.end() && it->start_ns < span.end_ns && sum_ns < span.length_ns(); ++it)
    sum_ns += std::min(it->end_ns, span.end_ns) - std::max(it->start_ns, span.start_ns);
  return std::min(sum_ns, span.length_ns());
}

Event ProcessTimeline::EventOf(const HostCall& call) const {
  return {.start_ns = call.start_ns,
          .end_ns = call.end_ns,
          .action = &ActionOf(call),
          .part = PartOf(call),
          .lane = call.thread,
          .input = call.input,
          .output = call.output};
}

std::optional<Counted> ProcessTimeline::CountedOf(const GpuWork& work) const {
  if (!rates->has_samples()) return std::nullopt;
  const auto time_ns = static_cast<double>(work.length_ns());
  const Counted counted =
      rates->Count({{KindOfWork(work.action, work.length_ns()), time_ns}}, time_ns);
  return counted.doubt ? std::nullopt : std::optional(counted);
}

Event ProcessTimeline::EventOf(const GpuWork& work) const {
  Event event{work.start_ns, work.end_ns, &ActionOf(work), PartOf(work),
              true,          work.device, work.stream,     work.bytes};
  if (const std::optional<Counted> counted = CountedOf(work))
    event.dram_gbs = counted->dram_bytes() / static_cast<double>(work.length_ns());
  return event;
}

ProcessTimeline DecodeWindows(const pb::Program& program,
                              const std::vector<const pb::Window*>& windows,
                              const WorkRates& rates) {
  ProcessTimeline timeline{&program, windows.front()->process(), &rates};
  for (const pb::Action& action : program.actions())
    timeline.fft_kernels.push_back(IsFftKernel(program, action));
  size_t calls = 0;
  size_t works = 0;
  for (const pb::Window* window : windows) {
    calls += window->call_action_size();
    works += window->work_call_size();
  }
  timeline.calls.reserve(calls);
  timeline.works.reserve(works);
  for (const pb::Window* window : windows) {
    const auto first = static_cast<uint32_t>(timeline.calls.size());
    int64_t start_ns = 0;
    for (int i = 0; i < window->call_action_size(); ++i) {
      start_ns += window->call_start_ns(i);
      HostCall& call =
          timeline.calls.emplace_back(HostCall{{start_ns, start_ns + window->call_duration_ns(i)},
                                               window->call_tracer_ns(i),
                                               window->call_input(i),
                                               window->call_output(i),
                                               window->call_action(i),
                                               window->call_thread(i)});
      call.follows_gap = i == 0 && timeline.skipped.contains(first);
      const pb::Action& action = timeline.ActionOf(call);
      call.on_cpu = action.has_transform() &&
                    program.transforms(static_cast<int>(action.transform())).has_cpu();
    }
    for (int i = 0; i < window->work_call_size(); ++i) {
      const uint32_t call = first + window->work_call(i);
      start_ns = timeline.calls[call].start_ns + window->work_start_ns(i);
      const TimeSpan span{start_ns, start_ns + window->work_duration_ns(i)};
      if (program.actions(static_cast<int>(window->work_action(i))).kind() ==
          pb::Action::KIND_CHECK) {
        timeline.checks.push_back(span);
        continue;
      }
      timeline.works.push_back({span, window->work_bytes(i), window->work_action(i), call,
                                window->work_device(i), window->work_stream(i)});
    }
    for (int i = 0; i < window->skipped_action_size(); ++i) {
      timeline.skipped[timeline.calls.size()][window->skipped_action(i)] +=
          static_cast<double>(window->skipped_calls(i));
    }
  }
  std::ranges::stable_sort(timeline.works, {},
                           [](const GpuWork& it) { return std::pair(it.call, it.start_ns); });
  for (uint32_t i = 0; i < timeline.works.size(); ++i) {
    HostCall& call = timeline.calls[timeline.works[i].call];
    if (call.works++ == 0) call.first_work = i;
  }
  std::ranges::sort(timeline.checks, {}, &TimeSpan::end_ns);
  AssignLanes(timeline);
  ShadowParallelThreads(timeline.calls);
  return timeline;
}

}  // namespace fftprof
