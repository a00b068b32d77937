#include "analysis/loops/loops.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <tuple>

#include "analysis/loops/account.h"
#include "analysis/loops/sample.h"

namespace fftprof {
namespace {

// A loop is listed if it takes this share of the longest one's time, or the second with no FFT.
// So is one of FFTs with more steps, since the longest may be set-up.
constexpr double kLeastShare = 0.01;
constexpr double kLeastShareWithoutFft = 0.1;
// One that takes less than this share of a like loop after it is that one's warm-up.
constexpr double kMostWarmUp = 0.25;
// One that does less than this share of the work of a loop beside it runs in the background.
constexpr double kBackground = 0.1;
// A kept step stands for at most this many times its even share of the skipped ones.
constexpr double kHeaviestStep = 4;
// A disagreement of less than this share between a sample and the clock goes unmentioned.
constexpr double kLeastUnsampled = 0.01;
constexpr size_t kMostLoopsOfAProcess = 16;
constexpr size_t kExcerptSteps = 32;
constexpr size_t kExcerptEvents = 10'000;

bool IsBackground(const LoopSteps& loop, const std::vector<LoopSteps>& all) {
  return std::ranges::any_of(all, [&](const LoopSteps& other) {
    const int64_t beside_ns = std::min(loop.whole.end_ns, other.whole.end_ns) -
                              std::max(loop.whole.start_ns, other.whole.start_ns);
    return other.steps[0].lane != loop.steps[0].lane && 2 * beside_ns > other.whole.length_ns() &&
           loop.own_us < kBackground * other.own_us;
  });
}

bool IsWorthListing(const LoopSteps& loop, const ProgramLoop& longest) {
  return loop.outline.time_us >=
             (loop.has_fft ? kLeastShare : kLeastShareWithoutFft) * longest.time_us ||
         (loop.has_fft && loop.outline.steps > longest.steps);
}

bool IsWarmUpOf(const LoopSteps& loop, const LoopSteps& later) {
  return loop.whole.end_ns <= later.whole.start_ns &&
         loop.outline.time_us <= kMostWarmUp * later.outline.time_us &&
         std::ranges::includes(later.launches, loop.launches);
}

// The windows that are kept favour the start and the end of a run. So the short and the long kept
// steps are weighed such that they come to the time which the skipped steps took. Returns the
// length that divides them, and the two weights. `kept` is in order of length.
std::tuple<double, double, double> WeighSteps(const ProgramLoop& loop,
                                              const std::vector<const Step*>& kept) {
  const auto skipped = static_cast<double>(loop.steps - loop.measured_steps);
  const double even = skipped / static_cast<double>(loop.measured_steps);
  if (!loop.sampled || loop.threads > 1 || skipped <= 0) return {0, 1 + even, 1 + even};
  double mean_ns = loop.time_us * 1e3 / skipped;
  for (const Step* step : kept) mean_ns -= static_cast<double>(step->length_ns()) / skipped;
  // The skipped steps may have been shorter than any, and a few kept ones must not stand for all.
  mean_ns = std::max(mean_ns, static_cast<double>(kept[kept.size() / 10]->length_ns()));
  std::array<double, 2> counts{};
  std::array<double, 2> distances_ns{};
  for (const Step* step : kept) {
    const double over_ns = static_cast<double>(step->length_ns()) - mean_ns;
    ++counts.at(over_ns > 0 ? 1 : 0);
    distances_ns.at(over_ns > 0 ? 1 : 0) += std::abs(over_ns);
  }
  if (counts[0] == 0 || counts[1] == 0) return {0, 1 + even, 1 + even};
  const double long_weight = std::min(
      kHeaviestStep * even,
      skipped * distances_ns[0] / (counts[0] * distances_ns[1] + counts[1] * distances_ns[0]));
  return {mean_ns, 1 + (skipped - long_weight * counts[1]) / counts[0], 1 + long_weight};
}

// `measured` is in order of time. The tracer's cost is left out, as its checks are uneven.
std::vector<double> PacesOf(const std::vector<const Step*>& measured,
                            const std::deque<Moment>& moments) {
  constexpr size_t kMostStretches = 10;
  std::vector<double> sums_ns = {0};
  for (const Step* step : measured) {
    double& sum_ns = sums_ns.emplace_back(sums_ns.back());
    ForMomentsIn(moments, *step, [&](const Moment& it, double share) {
      sum_ns += share * static_cast<double>(it.length_ns() - it.tracer_ns);
    });
  }
  const auto mean_ns = [&](size_t begin, size_t end) {
    return std::max(1.0, (sums_ns[end] - sums_ns[begin]) / static_cast<double>(end - begin));
  };
  const size_t count = measured.size();
  const double whole_ns = mean_ns(0, count);
  std::vector<double> paces(std::min(count, kMostStretches));
  for (size_t i = 0; i < paces.size(); ++i)
    paces[i] = mean_ns(i * count / paces.size(), (i + 1) * count / paces.size()) / whole_ns;
  return paces;
}

// What the clock shows, and no kept call explains.
void AddUnsampled(double whole_us, ProgramLoop& loop) {
  const double rest_us = whole_us - loop.step_us() - loop.tracer_us;
  if (!loop.sampled || rest_us <= kLeastUnsampled * whole_us) return;
  loop.parts[static_cast<size_t>(StepPart::kUnsampled)] = rest_us;
  loop.operations.push_back(
      {.name = "time between the sampled calls", .part = StepPart::kUnsampled, .idle_us = rest_us});
}

class ProcessLoops {
 public:
  ProcessLoops(ProcessTimeline timeline, const std::vector<KnownTransform>& transforms,
               const pb::TracingCost& cost)
      : timeline_(std::move(timeline)),
        transforms_(transforms),
        cost_(cost),
        moments_(CutIntoMoments(timeline_, cost)),
        claimed_(timeline_.calls.size()) {}

