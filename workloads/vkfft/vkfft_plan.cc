#include "workloads/vkfft/vkfft_plan.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "core/base/status.h"
#include "workloads/vkfft/module.h"

namespace fftprof {
namespace {

absl::StatusOr<const vkfft::Module*> LoadVkfft() {
  std::error_code error;
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / vkfft::kModuleFile;
  if (!std::filesystem::exists(path, error))
    return BadInput("this fftprof was built without VkFFT");
  void* module = dlopen(path.c_str(), RTLD_NOW);
  if (module == nullptr) return BadInput("VkFFT cannot be loaded: ", dlerror());
  return reinterpret_cast<decltype(&vkfft::FftprofVkfft)>(dlsym(module, "FftprofVkfft"))();
}

class VkfftPlan : public GpuPlan {
 public:
  explicit VkfftPlan(const vkfft::Module& module)
      : module_(module), plan_(nullptr, module.destroy) {}

  absl::Status Make(const Problem& problem) {
    const bool from_real = IsReal(problem, Side::kInput);
    vkfft::Request request{
        .rank = static_cast<int>(problem.shape.size()),
        .batch = static_cast<uint64_t>(problem.batch),
        .complex_bytes =
            static_cast<uint64_t>(BufferBytes(problem, from_real ? Side::kOutput : Side::kInput)),
        .other_bytes =
            static_cast<uint64_t>(BufferBytes(problem, from_real ? Side::kInput : Side::kOutput)),
        .is_double = problem.precision == Precision::kF64,
        .is_real = problem.type != TransformType::kC2C,
        .inverse = IsBackward(problem),
        .in_place = problem.in_place};
    std::ranges::reverse_copy(problem.shape, request.size.begin());
    void* plan = nullptr;
    RETURN_IF_ERROR(StatusOf(module_.plan(request, &plan, &work_bytes_), "initializeVkFFT"));
    plan_.reset(plan);
    return absl::OkStatus();
  }

  int64_t work_bytes() const override { return 0; }
  int64_t own_work_bytes() const override { return static_cast<int64_t>(work_bytes_); }
  absl::Status SetWorkArea(void* /*area*/) override { return absl::OkStatus(); }

  absl::Status SetStream(cudaStream_t stream) override {
    stream_ = stream;
    return absl::OkStatus();
  }

  absl::Status Execute(void* input, void* output) const override {
    return StatusOf(module_.execute(plan_.get(), input, output, stream_), "VkFFTAppend");
  }

 private:
  absl::Status StatusOf(int result, const char* call) const {
    if (result == 0) return absl::OkStatus();
    const std::string message = absl::StrCat(call, " failed with VkFFT's error ", result);
    if (module_.lacks_memory(result)) return absl::ResourceExhaustedError(message);
    return module_.is_unsupported(result) ? BadInput("VkFFT does not support this size: ", message)
                                          : Failed(message);
  }

  const vkfft::Module& module_;
  std::unique_ptr<void, void (*)(void*)> plan_;
  uint64_t work_bytes_ = 0;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

absl::StatusOr<std::string> VkfftVersion() {
  ASSIGN_OR_RETURN(const vkfft::Module* module, LoadVkfft());
  return absl::StrCat(module->version / 10000, ".", module->version / 100 % 100, ".",
                      module->version % 100);
}

absl::StatusOr<std::unique_ptr<GpuPlan>> MakeVkfftPlan(const Problem& problem) {
  ASSIGN_OR_RETURN(const vkfft::Module* module, LoadVkfft());
  auto plan = std::make_unique<VkfftPlan>(*module);
  RETURN_IF_ERROR(plan->Make(problem));
  return plan;
}

}  // namespace fftprof
