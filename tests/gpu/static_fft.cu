// A filter for linking with libcufft_static.a, whose calls no hook can see. It transforms 16,384
// rows of 4,096 points, which takes one pass over 537 MB.
#include <cuda_runtime.h>
#include <cufft.h>

namespace {

constexpr int kLength = 4096;
constexpr int kRows = 16'384;

__global__ void Scale(cufftComplex* data) {
  cufftComplex& value = data[size_t{blockIdx.x} * blockDim.x + threadIdx.x];
  value = {value.x / kLength, value.y / kLength};
}

}  // namespace

int main() {
  constexpr size_t kBytes = sizeof(cufftComplex) * kLength * kRows;
  cufftComplex* data = nullptr;
  cudaMalloc(&data, kBytes);
  cudaMemset(data, 0x3c, kBytes);
  cufftHandle plan = 0;
  if (cufftPlan1d(&plan, kLength, CUFFT_C2C, kRows) != CUFFT_SUCCESS) return 1;
  for (int step = 0; step < 2000; ++step) {
    cufftExecC2C(plan, data, data, CUFFT_FORWARD);
    Scale<<<kRows*(kLength / 256), 256>>>(data);
    cufftExecC2C(plan, data, data, CUFFT_INVERSE);
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
