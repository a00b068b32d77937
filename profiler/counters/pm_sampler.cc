#include "profiler/counters/pm_sampler.h"

#include <utility>

#include <cupti_pmsampling.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "profiler/counters/metric_set.h"

namespace fftprof {
namespace {

// Decoding a sample takes up to 70 us, and clearing its place in the image another 20.
constexpr uint64_t kIntervalNs = 200'000;
constexpr uint32_t kSamplesOfAnImage = 2048;
// For about a second of samples.
constexpr size_t kHardwareBufferBytes = size_t{64} << 20;

class CuptiSampler : public PmSampler {
 public:
  CuptiSampler(int device, bool has_timer) : calls_(RTLD_DEFAULT) {
    if (!calls_.Require("cuptiPmSamplingEnable")) return;
    FFTPROF_CUPTI_PARAMS(initialize, CUpti_Profiler_Initialize_Params);
    FFTPROF_CUPTI_CALL(calls_, cuptiProfilerInitialize, initialize);
    ChooseMetrics(device);
    FFTPROF_CUPTI_PARAMS(enable, CUpti_PmSampling_Enable_Params);
    enable.deviceIndex = device;
    if (!FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingEnable, enable)) return;
    sampler_ = enable.pPmSamplingObject;
    Configure(has_timer);
  }

  ~CuptiSampler() override {
    FFTPROF_CUPTI_PARAMS(params, CUpti_PmSampling_Disable_Params);
    params.pPmSamplingObject = sampler_;
    if (sampler_ != nullptr) FFTPROF_CUPTI_CALL(calls_.Aside(), cuptiPmSamplingDisable, params);
  }

  void Run(bool on) override {
    if (std::exchange(running_, on) == on) return;
    if (on) {
      FFTPROF_CUPTI_PARAMS(start, CUpti_PmSampling_Start_Params);
      start.pPmSamplingObject = sampler_;
      FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingStart, start);
    } else {
      FFTPROF_CUPTI_PARAMS(stop, CUpti_PmSampling_Stop_Params);
      stop.pPmSamplingObject = sampler_;
      FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingStop, stop);
    }
  }

  std::vector<PmSample> Drain() override {
    std::vector<PmSample> samples;
    Decode(samples);
    return samples;
  }

  bool has_overflowed() const override { return overflowed_; }
  std::optional<CuptiFault> fault() const override { return calls_.fault(); }

 private:
  void ChooseMetrics(int device) {
    FFTPROF_CUPTI_PARAMS(chip, CUpti_Device_GetChipName_Params);
    chip.deviceIndex = device;
    FFTPROF_CUPTI_CALL(calls_, cuptiDeviceGetChipName, chip);
    // The first call gives the size, and the second the image.
    FFTPROF_CUPTI_PARAMS_UP_TO(query, CUpti_PmSampling_GetCounterAvailability_Params,
                               pCounterAvailabilityImage);
    query.deviceIndex = device;
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingGetCounterAvailability, query);
    std::vector<uint8_t> availability(query.counterAvailabilityImageSize);
    query.pCounterAvailabilityImage = availability.data();
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingGetCounterAvailability, query);
    metrics_.emplace(calls_, chip.pChipName, availability, CUPTI_PROFILER_TYPE_PM_SAMPLING);
  }

  void Configure(bool has_timer) {
    FFTPROF_CUPTI_PARAMS_UP_TO(config, CUpti_PmSampling_SetConfig_Params, triggerMode);
    config.pPmSamplingObject = sampler_;
    config.configSize = metrics_->config_image().size();
    config.pConfig = metrics_->config_image().data();
    config.hardwareBufferSize = kHardwareBufferBytes;
    // A cycle of the system clock takes about a nanosecond, and each sample has its own times.
    config.samplingInterval = kIntervalNs;
    config.triggerMode = has_timer ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL
                                   : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL;
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingSetConfig, config);

    std::vector<const char*> names = metrics_->names();
    FFTPROF_CUPTI_PARAMS(size, CUpti_PmSampling_GetCounterDataSize_Params);
    size.pPmSamplingObject = sampler_;
    size.pMetricNames = names.data();
    size.numMetrics = names.size();
    size.maxSamples = kSamplesOfAnImage;
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingGetCounterDataSize, size);
    counter_data_.resize(size.counterDataSize);
  }

  void Decode(std::vector<PmSample>& samples) {
    FFTPROF_CUPTI_PARAMS(clear, CUpti_PmSampling_CounterDataImage_Initialize_Params);
    clear.pPmSamplingObject = sampler_;
    clear.counterDataSize = counter_data_.size();
    clear.pCounterData = counter_data_.data();
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingCounterDataImageInitialize, clear);

    FFTPROF_CUPTI_PARAMS(decode, CUpti_PmSampling_DecodeData_Params);
    decode.pPmSamplingObject = sampler_;
    decode.pCounterDataImage = counter_data_.data();
    decode.counterDataImageSize = counter_data_.size();
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingDecodeData, decode);
    overflowed_ |=
        decode.overflow != 0 ||
        decode.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;

    FFTPROF_CUPTI_PARAMS(info, CUpti_PmSampling_GetCounterDataInfo_Params);
    info.pCounterDataImage = counter_data_.data();
    info.counterDataImageSize = counter_data_.size();
    FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingGetCounterDataInfo, info);
    for (size_t index = 0; index < info.numCompletedSamples; ++index) {
      FFTPROF_CUPTI_PARAMS(times, CUpti_PmSampling_CounterData_GetSampleInfo_Params);
      times.pPmSamplingObject = sampler_;
      times.pCounterDataImage = counter_data_.data();
      times.counterDataImageSize = counter_data_.size();
      times.sampleIndex = index;
      FFTPROF_CUPTI_CALL(calls_, cuptiPmSamplingCounterDataGetSampleInfo, times);
      const std::optional<Counts> counts = metrics_->Evaluate(counter_data_, index);
      if (!counts) return;
      samples.push_back({static_cast<int64_t>(times.startTimestamp),
                         static_cast<int64_t>(times.endTimestamp), *counts});
    }
  }

  CuptiCalls calls_;
  std::optional<MetricSet> metrics_;
  CUpti_PmSampling_Object* sampler_ = nullptr;
  std::vector<uint8_t> counter_data_;
  bool running_ = false;
  bool overflowed_ = false;
};

}  // namespace

void PmSampler::Prepare() {
  FFTPROF_CUPTI_PARAMS(initialize, CUpti_Profiler_Initialize_Params);
  FFTPROF_CUPTI_CALL(CuptiCalls(RTLD_DEFAULT), cuptiProfilerInitialize, initialize);
}

std::unique_ptr<PmSampler> PmSampler::Create(int device, bool has_timer) {
  return std::make_unique<CuptiSampler>(device, has_timer);
}

}  // namespace fftprof
