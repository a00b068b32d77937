// A program whose kernels move known bytes, for `trace` to count on a real GPU. Its first argument
// is `apart` or `overlapping`, and the second gives the megabytes that `Measured` reads and writes.
#include <cstdio>
#include <cstdlib>
#include <string>

#include <cuda_runtime.h>

namespace {

constexpr int kThreads = 256;
constexpr size_t kFillBytes = 400'000'000;
constexpr size_t kRingBytes = 1'600'000'000;

__device__ size_t Index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__global__ void Fill(float4* out) { out[Index()] = make_float4(1, 2, 3, Index()); }

__global__ void Measured(const float4* in, float4* out) { out[Index()] = in[Index()]; }

__global__ void Arithmetic(float* out, int rounds) {
  float a = threadIdx.x;
  float b = blockIdx.x;
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    a = a * 0.999F + b;
    b = b * 0.999F + 1;
  }
  if (a == b) *out = a;
}

unsigned BlocksFor(size_t bytes) { return bytes / sizeof(float4) / kThreads; }

float4* Allocate(size_t bytes) {
  float4* buffer = nullptr;
  cudaMalloc(&buffer, bytes);
  Fill<<<BlocksFor(bytes), kThreads>>>(buffer);
  return buffer;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const bool overlaps = std::string(argv[1]) == "overlapping";
  const size_t bytes = std::strtoull(argv[2], nullptr, 10) * 1'000'000 / 2;
  float4* filled = Allocate(kFillBytes);
  float4* in = Allocate(kRingBytes);
  float4* out = Allocate(kRingBytes);
  cudaStream_t stream = nullptr;
  if (overlaps) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  for (size_t step = 0; step < 2000; ++step) {
    // Each step copies other data, so that none comes from L2.
    const size_t offset = step % (kRingBytes / bytes) * (bytes / 4096 * 256);
    Fill<<<BlocksFor(kFillBytes), kThreads>>>(filled);
    Measured<<<BlocksFor(bytes), kThreads, 0, stream>>>(in + offset, out + offset);
    Arithmetic<<<2048, kThreads>>>(&filled->x, 3000);
    if (overlaps) cudaDeviceSynchronize();
  }
  const cudaError_t error = cudaDeviceSynchronize();
  if (error != cudaSuccess) std::fputs(cudaGetErrorString(error), stderr);
  return error == cudaSuccess ? 0 : 1;
}
