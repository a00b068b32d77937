#include "workloads/cuda/roof_kernels.h"

namespace fftprof {
namespace {

constexpr int kThreads = 256;
constexpr int kChains = 8;
constexpr int kUnroll = 32;
static_assert(kFlopsPerBlockStep == 2.0 * kThreads * kChains * kUnroll);

__global__ void Empty() {}

__global__ void Spin(int64_t cycles) {
  const int64_t start = clock64();
  while (clock64() - start < cycles) {
  }
}

__global__ void Copy(const float4* __restrict__ from, float4* __restrict__ to) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  to[i] = from[i];
}

__global__ void CachedCopy(const float4* from, float4* to, unsigned count, int repeats) {
  for (int repeat = 0; repeat < repeats; ++repeat) {
#pragma unroll 4
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += gridDim.x * blockDim.x) {
      __stcg(to + i, __ldcg(from + i));
    }
  }
}

template <typename Real>
__global__ void MultiplyAdd(Real factor, Real term, int steps, Real* sink) {
  Real chains[kChains];  // NOLINT(modernize-avoid-c-arrays): std::array is host-only.
  for (int i = 0; i < kChains; ++i) chains[i] = static_cast<Real>(threadIdx.x + i);
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int repeat = 0; repeat < kUnroll; ++repeat) {
      for (Real& chain : chains) chain = chain * factor + term;
    }
  }
  Real sum = 0;
  for (const Real chain : chains) sum += chain;
  if (sum < 0) *sink = sum;
}

}  // namespace

cudaError_t LaunchEmpty() {
  Empty<<<1, 1>>>();
  return cudaGetLastError();
}

cudaError_t LaunchSpin(int64_t cycles) {
  Spin<<<1, 1>>>(cycles);
  return cudaGetLastError();
}

cudaError_t LaunchCopy(const void* from, void* to, int64_t bytes, int threads_per_block) {
  const auto blocks = static_cast<unsigned>(bytes / sizeof(float4) / threads_per_block);
  Copy<<<blocks, threads_per_block>>>(static_cast<const float4*>(from), static_cast<float4*>(to));
  return cudaGetLastError();
}

cudaError_t LaunchCachedCopy(const void* from, void* to, int64_t bytes, int repeats, int blocks) {
  CachedCopy<<<blocks, kThreads>>>(static_cast<const float4*>(from), static_cast<float4*>(to),
                                   static_cast<unsigned>(bytes / sizeof(float4)), repeats);
  return cudaGetLastError();
}

cudaError_t LaunchMultiplyAdd(bool fp64, int steps, int blocks, void* sink) {
  if (fp64) {
    MultiplyAdd<<<blocks, kThreads>>>(0.999, 0.01, steps, static_cast<double*>(sink));
  } else {
    MultiplyAdd<<<blocks, kThreads>>>(0.999F, 0.01F, steps, static_cast<float*>(sink));
  }
  return cudaGetLastError();
}

}  // namespace fftprof
