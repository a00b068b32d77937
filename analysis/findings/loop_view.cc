#include "analysis/findings/loop_view.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <absl/strings/str_cat.h>

#include "analysis/loops/naming.h"
#include "analysis/model/kernel_names.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// A program's own kernel counts as a simple pass if its time lies between these multiples of one.
constexpr double kQuickestPass = 0.4;
constexpr double kSlowestPass = 2;
// No framework takes this long between two calls. JAX has to hear from its own threads.
double OwnWorkMicroseconds(Framework framework) {
  if (framework == Framework::kJax) return 1000;
  return framework == Framework::kCufft ? 50 : 150;
}

constexpr double kRecurringShare = 0.04;
constexpr size_t kMostNames = 4;

template <typename Key>
std::vector<Key> CostliestFirst(const std::vector<std::pair<Key, double>>& costs) {
  std::map<Key, double> sums;
  std::vector<Key> keys;
  for (const auto& [key, cost] : costs) {
    if (!sums.contains(key)) keys.push_back(key);
    sums[key] += cost;
  }
  std::ranges::stable_sort(keys, std::greater(), [&](const Key& key) { return sums[key]; });
  return keys;
}

double CostOf(const StepCall& call) {
  return call.gpu_us + call.call_us + call.wake_us + call.gap_us;
}

}  // namespace

double PassMicroseconds(const Observation& transform, int64_t bytes) {
  constexpr double kUsualRoofShare = 0.9;
  if (transform.roofs == nullptr) return 0;
  return 2 * static_cast<double>(bytes) / (kUsualRoofShare * transform.roofs->dram_gbs()) / 1e3;
}

LoopView::LoopView(const TraceResult& trace, const ProgramLoop& loop)
    : trace_(trace), loop_(loop), data_(*trace.program, loop.process), kinds_(size()) {
  const Observation* transform = nullptr;
  for (const StepCall& call : loop.sample.calls) {
    if (call.transform != nullptr && !call.on_cpu()) transform = call.transform;
  }
  framework_ = transform != nullptr ? transform->framework : FrameworkOfKernels(*trace.program);
  std::map<const pb::Action*, Kind> by_action;
  for (size_t i = 0; i < size(); ++i) {
    const StepCall& call = (*this)[i];
    if (call.transform != nullptr && !call.on_cpu()) transform = call.transform;
    if (call.is_fft_kernel) {
      kinds_[i].is_collective = true;
      continue;
    }
    const auto [known, is_new] = by_action.try_emplace(call.action);
    Kind& kind = known->second;
    if (is_new) {
      kind.chore =
          call.kind() == pb::Action::KIND_DEVICE_COPY ? Chore::kCopy : ChoreOf(KernelName(i));
      kind.is_collective = IsCollective(KernelName(i));
      kind.is_pass = kind.chore != Chore::kNone || call.kind() == pb::Action::KIND_FILL ||
                     IsElementwise(KernelName(i));
    }
    kinds_[i] = kind;
    if (framework_ != Framework::kCufft || call.bound == Bound::kCompute ||
        call.kind() != pb::Action::KIND_KERNEL || kind.is_collective || transform == nullptr ||
        !transform->has_problem())
      continue;
    const double pass_us =
        PassMicroseconds(*transform, UsedBytes(transform->problem, Side::kOutput));
    kinds_[i].is_pass |=
        call.gpu_us > kQuickestPass * pass_us && call.gpu_us < kSlowestPass * pass_us;
  }
}

CallList LoopView::Where(const Test& test) const {
  CallList calls;
  for (size_t i = 0; i < size(); ++i) {
    if (!kinds_[i].claimed && (shows_cpu_ || !(*this)[i].on_cpu()) && test(i)) calls.push_back(i);
  }
  return calls;
}

CallList LoopView::Transforms() const {
  return Where([&](size_t i) {
    const TransformResult* it = TransformAt(i);
    return it != nullptr && it->has_problem() && !it->is_declared() && !IsBackward(i);
  });
}

void LoopView::Claim(const Fix& fix) {
  for (size_t i = 0; i < size(); ++i) kinds_[i].claimed |= fix[i].gpu == 0 || fix[i].overlaps;
}

// The sample is taken to repeat, so that its first call has the neighbours of any other step.
CallList LoopView::Run(size_t call, int direction, const Test& test) const {
  CallList run;
  for (size_t distance = 1; distance < size(); ++distance) {
    const size_t i = (direction > 0 ? call + distance : call + size() - distance) % size();
    if ((*this)[i].gpu_us == 0 || (*this)[i].kind() == pb::Action::KIND_PLAN) continue;
    if (kinds_[i].claimed || !test(i)) break;
    run.push_back(i);
  }
  return run;
}

