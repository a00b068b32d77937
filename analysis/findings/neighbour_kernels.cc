#include <set>

#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "analysis/program/neighbours.h"
#include "core/base/text.h"
namespace fftprof {
namespace {

std::string RemedyFor(Chore chore, Framework framework, bool copies_for_inverse) {
  if (chore == Chore::kShift) {
    return "Leave the spectrum unshifted and shift the filter once, or fold a factor of (-1)^n "
           "into a kernel that runs anyway.";
  }
  if (chore == Chore::kScale) {
    return absl::StrCat("Fold the scale into a factor that is applied anyway",
                        When(framework == Framework::kPyTorch || framework == Framework::kCupy,
                             "; an inverse with norm=\"forward\" does not scale"),
                        ".");
  }
  if (chore == Chore::kMirror) return "For real data use rfft, which leaves the mirrored half out.";
  if (!copies_for_inverse || framework == Framework::kCufft)
    return "Drop copies that the result does not need, and pass contiguous data of the transform's "
           "own type and size.";
  return framework == Framework::kCupy
             ? "CuPy copies the input of a real inverse, which cuFFT overwrites. If you are done "
               "with that input, call the inverse from cupyx.scipy.fft with overwrite_x=True."
             : "The framework always copies the input of a real inverse, which cuFFT overwrites, "
               "and has no way to prevent that.";
}

std::string RemedyFor(const std::set<Chore>& chores, const Observation& transform,
                      bool copies_for_inverse) {
  std::vector<std::string> remedies;
  remedies.reserve(chores.size());
  for (const Chore chore : chores)
    remedies.push_back(RemedyFor(chore, transform.framework, copies_for_inverse));
  return absl::StrJoin(remedies, " ");
}

bool IsRealInverse(const Observation& it) {
  return it.has_problem() && it.problem.type == TransformType::kC2R;
}

MaybeFinding NeighbourKernels(const TransformResult& transform) {
  double time_us = 0;
  std::set<Chore> chores;
  std::vector<std::string> names;
  for (const Neighbour& neighbour : transform.neighbours) {
    if (neighbour.chore == Chore::kNone) continue;
    time_us += neighbour.time_us * transform.scale();
    chores.insert(neighbour.chore);
    names.push_back(absl::StrCat(neighbour.name, " (", Name(neighbour.chore), ")"));
  }
  if (time_us == 0) return std::nullopt;
  return Finding{.evidence = absl::StrCat("Work that by its name only moves or scales data takes ",
                                          FormatTime(time_us / transform.calls), " a call, beside ",
                                          FormatTime(transform.time->kernel_us),
                                          " for the transform: ", absl::StrJoin(names, ", "), "."),
                 .remedy = RemedyFor(chores, transform, IsRealInverse(transform)),
                 .time_us = time_us};
}

bool PreparesRealInverse(const LoopView& view, size_t call) {
  const auto is_real_inverse = [&](size_t i) {
    return view[i].transform != nullptr && IsRealInverse(*view[i].transform);
  };
  return view.ChoreAt(call) == Chore::kCopy && !view.After(call, is_real_inverse).empty();
}

// PyTorch and JAX always copy the input of a real inverse, and JAX always scales an inverse.
bool IsAvoidable(const LoopView& view, size_t call) {
  const bool is_jax = view.framework() == Framework::kJax;
  if (view.ChoreAt(call) == Chore::kNone || view.IsBackward(call)) return false;
  if (PreparesRealInverse(view, call)) return !is_jax && view.framework() != Framework::kPyTorch;
  return !is_jax || view.ChoreAt(call) != Chore::kScale;
}

MaybeStepFinding ChoresOfAStep(const LoopView& view) {
  const auto is_pass = [&](size_t i) { return view.IsPass(i); };
  StepFinding found{.fix = view.NoFix(), .at_most = true};
  std::set<Chore> chores;
  bool copies_for_inverse = false;
  for (const size_t call : view.Where([&](size_t i) { return view[i].transform != nullptr; })) {
    CallList beside = view.Before(call, is_pass);
    Append(view.After(call, is_pass), beside);
    std::erase_if(beside, [&](size_t i) { return !IsAvoidable(view, i); });
    if (!beside.empty()) found.subjects.push_back(call);
    for (const size_t i : beside) {
      if (found.fix[i].gpu == 0) continue;
      copies_for_inverse |= PreparesRealInverse(view, i);
      chores.insert(view.ChoreOfLine(i));
      found.culprits.push_back(i);
      view.Remove(i, found.fix);
    }
  }
  if (!view.Recur(found.culprits)) return std::nullopt;
  found.finding = {
      .evidence =
          absl::StrCat("Work that by its name only moves or scales data takes ",
                       FormatTime(view.PerStep(found.culprits, &StepCall::gpu_us)),
                       " of each step, beside ", FormatTime(view.loop().part_us(StepPart::kFft)),
                       " for the FFTs: ", view.NamesOf(found.culprits), "."),
      .remedy = RemedyFor(chores, *view[found.subjects[0]].transform, copies_for_inverse)};
  return found;
}

}  // namespace

const Rule kNeighbourKernels{.code = "neighbour_kernels",
                             .title = "Copies, shifts or scalings run beside the transform",
                             .of_traced = NeighbourKernels,
                             .of_step = ChoresOfAStep,
                             .change = pb::Change::KIND_DROP_NEIGHBOURS,
                             .may_be_symptom = true};

}  // namespace fftprof
