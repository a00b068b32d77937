#include "profiler/cuda/counter_reader.h"

#include <dlfcn.h>

#include <utility>
#include <vector>

#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "core/status.h"
#include "profiler/cuda/activity_tracer.h"
#include "profiler/cuda/cupti_status.h"
#include "profiler/cuda/metric_set.h"

namespace fftprof {
namespace {

// The driver is not linked, so that the worker starts, and explains itself, without one.
absl::StatusOr<CUcontext> CurrentContext() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto get_current = reinterpret_cast<CUresult (*)(CUcontext*)>(
      driver == nullptr ? nullptr : dlsym(driver, "cuCtxGetCurrent"));
  CUcontext context = nullptr;
  if (get_current == nullptr || get_current(&context) != CUDA_SUCCESS || context == nullptr) {
    return Failed("there is no current CUDA context");
  }
  return context;
}

absl::Status CheckSupported(int device) {
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_DeviceSupported_Params);
  params.cuDevice = device;
  params.api = CUPTI_PROFILER_RANGE_PROFILING;
  FFTPROF_CUPTI_CALL(cuptiProfilerDeviceSupported, params);
  if (params.isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED) return absl::OkStatus();
  for (const auto& [level, cause] : {std::pair{params.architecture, "its architecture"},
                                     {params.sli, "SLI"},
                                     {params.vGpu, "its vGPU settings"},
                                     {params.confidentialCompute, "confidential computing"},
                                     {params.cmp, "being a mining card"},
                                     {params.wsl, "this version of WSL"}}) {
    if (level == CUPTI_PROFILER_CONFIGURATION_UNSUPPORTED ||
        level == CUPTI_PROFILER_CONFIGURATION_DISABLED) {
      return absl::UnimplementedError(absl::StrCat("CUPTI rules this GPU out for ", cause));
    }
  }
  return absl::UnimplementedError("CUPTI rules this GPU out");
}

absl::StatusOr<MetricSet> MetricsOfDevice(int device, CUcontext context) {
  FFTPROF_CUPTI_PARAMS(chip, CUpti_Device_GetChipName_Params);
  chip.deviceIndex = device;
  FFTPROF_CUPTI_CALL(cuptiDeviceGetChipName, chip);

  // The first call gives the size, and the second the image.
  FFTPROF_CUPTI_PARAMS(query, CUpti_Profiler_GetCounterAvailability_Params);
  query.ctx = context;
  FFTPROF_CUPTI_CALL(cuptiProfilerGetCounterAvailability, query);
  std::vector<uint8_t> availability(query.counterAvailabilityImageSize);
  query.pCounterAvailabilityImage = availability.data();
  FFTPROF_CUPTI_CALL(cuptiProfilerGetCounterAvailability, query);
  return MetricSet::ForChip(chip.pChipName, availability);
}

// One user range with user replay: kernels run as they always do, with no serializing and no
// cache flush between them.
class RangeProfiler : public CounterReader {
 public:
  RangeProfiler(MetricSet metrics, CUpti_RangeProfiler_Object* profiler)
      : metrics_(std::move(metrics)), profiler_(profiler) {}

  ~RangeProfiler() override {
    FFTPROF_CUPTI_PARAMS(params, CUpti_RangeProfiler_Disable_Params);
    params.pRangeProfilerObject = profiler_;
    cuptiRangeProfilerDisable(&params);
  }

