#include <absl/strings/str_cat.h>

#include "analysis/remedies/nearby_sizes.h"
#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"
namespace fftprof {
namespace {

void OfferSizes(const pb::Change& kind, Shortlist& list) {
  const auto to = [&](const Shape& shape) {
    pb::Change change = kind;
    change.mutable_shape()->Add(shape.begin(), shape.end());
    return change;
  };
  const NearbySizes sizes = FindNearbySizes(list.problem);
  for (const Shape& shape : sizes.all_axes) {
    list.Offer(to(shape), list.kernels_pointless);
    if (!list.kernels_pointless.empty()) return;
  }
  for (const Shape& shape : sizes.one_axis) {
    if (list.CanRun(to(shape))) list.if_time_is_left.push_back(to(shape));
  }
}

std::string SizePhrase(const pb::Change& change, const Attempt& attempt) {
  return (attempt.truncates() ? "cut to " : "pad to ") + absl::StrJoin(change.shape(), "x");
}

std::string SizeCaveat(const Attempt& attempt) {
  std::vector<std::string> factors;
  for (size_t axis = 0;
       axis < std::min(attempt.problem.shape.size(), attempt.original.shape.size()); ++axis) {
    const int64_t length = attempt.problem.shape[axis];
    const std::string text = absl::StrCat(length, " = ", SpellFactors(length));
    if (length != attempt.original.shape[axis] && std::ranges::count(factors, text) == 0)
      factors.push_back(text);
  }
  return absl::StrCat(
      absl::StrJoin(factors, ", "), ". ",
      attempt.truncates()
          ? "Cutting changes the transform: it drops data, and the bins lie at other frequencies."
          : "Padding changes the transform: the bins lie at other frequencies. That suits "
            "convolution and filtering.",
      When(IsBackward(attempt.problem),
           " Change the size before the forward transform, not in the spectrum."),
      When(attempt.is_of_step(), " All transforms that share its data change with it."),
      " The time is for data stored at that size.");
}

void WriteSize(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  for (PythonSnippet& it : recipe.python) it.fft.sized = true;
  recipe.Note(IsBackward(attempt.problem) ? "Give the forward transform that makes x the same size."
                                          : "Make x at this size, or else each call copies it.");
  if (attempt.problem.convolves) recipe.Note("Make h at this size too.");
  if (!attempt.is_of_step()) return;
  if (!IsBackward(attempt.problem)) recipe.Note("Give the inverse and any filter the same size.");
  if (std::ranges::all_of(attempt.problem.shape, IsPowerOfTwo))
    recipe.Note("Where a length n varies, round it up with 1 << (n - 1).bit_length().");
}

}  // namespace

const Remedy kNearbySize{
    .kind = pb::Change::KIND_SIZE,
    .name = "size",
    .aspect = Aspect::kSize,
    .effect = Effect::kDiffers,
    .offer = OfferSizes,
    .reshape =
        [](auto& change, auto& problem) {
          return WithShape(problem, {change.shape().begin(), change.shape().end()});
        },
    .phrase = SizePhrase,
    .caveat = SizeCaveat,
    .question = "Is the transform part of a linear convolution, or may its frequencies move?",
    .write = WriteSize};

}  // namespace fftprof
