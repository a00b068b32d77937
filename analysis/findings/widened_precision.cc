#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

bool IsDouble(const LoopView& view, size_t call) {
  const Observation* transform = view[call].transform;
  return transform != nullptr && transform->has_problem() &&
         transform->problem.precision == Precision::kF64;
}

// CuPy names the types of both operands and of the result. PyTorch has kernels of its own for
// operands that need a cast.
bool MixesPrecisions(const std::string& kernel) {
  if (kernel.starts_with("cupy_"))
    return (absl::StrContains(kernel, "_float32_") || absl::StrContains(kernel, "_complex64_")) &&
           (kernel.ends_with("_float64") || kernel.ends_with("_complex128"));
  return absl::StrContains(kernel, "BinaryFunctor") &&
         (absl::StrContains(kernel, "15gpu_kernel_implI") ||
          absl::StrContains(kernel, "LoadWithCast"));
}

// Whether the single operand is the data, and not a mask or a window. Either it is complex and
// comes first, or the kernel is too quick to have read a whole array of doubles. One that is too
// quick to have written the transform's input works on something else.
bool PromotesData(const LoopView& view, size_t kernel, const Observation& transform) {
  const std::string& name = view.KernelName(kernel);
  if (!MixesPrecisions(name) || view.ChoreAt(kernel) != Chore::kNone || transform.roofs == nullptr)
    return false;
  const auto bytes = static_cast<double>(UsedBytes(transform.problem, Side::kInput));
  const auto cached = static_cast<double>(transform.gpu->l2_bytes());
  const double most_bytes = view[kernel].gpu_us * 1e3 * transform.roofs->dram_gbs();
  if (most_bytes < bytes - cached) return false;
  return absl::StrContains(name, "__complex64_") ||
         (bytes >= 2 * cached && most_bytes > 1.25 * (bytes - cached / 2) &&
          most_bytes < 2 * bytes - cached / 2);
}

// For an inverse whose spectrum was single precision until a kernel mixed it with doubles: the
// calls since its forward transform, latest first, and then that transform.
CallList SinceSingleForward(const LoopView& view, size_t call) {
  const Problem& inverse = view[call].transform->problem;
  bool has_ended = false;
  const CallList calls =
      view.Before(call, [&](size_t i) { return !std::exchange(has_ended, !view.IsPass(i)); });
  const Observation* first = calls.empty() ? nullptr : view[calls.back()].transform;
  const bool is_widened =
      IsBackTransform(inverse) && first != nullptr && first->has_problem() &&
      !IsBackTransform(first->problem) && first->problem.precision == Precision::kF32 &&
      first->problem.shape == inverse.shape && std::ranges::any_of(calls, [&](size_t i) {
        return MixesPrecisions(view.KernelName(i)) && view.ChoreAt(i) == Chore::kNone;
      });
  return is_widened ? calls : CallList();
}

// The transform, and all that follows from its result.
void Narrow(const LoopView& view, size_t call, StepFinding& found) {
  const auto follows = [&](size_t i) {
    return view[i].step == view[call].step && found.fix[i].gpu == 1 &&
           (view.IsPass(i) || (IsDouble(view, i) && IsBackTransform(view[i].transform->problem)));
  };
  CallList wide = view.After(call, follows);
  wide.push_back(call);
  for (const size_t i : wide) {
    found.fix[i].gpu = std::min(found.fix[i].gpu, 0.5);
    if (view[i].transform == nullptr) continue;
    found.subjects.push_back(i);
    const MaybeFinding slow = kSlowPrecision.of_calls(*view[i].transform);
    if (slow)
      found.fix[i].gpu =
          std::clamp(1 - *slow->time_us / view.TransformAt(i)->totals.kernel_us, 0.01, 0.5);
  }
}

MaybeStepFinding WidenedPrecision(const LoopView& view) {
  StepFinding found{.fix = view.NoFix()};
  for (const size_t call : view.Transforms()) {
    if (!IsDouble(view, call) || found.fix[call].gpu < 1) continue;
    const CallList before = view.Before(call, [&](size_t i) { return view.IsPass(i); });
    const auto promotion =
        std::ranges::find_if(before, [&](size_t i) { return view.ChoreAt(i) == Chore::kNone; });
    if (const int64_t checks =
            ChecksProving(view.data().OfItsPlace(view[call]).inputs, pb::DataChecks::FACT_SINGLE)) {
      found.finding.evidence =
          absl::StrCat("Every value of its input fitted a 32-bit float exactly, at all ", checks,
                       " calls that were checked.");
      const bool has_cast = !before.empty() && view.ChoreAt(before[0]) == Chore::kCopy;
      if (has_cast) view.Remove(before[0], found.fix), found.culprits.push_back(before[0]);
      found.culprits.push_back(call);
    } else if (promotion != before.end() && !IsBackTransform(view[call].transform->problem) &&
               PromotesData(view, *promotion, *view[call].transform)) {
      found.finding.evidence =
          absl::StrCat("Just before it, ", view.NamesOf({*promotion}),
                       " widens one of its operands to a double type. That operand seems to be "
                       "single-precision data, to judge by the kernel. The data cannot confirm it, "
                       "so check the types on this line.");
      std::for_each(before.begin(), promotion + 1, [&](size_t i) { found.fix[i].gpu = 0.5; });
      found.culprits.push_back(*promotion);
    } else if (const CallList chain = SinceSingleForward(view, call); !chain.empty()) {
      found.finding.evidence =
          "A forward transform runs in single precision, but its spectrum is then combined with an "
          "array of doubles, and the inverse runs in double precision.";
      found.culprits.push_back(chain[0]);
      for (const size_t i : chain) found.fix[i].gpu = view.IsPass(i) ? 0.5 : found.fix[i].gpu;
      // In an iteration, the widened result comes back to the same line.
      for (const size_t i : view.Transforms()) {
        if (IsDouble(view, i) && found.fix[i].gpu == 1 && view.LineOf(i) != nullptr &&
            view.LineOf(i) == view.LineOf(chain.back()) &&
            view[i].transform->problem.shape == view[call].transform->problem.shape)
          Narrow(view, i, found);
      }
    } else {
      continue;
    }
    Narrow(view, call, found);
  }
  if (found.culprits.empty()) return std::nullopt;
  found.finding.grounds = pb::Change::GROUNDS_LIKELY;
  found.finding.remedy =
      "If seven digits are enough, " +
      InTermsOf{.pytorch =
                    "keep every tensor there in torch.float32 or torch.complex64. Tensors made "
                    "from NumPy arrays are double unless you convert them with .to().",
                .cupy =
                    "keep every array there in float32 or complex64. Arrays from NumPy, linspace "
                    "and arange are double unless you convert them with .astype().",
                .jax =
                    "keep every array there in float32 or complex64. With jax_enable_x64, "
                    "constants are double unless you convert them with .astype().",
                .cufft = "keep the data in floats, and plan CUFFT_C2C, CUFFT_R2C or CUFFT_C2R."}
          .For(view.framework());
  return found;
}

}  // namespace

const Rule kWidenedPrecision{.code = "widened_precision",
                             .title = "Single-precision data is transformed in double precision",
                             .of_step = WidenedPrecision,
                             .change = pb::Change::KIND_PRECISION};

}  // namespace fftprof
