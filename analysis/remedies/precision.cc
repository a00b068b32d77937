#include <absl/strings/str_format.h>

#include "analysis/remedies/remedy.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"
#include "core/problem/spelling.h"
namespace fftprof {
namespace {

void OfferPrecisions(const pb::Change& kind, Shortlist& list) {
  const auto to = [&](Precision precision) {
    pb::Change change = kind;
    change.set_precision(Spell(precision));
    return change;
  };
  if (list.problem.precision == Precision::kF64) list.Offer(to(Precision::kF32));
  if (list.problem.precision != Precision::kF32 || !list.measured.library->has_half_precision)
    return;
  list.Insist(to(Precision::kF16));
  list.Offer(to(Precision::kBF16));
}

absl::StatusOr<Problem> InPrecision(const pb::Change& change, const Problem& problem) {
  ASSIGN_OR_RETURN(const Precision precision, ParsePrecision(change.precision()));
  if (IsHalf(precision) && !std::ranges::all_of(problem.shape, IsPowerOfTwo))
    return BadInput("cuFFT has half precision only for powers of two");
  return WithPrecision(problem, precision);
}

std::string PrecisionCaveat(const Attempt& attempt) {
  const auto error = [](const pb::Footprint& footprint) {
    return absl::StrFormat("%.0e", footprint.output_error());
  };
  std::string text = absl::StrCat(
      "Its relative error against double is ", error(attempt.record->candidate_footprint()),
      ", where it is now ", error(attempt.record->baseline_footprint()), ".");
  if (attempt.largest_amplitude) {
    absl::StrAppend(&text, attempt.overflows() ? " Warning: f16 would" : " f16 would",
                    " overflow on a mean or a tone above ",
                    absl::SixDigits(*attempt.largest_amplitude),
                    attempt.overflows() ? ", so scale the input down first." : ".");
  }
  return text + " Converting the data is not counted." +
         When(attempt.is_of_step(),
              " Other kernels on that data are assumed to take half the time, which reductions may "
              "not.");
}

void WritePrecision(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  const bool real = IsReal(attempt.problem, Side::kInput);
  const Precision precision = attempt.problem.precision;
  if (attempt.is_of_step())
    recipe.Note("Convert the arrays that x is computed from, such as constants from NumPy.");
  for (PythonSnippet& it : recipe.python) {
    const bool is_torch = it.framework == Framework::kPyTorch;
    it.possible &= precision == Precision::kF32 || (is_torch && precision == Precision::kF16);
    const char* type =
        IsHalf(precision) ? (real ? "float16" : "complex32") : (real ? "float32" : "complex64");
    it.once.push_back(absl::StrCat("x = x.", is_torch ? "to(" : "astype(", it.arrays, ".", type,
                                   ")  # From now on, make x in this type."));
    if (attempt.problem.convolves)
      it.once.push_back(
          absl::StrCat("h = h.", is_torch ? "to(" : "astype(", it.arrays, ".complex64)"));
  }
}

}  // namespace

const Remedy kLowerPrecision{
    .kind = pb::Change::KIND_PRECISION,
    .name = "precision",
    .aspect = Aspect::kPrecision,
    .effect = Effect::kDiffers,
    .offer = OfferPrecisions,
    .reshape = InPrecision,
    .phrase = [](auto& change, auto&) { return "use " + Shortened(change.precision(), 8); },
    .caveat = PrecisionCaveat,
    .question =
        "Does the result need more digits than that type has? Compare one step in both types.",
    .write = WritePrecision};

}  // namespace fftprof
