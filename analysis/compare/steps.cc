#include "analysis/compare/steps.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <tuple>

#include <absl/strings/str_cat.h>

#include "analysis/loops/naming.h"
#include "analysis/model/kernel_names.h"
#include "core/statistics/statistics.h"

namespace fftprof {
namespace {

constexpr size_t kMostPairedLoops = 32;
constexpr size_t kMostPairedRows = 120;
// Loops pair if they have this likeness. The two main loops get as much for free.
constexpr double kLeastLikeness = 0.3;
// Of the longest loop's time, for a loop to matter.
constexpr double kLeastShare = 0.1;
// Amounts within the first factor are the same, and those beyond the second are not.
constexpr double kSameAmount = 1.25;
constexpr double kOtherAmount = 1.8;

// What an operation can pair by, from the most telling on. An empty key pairs with nothing.
using Keys = std::array<std::string, 6>;

Keys KeysOf(const StepOperation& it) {
  const bool is_inverse = !it.transforms.empty() && IsBackward(it.transforms[0]->problem);
  const std::string role = absl::StrCat(it.kind ? *it.kind : 0, is_inverse ? "i" : "",
                                        it.backward ? "b" : "", it.other_thread ? "t" : "", "\n");
  // An anonymous capture has no text, and only there does a line's number count.
  const pb::Frame& frame = it.frames.empty() ? pb::Frame::default_instance() : *it.frames[0];
  const std::string line = frame.has_text() ? frame.text() : NameOfLine(frame);
  // Unlike kernels on unlike lines have nothing in common.
  const bool has_one_use = it.kind && it.kind != pb::Action::KIND_KERNEL;
  const bool has_line = it.kind && !line.empty();
  return {absl::StrCat(role, it.name, "\n", line),
          has_line && frame.has_text() ? role + line : "",
          role + it.name,
          role + BriefKernelName(it.name),
          has_line && frame.has_line() ? role + NameOfLine(frame) : "",
          has_one_use ? role : ""};
}

struct Rows {
  explicit Rows(const ProgramLoop& of) : loop(&of), operations(of.Condensed(kMostPairedRows)) {
    std::ranges::transform(operations, std::back_inserter(keys), KeysOf);
  }

