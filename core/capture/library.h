#pragma once

// The FFT libraries. Code asks for a library's device or ability, and never for its identity.

#include <algorithm>
#include <array>
#include <string>

#include "core/capture/capture.pb.h"

namespace fftprof {

enum class DeviceKind { kGpu, kCpu };

struct Library {
  const char* name;   // In flags, CSV and JSON, and in the name of its worker on a CPU.
  const char* title;  // In sentences.
  DeviceKind device;
  bool has_half_precision = false;
  bool searches_for_plans = false;  // It times candidates, and keeps what it learns as wisdom.
  bool has_known_kernels = false;   // The model of passes and kernel names describes it.
  bool needs_packed_data = false;
  // With the library's name. Empty when the capture does not say.
  std::string (*version)(const pb::Gpu&, const pb::Cpu&) = nullptr;

  bool on_gpu() const { return device == DeviceKind::kGpu; }
};

// In the order of pb::Backend. The first for each kind of device is the default there.
inline constexpr std::array<Library, pb::Backend_MAX> kLibraries = {{
    {.name = "cufft",
     .title = "cuFFT",
     .device = DeviceKind::kGpu,
     .has_half_precision = true,
     .has_known_kernels = true,
     .version =
         [](const pb::Gpu& gpu, const pb::Cpu&) {
           return gpu.has_cufft_version() ? "cuFFT " + gpu.cufft_version() : "";
         }},
    {.name = "fftw",
     .title = "FFTW",
     .device = DeviceKind::kCpu,
     .searches_for_plans = true,
     .version = [](const pb::Gpu&, const pb::Cpu& cpu) { return cpu.fftw_version(); }},
    {.name = "mkl",
     .title = "MKL",
     .device = DeviceKind::kCpu,
     .version = [](const pb::Gpu&, const pb::Cpu& cpu) { return cpu.mkl_version(); }},
    {.name = "vkfft",
     .title = "VkFFT",
     .device = DeviceKind::kGpu,
     .needs_packed_data = true,
     .version =
         [](const pb::Gpu& gpu, const pb::Cpu&) {
           return gpu.has_vkfft_version() ? "VkFFT " + gpu.vkfft_version() : "";
         }},
}};
static_assert(kLibraries.back().name != nullptr, "each backend needs a row");

// Stands for a program's own kernels, which it declared through fftprof's API.
inline constexpr Library kOwnKernels{"declared", "its own kernels", DeviceKind::kGpu};

inline const Library& LibraryOf(pb::Backend backend) { return kLibraries.at(backend - 1); }
inline bool RunsOnGpu(pb::Backend backend) { return LibraryOf(backend).on_gpu(); }

inline pb::Backend BackendOf(const Library& library) {
  return static_cast<pb::Backend>(&library - kLibraries.data() + 1);
}

// Whether the library guessed its plan, where it could have timed some.
inline bool IsEstimated(const pb::FftwPlan& plan) {
  return plan.has_effort() && plan.effort() == pb::FftwPlan::EFFORT_ESTIMATE;
}

inline pb::Backend DefaultBackend(DeviceKind device) {
  return BackendOf(*std::ranges::find(kLibraries, device, &Library::device));
}

// Whether it runs on the GPU and is not the default there.
inline bool IsRival(const Library& library) {
  return library.on_gpu() && &library != &LibraryOf(DefaultBackend(DeviceKind::kGpu));
}

}  // namespace fftprof
