// The best plan that a time limit allows, and wisdom that lasts from run to run.
#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "core/base/cache_file.h"
#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"
#include "workloads/host/cpu_plan.h"
#include "workloads/host/host_data.h"

namespace fftprof {

struct BestPlan {
  CpuPlan plan;
  pb::FftwPlan description;
  double plan_us;  // Without trials, and without searches that gave way to parts.
  bool from_wisdom;
};

using PlanMaker = absl::FunctionRef<absl::StatusOr<CpuPlan>(const PlanOptions&)>;

// These overwrite the buffers. A limit of 0 only estimates. The first makes one search, and the
// second measures parts of a problem that is too large for that.
absl::StatusOr<BestPlan> PlanWithin(PlanMaker make, PlanOptions options);
absl::StatusOr<BestPlan> PlanWithin(const Problem& problem, std::byte* input, std::byte* output,
                                    PlanOptions options);

// The plan for a race. Advice has no use for its copy, which the user's program would not make.
inline absl::StatusOr<BestPlan> PlanWithin(const Problem& problem, HostData& data, int threads,
                                           double limit_s) {
  return PlanWithin(problem, data.input(), data.output(),
                    {.threads = threads, .time_limit_s = limit_s, .may_copy = true});
}

// For a packed batch of long 1-D transforms, makes those searches of PlanWithin that need only one
// thread. FFTW then knows their outcome for the rest of the process, even if they ran out of time.
void SearchAhead(const Problem& problem, int threads, double limit_s);

// Loads what earlier runs learnt on this CPU.
class CachedWisdom {
 public:
  CachedWisdom(const pb::Cpu& cpu, Precision precision);

  void Save() const;
  bool was_damaged() const { return damaged_; }

 private:
  Precision precision_;
  CacheFile file_;
  size_t loaded_bytes_ = 0;
  bool damaged_ = false;
};

}  // namespace fftprof
