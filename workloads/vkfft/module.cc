#include "workloads/vkfft/module.h"

#include <vkFFT.h>

#include <memory>

namespace fftprof::vkfft {
namespace {

// VkFFT keeps pointers to all of these, and reads through them at each launch.
struct Plan {
  Request request;
  VkFFTApplication application{};
  CUdevice device = 0;
  cudaStream_t stream = nullptr;
  void* buffer = nullptr;
  void* other = nullptr;  // The input of a complex transform, or the real side.
};

int MakePlan(const Request& request, void** made, uint64_t* work_bytes) {
  auto plan = std::make_unique<Plan>(Plan{request});
  cuCtxGetDevice(&plan->device);
  VkFFTConfiguration it{};
  it.FFTdim = request.rank;
  for (int axis = 0; axis < request.rank; ++axis) it.size[axis] = request.size.at(axis);
  it.numberBatches = request.batch;
  it.doublePrecision = request.is_double;
  it.performR2C = request.is_real;
  it.makeForwardPlanOnly = !request.inverse;
  it.makeInversePlanOnly = request.inverse;
  it.device = &plan->device;
  it.stream = &plan->stream;
  it.num_streams = 1;
  it.buffer = &plan->buffer;
  it.bufferSize = &plan->request.complex_bytes;
  if (!request.in_place) {
    it.isInputFormatted = 1;
    it.inverseReturnToInputBuffer = request.is_real;
    it.inputBuffer = &plan->other;
    it.inputBufferSize = &plan->request.other_bytes;
    uint64_t stride = 1;
    for (int axis = 0; axis < 3; ++axis)
      it.inputBufferStride[axis] = stride *= request.size.at(axis);
  }
  if (const VkFFTResult result = initializeVkFFT(&plan->application, it); result != VKFFT_SUCCESS)
    return result;
  const VkFFTConfiguration& used = plan->application.configuration;
  *work_bytes = used.allocateTempBuffer != 0 ? used.tempBufferSize[0] : 0;
  *made = plan.release();
  return VKFFT_SUCCESS;
}

int Execute(void* made, void* input, void* output, cudaStream_t stream) {
  Plan& plan = *static_cast<Plan*>(made);
  const bool returns_to_real = plan.request.is_real && plan.request.inverse;
  plan.buffer = returns_to_real ? input : output;
  plan.other = returns_to_real ? output : input;
  plan.stream = stream;
  VkFFTLaunchParams parameters{};
  return VkFFTAppend(&plan.application, plan.request.inverse ? 1 : -1, &parameters);
}

void Destroy(void* made) {
  const std::unique_ptr<Plan> plan(static_cast<Plan*>(made));
  deleteVkFFT(&plan->application);
}

}  // namespace

const Module* FftprofVkfft() {
  static const Module module = {
      VkFFTGetVersion(),
      MakePlan,
      Execute,
      Destroy,
      [](int result) {
        return result >= VKFFT_ERROR_UNSUPPORTED_RADIX && result < VKFFT_ERROR_FAILED_TO_ALLOCATE;
      },
      [](int result) { return result == VKFFT_ERROR_FAILED_TO_ALLOCATE; }};
  return &module;
}

}  // namespace fftprof::vkfft