  const ProgramLoop* loop;
  std::vector<StepOperation> operations;
  std::vector<Keys> keys;
};

struct Matching {
  std::vector<std::optional<size_t>> partners;  // Of each of the other's rows, among the base's.
  double likeness = 0;                          // From 0 to 1.
};

// Rows with the same key pair in their order.
Matching Match(const Rows& base, const Rows& other) {
  constexpr std::array kWeights = {1.0, 0.8, 0.7, 0.6, 0.4, 0.2};
  Matching matching{std::vector<std::optional<size_t>>(other.keys.size())};
  std::vector<bool> taken(base.keys.size());
  for (size_t tier = 0; tier < kWeights.size(); ++tier) {
    std::map<std::string_view, std::deque<size_t>> waiting;
    for (size_t i = 0; i < base.keys.size(); ++i) {
      if (!taken[i] && !base.keys[i][tier].empty()) waiting[base.keys[i][tier]].push_back(i);
    }
    for (size_t j = 0; j < other.keys.size(); ++j) {
      const auto found = waiting.find(other.keys[j][tier]);
      if (matching.partners[j] || found == waiting.end() || found->second.empty()) continue;
      const size_t i = found->second.front();
      found->second.pop_front();
      taken[i] = true;
      matching.partners[j] = i;
      // Every loop has host work.
      if (!base.operations[i].kind) continue;
      matching.likeness += kWeights.at(tier) / 2 *
                           (base.operations[i].time_us() / base.loop->step_us() +
                            other.operations[j].time_us() / other.loop->step_us());
    }
  }
  return matching;
}

// N log N of one step's transforms, which is the same for all axes at once as for each in turn.
// Real or complex, single or double, they count alike.
double FftWorkOfAStep(const ProgramLoop& loop) {
  double work = 0;
  for (const StepCall& it : loop.sample.calls) {
    if (it.transform == nullptr || !it.transform->has_problem() || it.gpu_us <= 0 ||
        it.kind() != pb::Action::KIND_TRANSFORM)
      continue;
    const Problem& problem = it.transform->problem;
    work += NominalFlops(problem) * (problem.type == TransformType::kC2C ? 1 : 2);
  }
  return work / std::max(1, loop.sample.steps);
}

// A change may cut the same work into other steps, and a run may merely have fewer of them.
void Regroup(LoopPair& pair) {
  const auto all_steps = [](const ProgramLoop* it) {
    return static_cast<double>(it->steps + it->warm_up_steps);
  };
  const double steps = all_steps(pair.other) / all_steps(pair.base);
  const double before = FftWorkOfAStep(*pair.base);
  const double after = FftWorkOfAStep(*pair.other);
  if (before <= 0 || after <= 0 || Factor(steps, 1) < kOtherAmount ||
      Factor(before, after) < kOtherAmount) {
    if (std::abs(all_steps(pair.other) - all_steps(pair.base)) > 1) pair.more_steps = steps;
    return;
  }
  pair.is_unlike = Factor(before, after * steps) > kSameAmount;
  if (!pair.is_unlike) pair.other_steps = before / after;
}

std::optional<Follows> FollowsOf(const OperationPair& pair, const Observation& from,
                                 const Observation& to) {
  if (!pair.IsSameWork() || !from.peaks || !to.peaks || from.device() == to.device())
    return std::nullopt;
  const StepOperation& base = *pair.base;
  if (base.gpu_us <= base.idle_us || pair.other->gpu_us <= 0) return Follows::kLatency;
  if (base.kind && IsHostCopy(*base.kind)) return Follows::kTransfer;
  const Precision precision =
      base.transforms.empty() ? Precision::kF32 : base.transforms[0]->problem.precision;
  return FollowsByRatios(base.gpu_us / pair.other->gpu_us,
                         to.peaks->dram_gbs / from.peaks->dram_gbs,
                         to.peaks->gflops(precision) / from.peaks->gflops(precision));
}

// A row that only the other has follows the row before it.
LoopPair PairOf(const Rows& base, const Rows& other) {
  LoopPair pair{base.loop, other.loop};
  Regroup(pair);
  std::multimap<size_t, OperationPair> ordered;
  std::vector<OperationPair*> of_base;
  for (const StepOperation& it : base.operations)
    of_base.push_back(&ordered.emplace(of_base.size() + 1, OperationPair{it})->second);
  const Matching matching = Match(base, other);
  for (size_t j = 0, place = 0; j < other.operations.size(); ++j) {
    StepOperation it = other.operations[j];
    for (double* figure : {&it.count, &it.gpu_us, &it.idle_us}) *figure *= pair.other_steps;
    if (const std::optional<size_t> partner = matching.partners[j]) {
      of_base[*partner]->other = it;
      place = *partner + 1;
    } else {
      ordered.emplace(place, OperationPair{.other = it});
    }
  }
  for (auto& [place, it] : ordered) pair.operations.push_back(std::move(it));
  return pair;
}

// A few slow steps that hardly use the GPU, before a loop of many, are the program's set-up.
bool IsSetUp(const ProgramLoop& loop, const TraceResult& trace) {
  constexpr int64_t kManySteps = 10;
  return loop.steps < kManySteps &&
         (!loop.has_fft() || loop.gpu_us() < kLeastShare * loop.step_us()) &&
         std::ranges::any_of(trace.loops, [&](const ProgramLoop& it) {
           return it.has_fft() && it.steps >= kManySteps && it.start_us > loop.start_us;
         });
}

bool Matters(const ProgramLoop* loop, const TraceResult& trace) {
  return loop != nullptr && !IsSetUp(*loop, trace) &&
         std::ranges::all_of(trace.loops, [&](const ProgramLoop& it) {
           return loop->time_us >= kLeastShare * it.time_us || IsSetUp(it, trace);
         });
}

std::vector<Rows> RowsOf(const TraceResult& trace) {
  const auto end =
      trace.loops.begin() + std::min<std::ptrdiff_t>(std::ssize(trace.loops), kMostPairedLoops);
  return {trace.loops.begin(), end};
}

}  // namespace

bool OperationPair::RunsAsOften() const {
  return Factor(base->count + 1e-3, other->count + 1e-3) < kSameAmount;
}

std::vector<LoopPair> PairLoops(const TraceResult& base, const TraceResult& other) {
  const std::vector<Rows> before = RowsOf(base);
  const std::vector<Rows> after = RowsOf(other);
  std::vector<std::tuple<double, size_t, size_t>> candidates;
  for (size_t i = 0; i < before.size(); ++i) {
    for (size_t j = 0; j < after.size(); ++j) {
      const bool are_main =
          before[i].loop == base.main_loop() && after[j].loop == other.main_loop();
      const double likeness = Match(before[i], after[j]).likeness + (are_main ? kLeastLikeness : 0);
      if (likeness >= kLeastLikeness) candidates.emplace_back(likeness, i, j);
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), [](auto it) { return std::get<0>(it); });
  std::vector<LoopPair> pairs(before.size());
  for (size_t i = 0; i < before.size(); ++i) pairs[i].base = before[i].loop;
  std::vector<bool> taken(after.size());
  for (const auto& [likeness, i, j] : candidates) {
    if (pairs[i].other != nullptr || taken[j]) continue;
    taken[j] = true;
    pairs[i] = PairOf(before[i], after[j]);
    if (base.transforms.empty() || other.transforms.empty()) continue;
    for (OperationPair& it : pairs[i].operations)
      it.follows = FollowsOf(it, base.transforms[0], other.transforms[0]);
  }
  for (size_t j = 0; j < after.size(); ++j) {
    if (!taken[j]) pairs.push_back({.other = after[j].loop});
  }
  for (LoopPair& it : pairs) it.matters = Matters(it.base, base) || Matters(it.other, other);
  return pairs;
}

}  // namespace fftprof