  std::vector<ProgramLoop> Loops() {
    std::vector<LoopSteps> found = FindSteps(timeline_, transforms_);
    std::ranges::stable_sort(found, std::greater(),
                             [](const LoopSteps& it) { return it.outline.time_us; });
    std::vector<LoopSteps*> kept;
    for (LoopSteps& loop : found) {
      if (kept.size() == kMostLoopsOfAProcess) break;
      const auto later =
          std::ranges::find_if(kept, [&](const LoopSteps* it) { return IsWarmUpOf(loop, *it); });
      if (later != kept.end()) {
        ProgramLoop& main = (*later)->outline;
        main.warm_up_us += loop.outline.time_us + loop.outline.warm_up_us;
        if (loop.launches == (*later)->launches)
          main.warm_up_steps += loop.outline.steps + loop.outline.warm_up_steps;
      } else if (!IsBackground(loop, found) &&
                 (kept.empty() || IsWorthListing(loop, kept[0]->outline))) {
        Explain(loop.steps, loop.outline);
        if (loop.outline.step_us() <= 0 || loop.outline.operations.empty()) continue;
        Claim(loop);
        kept.push_back(&loop);
      }
    }
    std::vector<ProgramLoop> loops;
    loops.reserve(kept.size());
    for (LoopSteps* loop : kept) loops.push_back(std::move(loop->outline));
    return loops;
  }

