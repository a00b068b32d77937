// What the GPU's worker and the module with VkFFT share. It is a module of its own because it links
// the driver and NVRTC, without which the worker must still start.
#pragma once

#include <array>
#include <cstdint>

#include <cuda_runtime_api.h>

namespace fftprof::vkfft {

inline constexpr const char* kModuleFile = "libfftprof-vkfft.so";

// Of contiguous data.
struct Request {
  int rank = 1;
  std::array<uint64_t, 3> size{1, 1, 1};  // The fastest axis comes first.
  uint64_t batch = 1;
  uint64_t complex_bytes = 0;  // Of the complex side, or of either one.
  uint64_t other_bytes = 0;
  bool is_double = false;
  bool is_real = false;
  bool inverse = false;
  bool in_place = false;
};

// Results are those of VkFFT, where 0 is success.
struct Module {
  int version;  // As 10226 for 1.2.26.
  int (*plan)(const Request& request, void** plan, uint64_t* work_bytes);
  int (*execute)(void* plan, void* input, void* output, cudaStream_t stream);
  void (*destroy)(void* plan);
  bool (*is_unsupported)(int result);
  bool (*lacks_memory)(int result);
};

extern "C" const Module* FftprofVkfft();

}  // namespace fftprof::vkfft
