#include "profiler/cuda/sampled_gpus.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <cuda_runtime_api.h>
#include <cupti_activity.h>

#include "core/capture/names.h"
#include "profiler/gpu/bursts.h"
#include "profiler/gpu/cupti_outcome.h"
#include "profiler/worker/launcher.h"

namespace fftprof {
namespace {

int DeviceCount() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

cudaDeviceProp PropertiesOf(int device) {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, device);
  return properties;
}

std::string UuidOf(const cudaDeviceProp& it) {
  return UuidText({it.uuid.bytes, sizeof it.uuid.bytes});
}

// What to add to a time of CUPTI's. A reading that was interrupted gives too much.
int64_t ClockOffsetNs() {
  int64_t offset_ns = INT64_MAX;
  for (int attempt = 0; attempt < 5; ++attempt) {
    uint64_t theirs_ns = 0;
    cuptiGetTimestamp(&theirs_ns);
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    offset_ns = std::min(offset_ns, now.count() - static_cast<int64_t>(theirs_ns));
  }
  return offset_ns;
}

}  // namespace

SampledGpus::Gpu::Gpu(const std::string& uuid) : nvml(uuid) {
  for (int device = 0; device < DeviceCount() && sampler == nullptr; ++device) {
    if (const cudaDeviceProp it = PropertiesOf(device); UuidOf(it) == uuid)
      sampler = PmSampler::Create(device, std::pair(it.major, it.minor) > std::pair(8, 0));
  }
}

void SampledGpus::Sample(const std::string& uuid, bool on, pb::TracedGpu& answer) {
  Gpu& gpu = gpus_.try_emplace(uuid, uuid).first->second;
  if (gpu.sampler == nullptr) {
    pb::Unavailable& why = *answer.mutable_counters_unavailable();
    why.set_cause("the program uses a GPU that fftprof itself does not see");
    why.set_remedy("Set CUDA_VISIBLE_DEVICES before fftprof, and not within the command.");
    return;
  }
  gpu.sampler->Run(on);
  const bool was_shared =
      std::exchange(gpu.shared, gpu.nvml.ReadConditions().other_processes() > 0);
  if (std::exchange(gpu.on, on)) {
    for (pb::Burst& burst : BurstsOf(gpu.sampler->Drain(), ClockOffsetNs())) {
      if (was_shared || gpu.shared) burst.set_shared(true);
      *answer.add_bursts() = std::move(burst);
    }
  }
  if (const std::optional<CuptiFault> fault = gpu.sampler->fault())
    *answer.mutable_counters_unavailable() = ExplainCupti(*fault);
  if (gpu.sampler->has_overflowed()) gpus_.erase(uuid);
}

pb::Samples SampledGpus::Sample(const pb::Sampling& sampling) {
  pb::Samples samples;
  if (const int count = DeviceCount(); count > 0 && sampling.guess()) {
    const std::string uuid = UuidOf(PropertiesOf(ChooseDevice(kLocalDevice, count)));
    // Another rank's guess may hold it for now.
    if (gpus_.try_emplace(uuid, uuid).first->second.sampler->fault()) gpus_.erase(uuid);
    return samples;
  }
  if (gpus_.empty() && DeviceCount() > 0) PmSampler::Prepare();
  std::erase_if(gpus_,
                [&](auto& it) { return std::ranges::count(sampling.uuids(), it.first) == 0; });
  for (const std::string& uuid : sampling.uuids()) Sample(uuid, sampling.on(), *samples.add_gpus());
  return samples;
}

}  // namespace fftprof
