// A cuFFT plan with its device buffers, its input and its check.
#pragma once

#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "core/problem.h"
#include "workloads/cuda/cufft_plan.h"
#include "workloads/cuda/runtime.h"
#include "workloads/signal.h"

namespace fftprof {

class CufftWorkload {
 public:
  static absl::StatusOr<CufftWorkload> Allocate(const Problem& problem, CufftPlan plan);

  // Writes the input, poisons the output, and waits.
  absl::Status Reset();

  // Rewrites the input if a call destroys it, and waits.
  absl::Status RestoreInput();

  absl::Status Enqueue() const { return plan_.Execute(input(), output()); }

  // The values of ChooseBins(problem), computed on the device on first use.
  absl::StatusOr<std::vector<Complex>> ExpectedBins();

  // The error of the output on the device; see CheckOutput.
  absl::StatusOr<double> Check();

  const Problem& problem() const { return problem_; }
  int64_t work_bytes() const { return plan_.work_bytes(); }
  std::byte* input() const { return input_.data(); }
  std::byte* output() const { return problem_.in_place ? input() : output_.data(); }

 private:
  CufftWorkload(Problem problem, CufftPlan plan)
      : problem_(std::move(problem)), plan_(std::move(plan)) {}
  absl::Status Fill();

  Problem problem_;
  CufftPlan plan_;
  DeviceBuffer input_;
  DeviceBuffer output_;
  DeviceBuffer work_;
  std::vector<Complex> expected_;
};

}  // namespace fftprof
