#include <cstdlib>
#include <string>

#include "core/base/files.h"
#include "profiler/cuda/gpu_profiler.h"
#include "profiler/cuda/nvtx.h"
#include "profiler/worker/worker_process.h"
#include "workloads/roofs/gpu_roofs.h"

int main(int argc, char** argv) {
  if (argc == 3 && argv[1] == std::string(fftprof::kLaunchLoopFlag)) {
    const absl::StatusOr<double> launch_us = fftprof::QueuedLaunchMicroseconds();
    return launch_us.ok() && fftprof::WriteAll(std::atoi(argv[2]), std::to_string(*launch_us)).ok()
               ? 0
               : 1;
  }
  fftprof::RouteNvtxToCupti();
  fftprof::GpuProfiler profiler;
  return fftprof::Serve(profiler);
}
