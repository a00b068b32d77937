#include <algorithm>

#include "workloads/cuda/pass_kernels.h"

namespace fftprof {
namespace {

constexpr int kPassThreads = 256;
constexpr int kElementsOfAThread = 4;

__device__ int64_t ThreadInGrid() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <typename Pair>
__global__ void MakeFilter(Signal signal, int64_t bins, Pair* filter) {
  if (ThreadInGrid() >= bins) return;
  const Complex value = FilterAt(signal, ThreadInGrid());
  filter[ThreadInGrid()].x = value.re;
  filter[ThreadInGrid()].y = value.im;
}

// Indices of 64 bits make the remainder cost more than the memory does.
template <typename Pair, typename Index>
__global__ void MultiplyByFilter(const Pair* __restrict__ filter, Index bins, Index count,
                                 Pair* __restrict__ spectra) {
  const Index first = Index{blockIdx.x} * (kPassThreads * kElementsOfAThread) + threadIdx.x;
  Pair data[kElementsOfAThread];
#pragma unroll
  for (int k = 0; k < kElementsOfAThread; ++k) {
    if (first + k * kPassThreads < count) data[k] = spectra[first + k * kPassThreads];
  }
#pragma unroll
  for (int k = 0; k < kElementsOfAThread; ++k) {
    const Index i = first + k * kPassThreads;
    if (i >= count) return;
    const Pair gain = filter[i % bins];
    spectra[i] = {data[k].x * gain.x - data[k].y * gain.y, data[k].x * gain.y + data[k].y * gain.x};
  }
}

template <typename Pair>
void Multiply(const void* filter, uint64_t bins, uint64_t count, void* spectra,
              cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>((count - 1) / (kPassThreads * kElementsOfAThread) + 1);
  const auto* const gains = static_cast<const Pair*>(filter);
  auto* const data = static_cast<Pair*>(spectra);
  if (count < uint64_t{1} << 31) {
    MultiplyByFilter<Pair, uint32_t><<<blocks, kPassThreads, 0, stream>>>(gains, bins, count, data);
  } else {
    MultiplyByFilter<Pair, uint64_t><<<blocks, kPassThreads, 0, stream>>>(gains, bins, count, data);
  }
}

__device__ int64_t GlobalNanoseconds() {
  int64_t time_ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time_ns));
  return time_ns;
}

// All of its blocks are resident at once, so they begin together.
__global__ void StandInPass(int64_t count, int64_t room, int64_t least_ns,
                            const float4* __restrict__ from, float4* __restrict__ to) {
  const int64_t start_ns = GlobalNanoseconds();
  for (; count > 0; count -= room) {
    const int64_t end = min(count, room);
#pragma unroll 4
    for (int64_t i = ThreadInGrid(); i < end; i += int64_t{gridDim.x} * blockDim.x) to[i] = from[i];
  }
  while (ThreadInGrid() == 0 && GlobalNanoseconds() - start_ns < least_ns) {
  }
}

}  // namespace

cudaError_t LaunchFilter(const Signal& signal, bool is_double, int64_t bins, void* filter) {
  const auto blocks = static_cast<unsigned>((bins - 1) / kPassThreads + 1);
  if (is_double) {
    MakeFilter<<<blocks, kPassThreads>>>(signal, bins, static_cast<double2*>(filter));
  } else {
    MakeFilter<<<blocks, kPassThreads>>>(signal, bins, static_cast<float2*>(filter));
  }
  return cudaGetLastError();
}

cudaError_t LaunchProduct(bool is_double, const void* filter, int64_t bins, int64_t batch,
                          void* spectra, cudaStream_t stream) {
  if (is_double) {
    Multiply<double2>(filter, bins, bins * batch, spectra, stream);
  } else {
    Multiply<float2>(filter, bins, bins * batch, spectra, stream);
  }
  return cudaGetLastError();
}

cudaError_t LaunchStandIn(const StandIn& work, const void* from, void* to, cudaStream_t stream) {
  const auto count = static_cast<int64_t>(work.bytes / 2 / sizeof(float4));
  const auto blocks =
      static_cast<unsigned>(std::min<int64_t>(count / kPassThreads + 1, 4 * work.multiprocessors));
  StandInPass<<<blocks, kPassThreads, 0, stream>>>(count, work.room_bytes / sizeof(float4),
                                                   work.least_ns, static_cast<const float4*>(from),
                                                   static_cast<float4*>(to));
  return cudaGetLastError();
}

}  // namespace fftprof
