#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// The tracer follows the data from call to call between these calls of a place.
constexpr int64_t kFirstFollowed = 3;
constexpr int64_t kLastFollowed = 7;

// In how many calls in a row the place may take the result of the transform before.
size_t LongestContinuation(const std::vector<DataCheck>& checks) {
  size_t shown = 0;
  size_t run = 0;
  size_t longest = 0;
  bool always = true;
  for (const DataCheck& check : checks) {
    const bool continues = check.shows(pb::DataChecks::FACT_CONTINUES);
    shown += continues ? 1 : 0;
    run = continues ? run + 1 : 0;
    longest = std::max(longest, run);
    always &= continues || check.call < kFirstFollowed || check.call > kLastFollowed;
  }
  return shown < 2 ? 0 : always ? kMaxRank : longest;
}

// CuPy does some transforms of several axes in parts itself. So does PyTorch, whose functions have
// no frames, with the real axis and the others.
bool MayBeOneCall(const LoopView& view, size_t first, size_t second) {
  const pb::Frame* line = view.LineOf(first);
  if (line != view.LineOf(second)) return false;
  if (view.framework() == Framework::kCupy)
    return view[first].action->within_fftn() && view[second].action->within_fftn();
  return view.framework() == Framework::kPyTorch &&
         view[first].transform->problem.type != view[second].transform->problem.type &&
         (line == nullptr || !absl::StrContains(line->text(), "rfft("));
}

// A program's own transposes have any name. The checks have shown that the values stay the same.
bool Moves(const LoopView& view, size_t call) {
  return view.ChoreAt(call) == Chore::kCopy ||
         (view.framework() == Framework::kCufft && view.ChoreAt(call) == Chore::kNone &&
          !view.KernelName(call).empty());
}

// Whether the call does further axes of the chain. With the same layout and no copy, they would be
// the same axes again.
bool Continues(const LoopView& view, const CallList& chain, size_t call, const CallList& between) {
  const Observation& last = *view[chain.back()].transform;
  const Observation& next = *view[call].transform;
  size_t rank = next.problem.shape.size();
  size_t run = 1;
  for (const size_t i : chain) {
    rank += view[i].transform->problem.shape.size();
    run += i != chain[0] && view[i].call_action == view[call].call_action ? 1 : 0;
  }
  const bool moves = std::ranges::any_of(between, [&](size_t i) { return Moves(view, i); });
  return rank <= kMaxRank && IsBackTransform(last.problem) == IsBackTransform(next.problem) &&
         (moves || &last != &next) && !MayBeOneCall(view, chain.back(), call) &&
         run <= LongestContinuation(view.data().Of(view[call]).inputs);
}

std::string OnePlanRemedy(const LoopView& view, const CallList& chain) {
  const Problem& first = view[chain[0]].transform->problem;
  const bool is_real = first.type != TransformType::kC2C ||
                       view[chain.back()].transform->problem.type != TransformType::kC2C;
  if (view.framework() == Framework::kCufft)
    return "Make one plan for all of these axes, with cufftPlan2d, cufftPlan3d or cufftPlanMany, "
           "and "
           "drop the transposes.";
  return absl::StrCat("Call ", FftModule(view.framework()), When(IsBackTransform(first), "i"),
                      When(is_real, "r"), "fftn once, and name all of these axes in `",
                      view.framework() == Framework::kPyTorch ? "dim" : "axes", "`.");
}

MaybeStepFinding SplitAxes(const LoopView& view) {
  const auto is_chore = [&](size_t i) { return view.ChoreAt(i) != Chore::kNone || Moves(view, i); };
  const auto only_moves = [&](size_t i) { return view.ChoreAt(i) == Chore::kCopy; };
  StepFinding found{.fix = view.NoFix()};
  CallList chain;
  CallList longest;
  CallList copies;
  for (const size_t call : view.Transforms()) {
    const CallList between = view.Before(call, is_chore);
    const CallList back_to_last = view.Before(
        call, [&](size_t i) { return is_chore(i) || (!chain.empty() && i == chain.back()); });
    if (back_to_last.size() == between.size() || !Continues(view, chain, call, between)) {
      chain = {call};
      continue;
    }
    if (chain.size() == 1) {
      found.culprits.push_back(chain[0]);
      Append(view.Before(chain[0], only_moves), copies);
    }
    chain.push_back(call);
    found.culprits.push_back(call);
    found.fix[call].joins = true;
    // One plan launches about as many kernels, but the framework is entered once.
    if (!view.FollowsOwnWork(call)) found.fix[call].gap = 0;
    Append(between, copies);
    if (chain.size() > longest.size()) longest = chain;
  }
  if (longest.empty()) return std::nullopt;
  std::erase_if(copies, [&](size_t i) { return view.ChoreAt(i) == Chore::kShift; });
  for (const size_t i : copies) view.Remove(i, found.fix);
  found.subjects = found.culprits;
  found.finding = {
      .evidence =
          absl::StrCat(longest.size(),
                       " transforms follow one another, and checks show that each takes the values "
                       "that the one before it produced.",
                       When(!copies.empty(), " In between, the data is only moved or scaled.")),
      .remedy =
          OnePlanRemedy(view, longest) +
          " If you shift or reorder the data between them, do the equivalent before or after.",
      .grounds = pb::Change::GROUNDS_LIKELY};
  return found;
}

}  // namespace

const Rule kSplitAxes{.code = "split_axes",
                      .title = "The axes of one transform are done in separate calls",
                      .of_step = SplitAxes,
                      .change = pb::Change::KIND_ONE_PLAN};

}  // namespace fftprof