  // After Loops.
  std::optional<ProgramLoop> Outside() const {
    uint32_t end_call = timeline_.works.empty() ? 0 : timeline_.works.back().call + 1;
    for (uint32_t call = end_call; call < claimed_.size(); ++call) {
      if (timeline_.calls[call].on_cpu) end_call = call + 1;
    }
    if (end_call == 0 || moments_.empty()) return std::nullopt;
    // What follows the last work and its wait is the program shutting down.
    if (end_call < claimed_.size() &&
        timeline_.PartOf(timeline_.calls[end_call]) == StepPart::kWaking)
      ++end_call;
    TimeSpan whole{moments_.front().start_ns, timeline_.calls[end_call - 1].end_ns};
    for (const GpuWork& work : timeline_.works) whole.end_ns = std::max(whole.end_ns, work.end_ns);
    ProgramLoop loop{.process = timeline_.process,
                     .steps = 1,
                     .measured_steps = 1,
                     .start_us = static_cast<double>(whole.start_ns) / 1e3,
                     .sampled = !timeline_.skipped.empty()};
    AccountedSteps rest{.groups = {{}}, .own_lanes = std::vector(timeline_.lanes.size(), true)};
    auto& [spans, calls, weight] = rest.groups[0];
    int64_t from_ns = whole.start_ns;
    for (const TimeSpan span : Union(claimed_spans_))
      spans.push_back({std::exchange(from_ns, span.end_ns), span.start_ns});
    spans.push_back({from_ns, whole.end_ns});
    std::erase_if(spans, [](TimeSpan it) { return it.length_ns() <= 0; });
    for (uint32_t call = 0; call < end_call; ++call) {
      if (claimed_[call]) continue;
      calls.push_back(call);
      if (loop.first_steps.events.size() < kExcerptEvents) AddEvents(call, loop.first_steps);
    }
    AccountFor(rest, timeline_, moments_, transforms_, loop);
    if (const double whole_us = static_cast<double>(whole.length_ns()) / 1e3;
        !HasPauses() && whole_us - claimed_us_ > kLeastUnsampled * whole_us)
      AddUnsampled(whole_us - claimed_us_, loop);
    loop.time_us = loop.step_us() + loop.tracer_us;
    if (claimed_spans_.empty() && !loop.sampled &&
        loop.first_steps.events.size() < kExcerptEvents) {
      loop.typical_step = {spans, loop.first_steps.events};
      AddSamples(loop.typical_step);
      loop.first_steps.samples = loop.typical_step.samples;
    }
    return loop;
  }

 private:
  bool HasPauses() const {
    return timeline_.program->selection().has_range() ||
           timeline_.program->selection().profiler_api();
  }

  void AddEvents(uint32_t call, Excerpt& excerpt) const {
    excerpt.events.push_back(timeline_.EventOf(timeline_.calls[call]));
    for (const GpuWork& work : timeline_.WorksOf(timeline_.calls[call]))
      excerpt.events.push_back(timeline_.EventOf(work));
  }

  Excerpt AllDuring(TimeSpan span) const {
    Excerpt excerpt{{span}};
    const auto add = [&](const auto& items) {
      for (const auto& item : items) {
        if (item.start_ns < span.end_ns && item.end_ns > span.start_ns)
          excerpt.events.push_back(timeline_.EventOf(item));
      }
    };
    add(timeline_.calls);
    add(timeline_.works);
    AddSamples(excerpt);
    return excerpt;
  }

  void AddSamples(Excerpt& excerpt) const {
    if (excerpt.steps.empty()) return;
    for (const JoinedSample& it :
         timeline_.rates->SamplesIn(excerpt.steps[0].start_ns, excerpt.steps.back().end_ns)) {
      const auto time_ns = static_cast<double>(it.end_ns - it.start_ns);
      excerpt.samples.push_back({{it.start_ns, it.end_ns},
                                 it.gpu,
                                 it.amounts[kReadBytes] / time_ns,
                                 it.amounts[kWriteBytes] / time_ns});
      if (excerpt.samples.size() == kExcerptEvents) return;
    }
  }

  // From the first step during which the counters were sampled, if there is one.
  Excerpt FirstOf(const std::vector<const Step*>& steps) const {
    auto first = std::ranges::find_if(steps, [&](const Step* it) {
      return !timeline_.rates->SamplesIn(it->start_ns, it->end_ns).empty();
    });
    if (first == steps.end()) first = steps.begin();
    Excerpt excerpt;
    for (const Step* step : std::span(first, steps.end())) {
      if (excerpt.steps.size() == kExcerptSteps || excerpt.events.size() >= kExcerptEvents) break;
      if (step->lane != (*first)->lane) continue;
      excerpt.steps.push_back(*step);
      for (const uint32_t call : CallsOf(timeline_, *step)) AddEvents(call, excerpt);
    }
    AddSamples(excerpt);
    return excerpt;
  }

  // The median one, or one of nearly its length during which the counters were sampled.
  const Step& TypicalOf(const std::vector<const Step*>& by_length) const {
    const size_t middle = by_length.size() / 2;
    for (size_t distance = 0; distance <= middle / 2 && timeline_.rates->has_samples();
         ++distance) {
      const Step& step = *by_length[middle - distance];
      int64_t sampled_ns = 0;
      for (const JoinedSample& it : timeline_.rates->SamplesIn(step.start_ns, step.end_ns))
        sampled_ns += it.end_ns - it.start_ns;
      if (sampled_ns >= step.length_ns()) return step;
    }
    return *by_length[middle];
  }

