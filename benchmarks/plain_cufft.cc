// Plans each problem named on the command line and runs it once, with no other kernel and no
// instrumentation. Other profilers are timed on this program.
#include <iostream>
#include <utility>

#include "core/base/status.h"
#include "core/problem/spelling.h"
#include "workloads/gpu/gpu_workload.h"

namespace fftprof {
namespace {

absl::Status RunOnce(const char* spelling) {
  ASSIGN_OR_RETURN(const Problem problem, ParseProblem(spelling));
  ASSIGN_OR_RETURN(auto plan, MakeGpuPlan(pb::BACKEND_CUFFT, problem));
  ASSIGN_OR_RETURN(const GpuWorkload workload, GpuWorkload::Allocate(problem, std::move(plan)));
  RETURN_IF_ERROR(workload.Enqueue());
  return WaitForDevice();
}

}  // namespace
}  // namespace fftprof

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (const absl::Status status = fftprof::RunOnce(argv[i]); !status.ok()) {
      std::cerr << argv[i] << ": " << status.message() << "\n";
      return 1;
    }
  }
  return 0;
}
