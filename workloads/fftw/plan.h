// FFTW plans and wisdom, for either precision.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "core/problem.h"

namespace fftprof {

enum class Planning {
  kEstimate,    // Instant, and leaves the buffers alone.
  kMeasure,     // Overwrites the buffers. Past its time limit it gives the estimated plan.
  kFromWisdom,  // A measured plan that is already known, or NotFound.
};

struct FftwOptions {
  int threads = 1;
  Planning planning = Planning::kEstimate;
  double time_limit_s = 0;
};

// FFTW's planner is not thread-safe: make and destroy plans on one thread.
class FftwPlan {
 public:
  // The buffers must outlive the plan. The precision is f32 or f64.
  static absl::StatusOr<FftwPlan> Create(const Problem& problem, std::byte* input,
                                         std::byte* output, const FftwOptions& options);

  void Execute() const { execute_(plan_.get()); }

 private:
  using Action = void (*)(void*);
  FftwPlan(void* plan, Action execute, Action destroy) : plan_(plan, destroy), execute_(execute) {}

  template <typename Api>
  static absl::StatusOr<FftwPlan> CreateWith(const Problem& problem, std::byte* input,
                                             std::byte* output, const FftwOptions& options);

  std::unique_ptr<void, Action> plan_;
  Action execute_;
};

std::string FftwVersion();
std::string ExportWisdom(Precision precision);

// Damaged wisdom is ignored.
void ImportWisdom(Precision precision, const std::string& wisdom);

}  // namespace fftprof
