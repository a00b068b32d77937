// Every way to plan and to execute on one GPU, for the real cuFFT and for its stand-in.
#pragma once

#include <array>
#include <cstdlib>
#include <iostream>

#include <cufftXt.h>

namespace fftprof {

// Ends the program on any result but success.
inline void Check(int result, int line = __builtin_LINE()) {
  if (result == 0) return;
  std::cerr << "error " << result << " at line " << line << "\n";
  std::exit(99);
}

// The buffers hold 16 MB each. tests/trace/expected.h has what a trace must show.
inline void TransformInEveryWay(void* in, void* out) {
  using Long = long long;  // NOLINT(google-runtime-int)
  std::array<cufftHandle, 10> plans{};
  size_t work = 0;
  std::array<int, 2> shape = {24, 40};
  std::array<int, 2> padded = {1, 48};
  std::array<Long, 1> length = {512};
  Check(cufftPlan1d(&plans[0], 1000, CUFFT_C2C, 3));
  Check(cufftPlan2d(&plans[1], 64, 32, CUFFT_R2C));
  Check(cufftPlan3d(&plans[2], 16, 32, 64, CUFFT_C2R));
  Check(cufftPlanMany(&plans[3], 2, shape.data(), shape.data(), 5, 1, padded.data(), 1, 2000,
                      CUFFT_Z2Z, 5));
  for (size_t i = 4; i < plans.size(); ++i) Check(cufftCreate(&plans[i]));
  Check(cufftMakePlan1d(plans[4], 256, CUFFT_D2Z, 7, &work));
  Check(cufftMakePlan2d(plans[5], 48, 96, CUFFT_Z2D, &work));
  Check(cufftMakePlan3d(plans[6], 8, 8, 8, CUFFT_C2C, &work));
  Check(cufftMakePlanMany(plans[7], 2, shape.data(), nullptr, 9, 9, nullptr, 9, 9, CUFFT_R2C, 2,
                          &work));
  Check(cufftMakePlanMany64(plans[8], 1, length.data(), length.data(), 1, 512, length.data(), 1,
                            512, CUFFT_C2C, 6, &work));
  Check(cufftXtMakePlanMany(plans[9], 1, length.data(), nullptr, 1, 1, CUDA_C_16F, nullptr, 1, 1,
                            CUDA_C_16F, 4, &work, CUDA_C_16F));
  auto* single_in = static_cast<cufftComplex*>(in);
  auto* single_out = static_cast<cufftComplex*>(out);
  auto* double_in = static_cast<cufftDoubleComplex*>(in);
  auto* double_out = static_cast<cufftDoubleComplex*>(out);
  for (int round = 0; round < 3; ++round) {
    Check(cufftExecC2C(plans[0], single_in, single_out, CUFFT_FORWARD));
    Check(cufftExecC2C(plans[0], single_in, single_in, CUFFT_INVERSE));
    Check(cufftExecR2C(plans[1], static_cast<cufftReal*>(in), single_out));
    Check(cufftExecC2R(plans[2], single_in, static_cast<cufftReal*>(out)));
    Check(cufftExecZ2Z(plans[3], double_in, double_out, CUFFT_FORWARD));
    Check(cufftExecD2Z(plans[4], static_cast<cufftDoubleReal*>(in), double_out));
    Check(cufftExecZ2D(plans[5], double_in, static_cast<cufftDoubleReal*>(out)));
    Check(cufftExecC2C(plans[6], single_in, single_out, CUFFT_INVERSE));
    Check(cufftExecR2C(plans[7], static_cast<cufftReal*>(in), single_in));
    Check(cufftXtExec(plans[8], in, out, CUFFT_FORWARD));
    Check(cufftXtExec(plans[9], in, out, CUFFT_FORWARD));
  }
  for (const cufftHandle plan : plans) Check(cufftDestroy(plan));
}

}  // namespace fftprof
