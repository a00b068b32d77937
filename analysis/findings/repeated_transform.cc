#include <map>

#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// Up to so many calls that one place makes in a step are told apart by their turn.
constexpr int64_t kMostTurns = 8;

// The calls of one place, and its checks by their turn in a step.
struct CallsOfAPlace {
  CallList calls;
  std::vector<std::vector<DataCheck>> turns;
};

std::map<uint32_t, CallsOfAPlace> ByPlace(const LoopView& view) {
  std::map<uint32_t, CallsOfAPlace> places;
  for (size_t call = 0; call < view.size(); ++call) {
    if (view[call].transform != nullptr) places[view[call].call_action].calls.push_back(call);
  }
  for (auto& [action, place] : places) {
    const std::vector<DataCheck>& checks = view.data().Of(view[place.calls[0]]).inputs;
    const int steps = view.loop().sample.steps;
    const int64_t turns = std::ssize(place.calls) / steps;
    const bool takes_turns =
        EverChanges(checks) && std::ssize(place.calls) % steps == 0 && turns <= kMostTurns;
    place.turns.resize(takes_turns ? turns : 1);
    for (const DataCheck& check : checks)
      place.turns[check.call % std::ssize(place.turns)].push_back(check);
  }
  return places;
}

MaybeStepFinding RepeatedTransform(const LoopView& view) {
  const std::map<uint32_t, CallsOfAPlace> places = ByPlace(view);
  // A loop in which nothing changes is a benchmark.
  if (std::ranges::none_of(
          places, [](auto& it) { return std::ranges::any_of(it.second.turns, EverChanges); }))
    return std::nullopt;
  StepFinding found{.fix = view.NoFix()};
  const CallList candidates = view.Transforms();
  for (const auto& [action, place] : places) {
    const auto constant = std::ranges::find_if(place.turns, IsConstant);
    if (constant == place.turns.end() || !std::ranges::binary_search(candidates, place.calls[0]))
      continue;
    const size_t constants = std::ranges::count_if(place.turns, IsConstant);
    found.finding.evidence = absl::StrCat(
        "Its whole input was the same at all ", constant->size(),
        " calls that were checked, from call ", constant->front().call, " to call ",
        constant->back().call, ", while the input of another transform changed.",
        When(place.turns.size() > 1,
             absl::StrCat(" That holds for ", constants, " of the ", place.turns.size(),
                          " calls that this line makes in a step.")));
    for (size_t i = 0; i < place.calls.size(); ++i) {
      if (i % place.turns.size() >= constants) continue;
      const size_t call = place.calls[i];
      found.culprits.push_back(call);
      view.Remove(call, found.fix);
      const auto prepares = [&](size_t other) {
        return view.LineOf(other) == view.LineOf(call) && view.ChoreAt(other) != Chore::kScale &&
               (view.ChoreAt(other) != Chore::kNone || view[other].kind() == pb::Action::KIND_FILL);
      };
      for (const size_t other : view.Before(call, prepares)) view.Remove(other, found.fix);
    }
  }
  if (found.culprits.empty()) return std::nullopt;
  found.subjects = found.culprits;
  found.finding.remedy = absl::StrCat(
      "If that input never changes, transform it once before the loop and keep the result",
      InTermsOf{.pytorch = ", in a module with register_buffer",
                .jax = ", and pass that to the jitted function",
                .cufft = " in a buffer that no other transform overwrites"}
          .For(view.framework()),
      ".");
  return found;
}

}  // namespace

const Rule kRepeatedTransform{.code = "repeated_transform",
                              .title = "The same input is transformed again in every step",
                              .of_step = RepeatedTransform,
                              .change = pb::Change::KIND_KEEP_SPECTRUM};

}  // namespace fftprof
