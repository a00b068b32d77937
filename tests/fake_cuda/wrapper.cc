// A user's own preloaded wrapper of a cuFFT function.
#include <dlfcn.h>

#include <cstdio>

#include <cufft.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction) {
  auto* next = reinterpret_cast<decltype(&cufftExecC2C)>(dlsym(RTLD_NEXT, "cufftExecC2C"));
  const cufftResult result = next(plan, in, out, direction);
  std::puts("wrapped");
  return result;
}
