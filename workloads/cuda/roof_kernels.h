// Microbenchmark kernels. Each function enqueues one launch on the default stream.
#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

namespace fftprof {

cudaError_t LaunchEmpty();
cudaError_t LaunchSpin(int64_t cycles);

// One 16-byte element a thread. `bytes` is a multiple of 16 * threads_per_block.
cudaError_t LaunchCopy(const void* from, void* to, int64_t bytes, int threads_per_block);

// Copies the same bytes again and again, past L1.
cudaError_t LaunchCachedCopy(const void* from, void* to, int64_t bytes, int repeats, int blocks);

// Floating-point operations that one block does in one step of LaunchMultiplyAdd.
constexpr double kFlopsPerBlockStep = 2.0 * 256 * 8 * 32;

// `sink` is never written, but the compiler cannot know.
cudaError_t LaunchMultiplyAdd(bool fp64, int steps, int blocks, void* sink);

}  // namespace fftprof