const TransformResult* LoopView::TransformAt(size_t call) const {
  return static_cast<const TransformResult*>((*this)[call].transform);
}

bool LoopView::IsBackward(size_t call) const {
  const pb::Action& action = *(*this)[call].action;
  return action.has_site() && trace_.program->sites(static_cast<int>(action.site())).backward();
}

const pb::Frame* LoopView::LineOf(size_t call) const {
  const Frames frames = FramesOf(*trace_.program, *(*this)[call].action);
  return frames.empty() ? nullptr : frames[0];
}

const std::string& LoopView::KernelName(size_t call) const {
  static const std::string none;
  const pb::Action& action = *(*this)[call].action;
  return action.kind() == pb::Action::KIND_KERNEL && action.has_name()
             ? trace_.NameOf(action.name())
             : none;
}

Chore LoopView::ChoreOfLine(size_t call) const {
  const pb::Frame* line = LineOf(call);
  const bool shifts = ChoreAt(call) == Chore::kCopy && framework() == Framework::kCupy &&
                      line != nullptr && line->text().find("fftshift") != std::string::npos;
  return shifts ? Chore::kShift : ChoreAt(call);
}

bool LoopView::FollowsOwnWork(size_t call) const {
  return (*this)[call].gap_us >= OwnWorkMicroseconds(framework_);
}

double LoopView::PerStep(const CallList& calls, double StepCall::*time_us) const {
  double sum_us = 0;
  for (const size_t i : calls) sum_us += (*this)[i].*time_us;
  return sum_us / loop_.sample.steps;
}

std::optional<double> LoopView::DramBytesPerStep(const CallList& calls) const {
  double bytes = 0;
  for (const size_t i : calls) bytes += (*this)[i].dram_bytes.value_or(NAN);
  return std::isnan(bytes) ? std::nullopt : std::optional(bytes / loop_.sample.steps);
}

std::string LoopView::HowOften(const CallList& calls) const {
  const double rate = static_cast<double>(calls.size()) / loop_.sample.steps;
  if (rate < 0.9) return absl::StrCat("in ", FormatPercent(rate), " of the steps");
  return rate < 1.5 ? "in each step" : absl::StrCat(std::llround(rate), " times a step");
}

bool LoopView::Recur(const CallList& calls) const {
  std::set<int> steps;
  for (const size_t i : calls) steps.insert((*this)[i].step);
  return static_cast<double>(steps.size()) >=
         std::max<double>(std::min(threshold::kFewestSteps, std::max(2, loop_.sample.steps)),
                          kRecurringShare * loop_.sample.steps);
}

std::string LoopView::NamesOf(const CallList& calls) const {
  std::map<const pb::Action*, std::string> known;
  std::vector<std::pair<std::string, double>> costs;
  for (const size_t i : calls) {
    const StepCall& call = (*this)[i];
    std::string& name = known[call.action];
    if (name.empty())
      name = Shortened(BriefKernelName(NameOfAction(*trace_.program, *call.action)), 60);
    costs.emplace_back(name, call.gpu_us > 0 ? call.gpu_us : CostOf(call));
  }
  std::vector<std::string> names = CostliestFirst(costs);
  if (names.size() > kMostNames) {
    names.resize(kMostNames);
    names.back() = "others";
  }
  return ListInWords(names);
}

Frames LoopView::LinesOf(const CallList& calls) const {
  Frames lines;
  for (const bool backward : {false, true}) {
    std::vector<std::pair<const pb::Frame*, double>> costs;
    for (const size_t i : calls) {
      const pb::Frame* line = IsBackward(i) == backward ? LineOf(i) : nullptr;
      if (line != nullptr && std::ranges::count(lines, line) == 0)
        costs.emplace_back(line, CostOf((*this)[i]));
    }
    std::ranges::copy(CostliestFirst(costs), std::back_inserter(lines));
  }
  return lines;
}

void LoopView::RemoveFromHost(size_t call, Fix& fix) const {
  fix[call].call = 0;
  fix[call].waits = false;
  if (!FollowsOwnWork(call)) fix[call].gap = 0;
}

void LoopView::Remove(size_t call, Fix& fix) const {
  RemoveFromHost(call, fix);
  fix[call].gpu = 0;
}

}  // namespace fftprof