  absl::StatusOr<pb::Counters> Count(Step prepare, Step enqueue) override {
    constexpr int kMostPasses = 16;
    RETURN_IF_ERROR(Configure());
    bool done = false;
    for (int pass = 0; !done; ++pass) {
      if (pass == kMostPasses) return Failed("the range profiler asks for endless passes");
      ASSIGN_OR_RETURN(done, RunPass(prepare, enqueue));
    }
    FFTPROF_CUPTI_PARAMS(decode, CUpti_RangeProfiler_DecodeData_Params);
    decode.pRangeProfilerObject = profiler_;
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerDecodeData, decode);
    if (decode.numOfRangeDropped > 0) return Failed("the range profiler dropped the range");
    return metrics_.Evaluate(counter_data_);
  }

 private:
  static constexpr int kMostRanges = 2;

  absl::Status Configure() {
    if (counter_data_.empty()) {
      std::vector<const char*> names = metrics_.names();
      FFTPROF_CUPTI_PARAMS(size, CUpti_RangeProfiler_GetCounterDataSize_Params);
      size.pRangeProfilerObject = profiler_;
      size.pMetricNames = names.data();
      size.numMetrics = names.size();
      size.maxNumOfRanges = kMostRanges;
      size.maxNumRangeTreeNodes = kMostRanges;
      FFTPROF_CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, size);
      counter_data_.resize(size.counterDataSize);
    }
    FFTPROF_CUPTI_PARAMS(clear, CUpti_RangeProfiler_CounterDataImage_Initialize_Params);
    clear.pRangeProfilerObject = profiler_;
    clear.counterDataSize = counter_data_.size();
    clear.pCounterData = counter_data_.data();
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, clear);

    FFTPROF_CUPTI_PARAMS(config, CUpti_RangeProfiler_SetConfig_Params);
    config.pRangeProfilerObject = profiler_;
    config.configSize = metrics_.config_image().size();
    config.pConfig = metrics_.config_image().data();
    config.counterDataImageSize = counter_data_.size();
    config.pCounterDataImage = counter_data_.data();
    config.range = CUPTI_UserRange;
    config.replayMode = CUPTI_UserReplay;
    config.maxRangesPerPass = kMostRanges;
    config.numNestingLevels = 1;
    config.minNestingLevel = 1;
    config.targetNestingLevel = 1;
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerSetConfig, config);
    return absl::OkStatus();
  }

  absl::Status RunRange(Step enqueue) {
    FFTPROF_CUPTI_PARAMS(push, CUpti_RangeProfiler_PushRange_Params);
    push.pRangeProfilerObject = profiler_;
    push.pRangeName = "call";
    FFTPROF_CUPTI_PARAMS(pop, CUpti_RangeProfiler_PopRange_Params);
    pop.pRangeProfilerObject = profiler_;
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerPushRange, push);
    enqueue();
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerPopRange, pop);
    return absl::OkStatus();
  }

  // Returns whether it was the last pass.
  absl::StatusOr<bool> RunPass(Step prepare, Step enqueue) {
    FFTPROF_CUPTI_PARAMS(start, CUpti_RangeProfiler_Start_Params);
    start.pRangeProfilerObject = profiler_;
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerStart, start);
    prepare();
    const absl::Status counted = RunRange(enqueue);
    FFTPROF_CUPTI_PARAMS(stop, CUpti_RangeProfiler_Stop_Params);
    stop.pRangeProfilerObject = profiler_;
    FFTPROF_CUPTI_CALL(cuptiRangeProfilerStop, stop);
    RETURN_IF_ERROR(counted);
    return stop.isAllPassSubmitted != 0;
  }

  MetricSet metrics_;
  CUpti_RangeProfiler_Object* profiler_;
  std::vector<uint8_t> counter_data_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<CounterReader>> CounterReader::Create(int device) {
  RETURN_IF_ERROR(ClaimCupti());
  FFTPROF_CUPTI_PARAMS(initialize, CUpti_Profiler_Initialize_Params);
  FFTPROF_CUPTI_CALL(cuptiProfilerInitialize, initialize);
  RETURN_IF_ERROR(CheckSupported(device));
  FFTPROF_CUPTI_PARAMS(enable, CUpti_RangeProfiler_Enable_Params);
  ASSIGN_OR_RETURN(enable.ctx, CurrentContext());
  ASSIGN_OR_RETURN(MetricSet metrics, MetricsOfDevice(device, enable.ctx));
  FFTPROF_CUPTI_CALL(cuptiRangeProfilerEnable, enable);
  return std::make_unique<RangeProfiler>(std::move(metrics), enable.pRangeProfilerObject);
}

}  // namespace fftprof
