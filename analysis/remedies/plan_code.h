// The C code that plans and runs a problem.
#pragma once

#include <string>

#include "core/capture/capture.pb.h"
#include "core/problem/problem.h"

namespace fftprof {

using CodeLines = std::vector<std::string>;

// These set a variable named `plan`. A convolution has another named `inverse`, and works on
// `spectrum`.
CodeLines VkfftPlanCode(const Problem& problem);
CodeLines CufftPlanCode(const Problem& problem);
CodeLines FftwPlanCode(const Problem& problem, const pb::FftwPlan& plan, const char* input,
                       const char* output);

// One line each. VkFFT and FFTW have their buffers in the plan.
std::string VkfftExecCode(const Problem& problem);
std::string FftwExecCode(const Problem& problem);
std::string CufftExecCode(const Problem& problem, const std::string& input,
                          const std::string& output);

// `fftwf_` or `fftw_`.
const char* FftwPrefix(const Problem& problem);

std::string FftwThreadsCode(const Problem& problem, int threads);

}  // namespace fftprof
