#include "analysis/remedies/recipe.h"

#include <absl/strings/str_cat.h>

#include "core/base/text.h"
#include "core/capture/library.h"
#include "core/problem/problem_edits.h"

namespace fftprof {

std::string FftCall::operator()(const std::string& input) const {
  if (problem.convolves) {
    FftCall forward = *this;
    FftCall inverse = *this;
    forward.problem = ForwardOf(problem);
    inverse.problem = InverseOf(problem);
    if (module == "cupy.fft") {
      inverse.module = "cupyx.scipy.fft";
      inverse.more += ", overwrite_x=True";
    }
    return inverse(forward(input) + " * h");
  }
  const size_t rank = problem.shape.size();
  const bool inverse = IsBackward(problem);
  std::string call =
      absl::StrCat(module, ".", inverse ? "i" : "", problem.type == TransformType::kC2C ? "" : "r",
                   std::array{"fft", "fft2", "fftn"}.at(rank - 1), "(", input);
  if (sized || problem.type == TransformType::kC2R) {
    const std::string lengths = absl::StrJoin(problem.shape, ", ");
    absl::StrAppend(&call, rank == 1 ? ", n=" + lengths : absl::StrCat(", s=(", lengths, ")"));
  }
  if (batch_last && rank == 1) {
    absl::StrAppend(&call, absl::string_view(axes_keyword) == "dim" ? ", dim=0" : ", axis=0");
  } else if (batch_last || rank == 3) {
    const char* last = rank == 2 ? "=(0, 1)" : "=(0, 1, 2)";
    absl::StrAppend(&call, ", ", axes_keyword, batch_last ? last : "=(-3, -2, -1)");
  }
  return absl::StrCat(call, more, ")");
}

Recipe::Recipe(const Attempt& attempt) : planned(attempt.problem) {
  const bool batch_last = Interleaves(planned, Side::kInput);
  torch = {{}, Framework::kPyTorch, "torch", {"torch.fft", "dim", planned, batch_last}};
  cupy = {{}, Framework::kCupy, "cupy", {"cupy.fft", "axes", planned, batch_last}};
  jax = {{}, Framework::kJax, "jax.numpy", {"jax.numpy.fft", "axes", planned, batch_last}};
  for (PythonSnippet* it : {&torch, &jax}) {
    if (!IsPacked(attempt.original))
      it->once.emplace_back(
          "# This library packs strided data by itself, so it may gain far less.");
  }
  const pb::Variant& candidate = attempt.record->candidate();
  if (candidate.has_batch_per_call()) {
    planned = FirstOf(planned, candidate.batch_per_call()).value_or(planned);
  } else if (!attempt.is_of_step() && planned.batch == attempt.original.batch &&
             planned.batch < attempt.asked_batch) {
    planned = WithBatch(planned, attempt.asked_batch).value_or(planned);
  }
  const char* output = planned.in_place ? "x" : "y";
  if (candidate.backend() == pb::BACKEND_VKFFT) {
    c.once = VkfftPlanCode(planned);
    execute = VkfftExecCode(planned);
    for (PythonSnippet& it : python) it.possible = false;
  } else if (RunsOnGpu(candidate.backend())) {
    c.once = CufftPlanCode(planned);
    execute = CufftExecCode(planned, "x", output);
  } else {
    const pb::FftwPlan& used = attempt.record->candidate_footprint().fftw_plan();
    if (used.threads() > 1) c.once = {FftwThreadsCode(planned, used.threads())};
    const bool is_complex = planned.type == TransformType::kC2C;
    Add(c.once, FftwPlanCode(planned, used, "x", is_complex ? output : "y"));
    if (planned.in_place && !is_complex) c.once.back() += "  // y points to x.";
    execute = FftwExecCode(planned);
  }
}

void Recipe::Note(const std::string& text) {
  for (PythonSnippet& it : python) it.once.push_back("# " + text);
}

}  // namespace fftprof
