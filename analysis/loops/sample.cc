#include "analysis/loops/sample.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "analysis/loops/moments.h"
#include "analysis/loops/naming.h"

namespace fftprof {
namespace {

// A sample has so many runs, each of at most so many steps and calls, but of one step at least.
constexpr size_t kSampledRuns = 4;
constexpr size_t kStepsOfARun = 64;
constexpr size_t kCallsOfARun = 2000;
// A host that is this far ahead of the GPU may be held up by a full queue. What its calls really
// take is known from the first so many of each, and for a launch is never more than the last
// figure.
constexpr int64_t kFarAheadNs = 500'000;
constexpr size_t kFirstCalls = 12;
constexpr double kSlowestLaunchUs = 15;

double Us(int64_t nanoseconds) {
  return static_cast<double>(std::max<int64_t>(0, nanoseconds)) / 1e3;
}

template <typename Key>
uint32_t NumberOf(const Key& key, std::map<Key, uint32_t>& numbers) {
  return numbers.try_emplace(key, numbers.size()).first->second;
}

// Adds the value to the first few, and returns the median of those.
double UsualValue(double value, std::vector<double>& firsts) {
  if (firsts.size() < kFirstCalls) firsts.insert(std::ranges::upper_bound(firsts, value), value);
  return firsts[(firsts.size() - 1) / 2];
}

class Sampler {
 public:
  Sampler(const ProcessTimeline& timeline, const std::vector<KnownTransform>& transforms,
          const pb::TracingCost& cost)
      : timeline_(timeline), transforms_(transforms), cost_(cost) {}

  void AddStep(const Step& step, bool begins_run) {
    if (begins_run) done_ns_.clear();
    const std::vector<uint32_t>& lane = timeline_.lanes[step.lane];
    for (size_t i = step.turn.begin; i < step.turn.end; ++i) {
      // A step ends with the time before the next one's first call.
      const size_t next = i == step.turn.begin ? step.turn.end : i;
      AddCall(timeline_.calls[lane[i]], timeline_.calls[lane[next]].start_ns -
                                            LastBetween(lane[next - 1], lane[next]).end_ns);
      const HostCall& call = timeline_.calls[lane[i]];
      if (const HostCall& last = LastBetween(lane[i], lane[i + 1]); &last != &call) {
        AddCall(last, last.start_ns - std::max(call.end_ns, Done()));
        sample_.calls.back().awaits = 0;
      }
    }
    ++sample_.steps;
  }

  size_t calls() const { return sample_.calls.size(); }
  StepSample Take() { return std::move(sample_); }

 private:
  int64_t Done() const { return done_ns_.empty() ? INT64_MIN : done_ns_.back(); }

  // JAX has a thread of its own copy a result to the host, while the program's thread waits. This
  // is the last such copy between two calls of a thread, or else the first of the two.
  const HostCall& LastBetween(uint32_t first, uint32_t second) const {
    for (uint32_t i = second - 1; i > first; --i) {
      const HostCall& call = timeline_.calls[i];
      if (call.works == 1 && timeline_.SiteOf(timeline_.ActionOf(call)).borrowed() &&
          timeline_.ActionOf(timeline_.WorksOf(call)[0]).kind() == pb::Action::KIND_COPY_TO_HOST &&
          call.start_ns > timeline_.calls[first].end_ns &&
          timeline_.WorksOf(call)[0].end_ns < timeline_.calls[second].start_ns)
        return call;
    }
    return timeline_.calls[first];
  }

  // Without the tracer's checks.
  double Between(int64_t from_ns, int64_t until_ns) const {
    return until_ns <= from_ns ? 0
                               : Us(until_ns - from_ns - timeline_.CheckedNs({from_ns, until_ns}));
  }

  StepCall& Append(const HostCall& call, const pb::Action& action) {
    done_ns_.push_back(Done());
    return sample_.calls.emplace_back(StepCall{
        .action = &action,
        .transform = action.has_transform() ? transforms_[action.transform()].observation : nullptr,
        .call_action = call.action,
        .step = sample_.steps});
  }

  // Time that kernels take at once counts for one of them.
  void AddWork(const GpuWork& work, bool is_first) {
    StepCall& it = sample_.calls.back();
    const int direction = it.is_host_copy() ? it.kind() : 0;
    int64_t& busy_ns =
        engines_busy_ns_.try_emplace({work.device, direction}, INT64_MIN).first->second;
    const int64_t from_ns =
        busy_ns < work.end_ns ? std::max(work.start_ns, busy_ns) : work.start_ns;
    busy_ns = std::max(busy_ns, work.end_ns);
    it.gpu_us += Us(work.end_ns - from_ns);
    it.bytes += std::min<int64_t>(work.bytes, int64_t{1} << 44);
    it.launches += is_first ? 0 : 1;
    done_ns_.back() = std::max(done_ns_.back(), work.end_ns);
    if (!is_first) return;
    it.is_fft_kernel = timeline_.fft_kernels[work.action];
    const std::optional<double> roof_gbs = timeline_.rates->roof_gbs();
    if (const std::optional<Counted> counted = timeline_.CountedOf(work);
        counted && roof_gbs && it.transform == nullptr && !it.is_host_copy()) {
      it.dram_bytes = counted->dram_bytes();
      it.bound = counted->BoundOf(Us(work.length_ns()), *roof_gbs);
    }
    it.stream = NumberOf({work.device, work.stream}, streams_);
    it.engine = NumberOf({work.device, direction}, engines_);
  }

