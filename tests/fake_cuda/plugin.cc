// Like a Python extension: loaded privately, and linked to a cuFFT of its own.
#include <cufft.h>

#include "tests/fake_cuda/gpu.h"

extern "C" int Transform() {
  cufftHandle plan = 0;
  cufftPlan2d(&plan, 11, 11, CUFFT_C2C);
  return cufftExecC2C(plan, fake::Buffer(1), fake::Buffer(2), CUFFT_FORWARD);
}
