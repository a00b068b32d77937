// The worker's side of sampling the GPUs of a traced program. It makes no context on them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "profiler/counters/pm_sampler.h"
#include "profiler/gpu/nvml.h"
#include "profiler/worker/worker.pb.h"

namespace fftprof {

class SampledGpus {
 public:
  pb::Samples Sample(const pb::Sampling& sampling);

 private:
  struct Gpu {
    explicit Gpu(const std::string& uuid);

    std::unique_ptr<PmSampler> sampler;  // Null if this process does not see the GPU.
    Nvml nvml;
    // When last asked.
    bool on = false;
    bool shared = false;
  };

  void Sample(const std::string& uuid, bool on, pb::TracedGpu& answer);

  std::map<std::string, Gpu> gpus_;
};

}  // namespace fftprof
