#include "profiler/counters/metric_set.h"

#include <cmath>

namespace fftprof {

MetricSet::MetricSet(CuptiCalls& calls, const char* chip, const std::vector<uint8_t>& availability,
                     CUpti_ProfilerType type)
    : calls_(calls) {
  FFTPROF_CUPTI_PARAMS(initialize, CUpti_Profiler_Host_Initialize_Params);
  initialize.profilerType = type;
  initialize.pChipName = chip;
  initialize.pCounterAvailabilityImage = availability.empty() ? nullptr : availability.data();
  if (!FFTPROF_CUPTI_CALL(calls_, cuptiProfilerHostInitialize, initialize)) return;
  host_ = initialize.pHostObject;

  // Tegra chips have neither.
  Add(&Counts::dram_read_bytes, {"dram__bytes_read.sum", "dram__bytes_op_read.sum"});
  Add(&Counts::dram_write_bytes, {"dram__bytes_write.sum", "dram__bytes_op_write.sum"});
  // The composite sm__throughput would take eight passes. These parts of it, which are the ones
  // that FFT kernels saturate, share the pass of the DRAM counters.
  Add(&Counts::l1_percent, {"l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed"});
  if (type == CUPTI_PROFILER_TYPE_PM_SAMPLING) {
    // Sampling has only one pass, into which only these forms fit.
    Add(&Counts::issue_percent, {"sm__inst_executed_realtime.avg.pct_of_peak_sustained_elapsed"});
    Add(&Counts::fp64_percent, {"TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime.avg.pct_of_"
                                "peak_sustained_elapsed"});
    Add(&Counts::tensor_percent,
        {"sm__pipe_tensor_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed"});
  } else {
    Add(&Counts::l2_bytes, {"lts__t_bytes.sum"});
    Add(&Counts::range_ns, {"gpu__time_duration.sum"});
    Add(&Counts::issue_percent, {"sm__inst_executed.avg.pct_of_peak_sustained_elapsed"});
    Add(&Counts::fp64_percent, {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"});
  }
  MakeConfigImage();
}

MetricSet::~MetricSet() {
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_Deinitialize_Params);
  params.pHostObject = host_;
  if (host_ != nullptr) FFTPROF_CUPTI_CALL(calls_.Aside(), cuptiProfilerHostDeinitialize, params);
}

void MetricSet::Add(double Counts::*field, std::initializer_list<const char*> spellings) {
  for (const char* spelling : spellings) {
    FFTPROF_CUPTI_PARAMS_UP_TO(params, CUpti_Profiler_Host_GetMetricProperties_Params, metricType);
    params.pHostObject = host_;
    params.pMetricName = spelling;
    if (!FFTPROF_CUPTI_CALL(calls_.Aside(), cuptiProfilerHostGetMetricProperties, params)) continue;
    names_.push_back(spelling);
    fields_.push_back(field);
    return;
  }
}

void MetricSet::MakeConfigImage() {
  // In one call: metrics added by separate calls get separate passes.
  FFTPROF_CUPTI_PARAMS(add, CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host_;
  add.ppMetricNames = names_.data();
  add.numMetrics = names_.size();
  FFTPROF_CUPTI_CALL(calls_, cuptiProfilerHostConfigAddMetrics, add);

  FFTPROF_CUPTI_PARAMS(size, CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_;
  if (!FFTPROF_CUPTI_CALL(calls_, cuptiProfilerHostGetConfigImageSize, size)) return;
  config_image_.resize(size.configImageSize);

  FFTPROF_CUPTI_PARAMS(image, CUpti_Profiler_Host_GetConfigImage_Params);
  image.pHostObject = host_;
  image.configImageSize = config_image_.size();
  image.pConfigImage = config_image_.data();
  FFTPROF_CUPTI_CALL(calls_, cuptiProfilerHostGetConfigImage, image);
}

int MetricSet::Passes() {
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_GetNumOfPasses_Params);
  params.configImageSize = config_image_.size();
  params.pConfigImage = config_image_.data();
  FFTPROF_CUPTI_CALL(calls_, cuptiProfilerHostGetNumOfPasses, params);
  return static_cast<int>(params.numOfPasses);
}

std::optional<Counts> MetricSet::Evaluate(const std::vector<uint8_t>& counter_data, size_t index) {
  std::vector<double> values(names_.size());
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  params.pHostObject = host_;
  params.pCounterDataImage = counter_data.data();
  params.counterDataImageSize = counter_data.size();
  params.rangeIndex = index;
  params.ppMetricNames = names_.data();
  params.numMetrics = names_.size();
  params.pMetricValues = values.data();
  if (!FFTPROF_CUPTI_CALL(calls_, cuptiProfilerHostEvaluateToGpuValues, params))
    return std::nullopt;

  Counts counts;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) counts.*fields_[i] = values[i];
  }
  if (!counts.has_dram()) counts.dram_read_bytes = counts.dram_write_bytes = -1;
  if (counts.has_any()) return counts;
  calls_.Fail(
      {CuptiFault::kUnsupported, "the counters gave no value, as on a shared MIG instance"});
  return std::nullopt;
}

}  // namespace fftprof
