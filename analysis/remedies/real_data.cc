#include <absl/strings/str_cat.h>

#include "analysis/remedies/remedy.h"
#include "core/problem/problem_edits.h"
namespace fftprof {
namespace {

std::string RealCaveat(const Attempt& attempt) {
  if (attempt.record->changes(0).has_grounds() &&
      attempt.record->changes(0).grounds() == pb::Change::GROUNDS_PROVED)
    return "The input has a real type until just before the transform. The output is then half of "
           "the spectrum, of which the other half is a mirror image.";
  if (attempt.problem.convolves)
    return "Only if both the signal and the filter are real. Half of each spectrum is then enough.";
  return attempt.problem.type == TransformType::kC2R
             ? "Only if the output is real. The input is then half of the spectrum, and c2r "
               "overwrites it; a copy that keeps it is not counted."
             : "Only if the input is real. The output is then half of the spectrum, of which the "
               "other half is a mirror image.";
}

void WriteReal(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  const bool is_forward = attempt.problem.type == TransformType::kR2C;
  const std::string half = absl::StrCat("[..., :", attempt.problem.shape.back() / 2 + 1,
                                        recipe.torch.fft.batch_last ? ", :]" : "]");
  if (is_forward && attempt.original.inverse)
    recipe.c.then.emplace_back("// The inverse of real data is the conjugate of this spectrum.");
  for (PythonSnippet& it : recipe.python) {
    const char* copy = it.framework == Framework::kPyTorch ? ".contiguous()" : ".copy()";
    it.once.push_back(
        is_forward ? absl::StrCat("x = x.real", copy, "  # From now on, keep x real.")
                   : absl::StrCat("x = x", half, copy, "  # From now on, keep only this half."));
    if (attempt.problem.convolves) it.once.push_back(absl::StrCat("h = h", half, copy));
    if (is_forward && attempt.original.inverse) {
      it.then.push_back(absl::StrCat("y = y.conj() / ", Points(attempt.problem),
                                     "  # Half of the inverse of real data."));
    } else if (attempt.is_of_step() && is_forward) {
      FftCall inverse = it.fft;
      inverse.problem.type = TransformType::kC2R;
      it.then.push_back("# If a real result follows, the way back is " + inverse("y") + ".");
    }
  }
}

std::string RealPhrase(const pb::Change& /*change*/, const Attempt& attempt) {
  return attempt.problem.type == TransformType::kC2R ? "c2r for real data" : "r2c for real data";
}

}  // namespace

const Remedy kRealData{
    .kind = pb::Change::KIND_REAL,
    .name = "real",
    .aspect = Aspect::kType,
    .effect = Effect::kDiffers,
    .offer =
        [](auto& change, auto& list) {
          if (list.problem.type == TransformType::kC2C) list.Offer(change);
        },
    .reshape =
        [](auto&, auto& problem) {
          return WithType(problem, problem.inverse ? TransformType::kC2R : TransformType::kR2C);
        },
    .phrase = RealPhrase,
    .caveat = RealCaveat,
    .question =
        "Is the signal real for all of your inputs? For those, abs(signal.imag).max() must be 0, "
        "or only a rounding error, before the forward transform and after any inverse.",
    .write = WriteReal};

}  // namespace fftprof