  bool Waits(const HostCall& call, const pb::Action& action) const {
    if (action.kind() == pb::Action::KIND_COPY && call.works > 0) {
      const GpuWork& work = timeline_.WorksOf(call).back();
      return call.end_ns > (timeline_.ActionOf(work).pageable() ? work.start_ns : work.end_ns);
    }
    if (action.kind() != pb::Action::KIND_ALLOCATE) return action.kind() == pb::Action::KIND_WAIT;
    const std::string name = NameOfAction(*timeline_.program, action);
    return name == "cuMemFree" || name == "cuMemFreeHost" || name == "cuMemHostUnregister";
  }

  void AddWait(const HostCall& call, int64_t done_before_ns) {
    StepCall& it = sample_.calls.back();
    if (call.works > 0) {
      const int64_t start_ns = timeline_.WorksOf(call)[0].start_ns;
      it.call_us = Between(std::max(call.start_ns, std::min(done_before_ns, start_ns)), start_ns);
      it.wake_us = Us(call.end_ns - timeline_.WorksOf(call).back().end_ns);
      it.awaits = 0;
    } else if (const auto open = std::ranges::upper_bound(done_ns_, call.end_ns);
               open != done_ns_.begin()) {
      it.call_us = 0;
      it.wake_us = Between(std::max(call.start_ns, *(open - 1)), call.end_ns);
      it.awaits = done_ns_.end() - open;
    }
  }

  // The tracer works before a call and after it, and CUPTI within it.
  void TakeOutTracer(const HostCall& call, StepCall& it) {
    it.call_us = std::max(0.0, it.call_us - Us(HiddenCostNs(timeline_, call, cost_)));
    double left_us = Us(call.tracer_ns);
    it.gap_us = std::max(0.0, it.gap_us - tracer_left_us_);
    for (double* time_us : {&it.gap_us, &it.call_us}) {
      const double taken_us = std::min(left_us, *time_us / 2);
      *time_us -= taken_us;
      left_us -= taken_us;
    }
    tracer_left_us_ = left_us;
  }

  void AddCall(const HostCall& call, int64_t gap_ns) {
    const pb::Action& action = timeline_.ActionOf(call);
    const std::span<const GpuWork> works = timeline_.WorksOf(call);
    const int64_t done_before_ns = Done();
    const bool is_copy = action.kind() == pb::Action::KIND_COPY && !works.empty();
    const size_t own = sample_.calls.size();
    Append(call, is_copy ? timeline_.ActionOf(works[0]) : action);
    for (const GpuWork& work : works) {
      const pb::Action& of_work = timeline_.ActionOf(work);
      const bool is_own_call =
          action.kind() == pb::Action::KIND_GRAPH &&
          (!of_work.has_transform() ||
           transforms_[of_work.transform()].observation != sample_.calls.back().transform);
      if (is_own_call) Append(call, of_work);
      AddWork(work, is_own_call || &work == works.data());
    }
    StepCall& it = sample_.calls[own];
    it.input = call.input;
    it.output = call.output;
    it.gap_us = Us(gap_ns);
    if (action.kind() != pb::Action::KIND_PAUSE) it.call_us = Us(call.length_ns());
    if (call.on_cpu) it.gpu_us = std::exchange(it.call_us, 0);
    if (Waits(call, action)) AddWait(call, done_before_ns);
    TakeOutTracer(call, it);
    auto& [gaps_us, calls_us] = firsts_[call.action];
    const double usual_gap_us = UsualValue(it.gap_us, gaps_us);
    const double usual_call_us = UsualValue(it.call_us, calls_us);
    if (done_before_ns <= call.start_ns + kFarAheadNs) return;
    it.gap_us = std::min(it.gap_us, usual_gap_us);
    it.call_us = std::min(it.call_us, usual_call_us);
    if (timeline_.PartOf(call) == StepPart::kLaunching)
      it.call_us = std::min(it.call_us, kSlowestLaunchUs * it.launches);
  }

  const ProcessTimeline& timeline_;
  const std::vector<KnownTransform>& transforms_;
  const pb::TracingCost& cost_;
  StepSample sample_;
  std::vector<int64_t> done_ns_;  // All work of this run, up to each of its calls.
  double tracer_left_us_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> streams_;
  std::map<std::pair<uint32_t, int>, uint32_t> engines_;
  std::map<std::pair<uint32_t, int>, int64_t> engines_busy_ns_;
  std::map<uint32_t, std::array<std::vector<double>, 2>> firsts_;  // By action.
};

}  // namespace

StepSample SampleSteps(const ProcessTimeline& timeline, const std::vector<Step>& steps,
                       const std::vector<KnownTransform>& transforms, const pb::TracingCost& cost) {
  std::vector<const Step*> measured;
  for (const Step& step : steps) {
    if (step.measured && (measured.empty() || step.lane == measured[0]->lane))
      measured.push_back(&step);
  }
  Sampler sampler(timeline, transforms, cost);
  for (size_t run = 0, next = 0; run < kSampledRuns; ++run) {
    const size_t first = std::max(next, run * measured.size() / kSampledRuns);
    const size_t end = std::min(measured.size(), first + kStepsOfARun);
    const size_t most_calls = sampler.calls() + kCallsOfARun;
    for (size_t i = first; i < end && sampler.calls() < most_calls; next = ++i)
      sampler.AddStep(*measured[i],
                      i != next || i == 0 || measured[i - 1]->turn.end != measured[i]->turn.begin);
  }
  return sampler.Take();
}

}  // namespace fftprof
