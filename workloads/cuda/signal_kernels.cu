#include <algorithm>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "workloads/cuda/signal_kernels.h"

namespace fftprof {
namespace {

constexpr int kThreads = 256;

unsigned BlocksFor(int64_t items) {
  return static_cast<unsigned>(std::min<int64_t>((items + kThreads - 1) / kThreads, 4096));
}

__device__ int64_t FirstItem() { return static_cast<int64_t>(blockIdx.x) * kThreads + threadIdx.x; }
__device__ int64_t ItemStep() { return static_cast<int64_t>(gridDim.x) * kThreads; }

template <typename Real>
__global__ void FillNoise(Signal signal, Real* buffer) {
  for (int64_t i = FirstItem(); i < signal.scalars; i += ItemStep()) {
    buffer[i] = static_cast<Real>(Noise(signal, i));
  }
}

template <typename Real>
__global__ void MirrorRows(Signal signal, Real* buffer) {
  for (int64_t row = FirstItem(); row < RowCount(signal); row += ItemStep()) {
    MirrorRow(signal, row, buffer);
  }
}

__global__ void SumBin(Signal signal, Bin bin, Complex* terms) {
  Complex sum{0, 0};
  for (int64_t run = FirstItem(); run < RunCount(signal); run += ItemStep()) {
    Accumulate(PartialBin(signal, bin, run), sum);
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    Accumulate({__shfl_down_sync(~0U, sum.re, lanes), __shfl_down_sync(~0U, sum.im, lanes)}, sum);
  }
  if (threadIdx.x % 32 == 0) terms[FirstItem() / 32] = sum;
}

template <typename Real>
cudaError_t Fill(const Signal& signal, void* buffer) {
  FillNoise<<<BlocksFor(signal.scalars), kThreads>>>(signal, static_cast<Real*>(buffer));
  if (signal.half_spectrum) {
    MirrorRows<<<BlocksFor(RowCount(signal)), kThreads>>>(signal, static_cast<Real*>(buffer));
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t LaunchFill(const Signal& signal, cudaDataType scalar, void* buffer) {
  if (scalar == CUDA_R_16F) return Fill<__half>(signal, buffer);
  if (scalar == CUDA_R_16BF) return Fill<__nv_bfloat16>(signal, buffer);
  return scalar == CUDA_R_32F ? Fill<float>(signal, buffer) : Fill<double>(signal, buffer);
}

cudaError_t LaunchSumBin(const Signal& signal, const Bin& bin, Complex* terms) {
  SumBin<<<kTermsPerBin * 32 / kThreads, kThreads>>>(signal, bin, terms);
  return cudaGetLastError();
}

}  // namespace fftprof