  void Claim(const LoopSteps& loop) {
    claimed_us_ += loop.outline.time_us;
    for (const Step& step : loop.steps) {
      if (step.warm_up) continue;
      Step claim = step;
      // What is left of a step on either side of a gap is the loop's too.
      if (step.follows_gap && &step != loop.steps.data()) {
        const Step& before = *(&step - 1);
        if (before.lane == step.lane &&
            step.turn.begin - before.turn.end <= 2 * (step.turn.end - step.turn.begin))
          std::tie(claim.start_ns, claim.turn.begin) = std::pair(before.end_ns, before.turn.end);
      }
      claimed_spans_.push_back(claim);
      for (const uint32_t call : CallsOf(timeline_, claim)) claimed_[call] = true;
    }
  }

  void Explain(const std::vector<Step>& steps, ProgramLoop& loop) const {
    std::vector<const Step*> measured;
    for (const Step& step : steps) {
      if (step.measured) measured.push_back(&step);
    }
    loop.first_steps = FirstOf(measured);
    loop.paces = PacesOf(measured, moments_);
    std::ranges::stable_sort(measured, {}, [](const Step* it) { return it->length_ns(); });
    loop.typical_step = AllDuring(TypicalOf(measured));
    std::swap(measured[0], measured[measured.size() / 2]);
    const auto [long_ns, short_weight, long_weight] = WeighSteps(loop, measured);
    AccountedSteps accounted{{{.weight = short_weight}, {.weight = long_weight}},
                             std::vector(timeline_.lanes.size(), false),
                             static_cast<double>(loop.steps)};
    for (const Step* step : measured) {
      StepGroup& group =
          accounted.groups[long_ns > 0 && static_cast<double>(step->length_ns()) > long_ns ? 1 : 0];
      group.spans.push_back(*step);
      std::ranges::copy(CallsOf(timeline_, *step), std::back_inserter(group.calls));
      accounted.own_lanes[step->lane] = true;
    }
    for (StepGroup& group : accounted.groups) group.spans = Union(std::move(group.spans));
    AccountFor(accounted, timeline_, moments_, transforms_, loop);
    loop.sample = SampleSteps(timeline_, steps, transforms_, cost_);
    if (HasPauses()) loop.time_us = (loop.step_us() + loop.tracer_us) * accounted.steps;
    AddUnsampled(loop.time_us / accounted.steps, loop);
  }

  ProcessTimeline timeline_;
  const std::vector<KnownTransform>& transforms_;
  const pb::TracingCost& cost_;
  std::deque<Moment> moments_;
  std::vector<bool> claimed_;  // By call.
  std::vector<TimeSpan> claimed_spans_;
  double claimed_us_ = 0;
};

}  // namespace

FoundLoops FindLoops(const pb::Program& program, const std::vector<KnownTransform>& transforms,
                     const WorkRates& rates) {
  FoundLoops found;
  pb::TracingCost cost;
  for (const pb::TracedGpu& gpu : program.gpus()) cost.MergeFrom(gpu.roofs().tracing());
  found.knows_cupti_cost = cost.has_added_us();
  std::map<uint32_t, std::vector<const pb::Window*>> processes;
  for (const pb::Window& window : program.windows()) processes[window.process()].push_back(&window);
  std::pair<double, double> busiest(-1, 0);
  for (const auto& [number, windows] : processes) {
    ProcessLoops process(DecodeWindows(program, windows, rates), transforms, cost);
    std::vector<ProgramLoop> loops = process.Loops();
    std::optional<ProgramLoop> outside = process.Outside();
    const std::pair load(loops.empty() ? 0 : loops[0].time_us, outside ? outside->gpu_us() : 0);
    if (outside && load > busiest)
      std::tie(busiest, found.outside) = std::pair(load, std::move(outside));
    std::ranges::move(loops, std::back_inserter(found.loops));
  }
  std::ranges::stable_sort(found.loops, std::greater(), &ProgramLoop::time_us);
  return found;
}

}  // namespace fftprof
