#include "profiler/cuda/metric_set.h"

#include <algorithm>
#include <cmath>

#include "core/status.h"
#include "profiler/cuda/cupti_status.h"

namespace fftprof {

void MetricSet::Deinitialize::operator()(CUpti_Profiler_Host_Object* host) const {
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_Deinitialize_Params);
  params.pHostObject = host;
  cuptiProfilerHostDeinitialize(&params);
}

bool MetricSet::ChipHas(const char* metric) const {
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_GetMetricProperties_Params);
  params.pHostObject = host_.get();
  params.pMetricName = metric;
  return cuptiProfilerHostGetMetricProperties(&params) == CUPTI_SUCCESS;
}

absl::StatusOr<MetricSet> MetricSet::ForChip(const std::string& chip,
                                             const std::vector<uint8_t>& availability) {
  FFTPROF_CUPTI_PARAMS(initialize, CUpti_Profiler_Host_Initialize_Params);
  initialize.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  initialize.pChipName = chip.c_str();
  initialize.pCounterAvailabilityImage = availability.empty() ? nullptr : availability.data();
  FFTPROF_CUPTI_CALL(cuptiProfilerHostInitialize, initialize);
  MetricSet set;
  set.host_.reset(initialize.pHostObject);

  // Takes the first spelling that the chip knows.
  const auto add = [&](Setter setter, std::initializer_list<const char*> spellings) {
    const auto* known = std::find_if(spellings.begin(), spellings.end(),
                                     [&](const char* name) { return set.ChipHas(name); });
    if (known == spellings.end()) return false;
    set.names_.push_back(*known);
    set.setters_.push_back(setter);
    return true;
  };
  using Counters = pb::Counters;
  if (!add(&Counters::set_dram_read_bytes, {"dram__bytes_read.sum", "dram__bytes_op_read.sum"}) ||
      !add(&Counters::set_dram_write_bytes,
           {"dram__bytes_write.sum", "dram__bytes_op_write.sum"})) {
    return absl::UnimplementedError(absl::StrCat(chip, " has no DRAM counters"));
  }
  // The composite sm__throughput would take eight passes. These parts of it, which are the ones
  // that FFT kernels saturate, share the pass of the DRAM counters.
  add(&Counters::set_l2_bytes, {"lts__t_bytes.sum"});
  add(&Counters::set_range_ns, {"gpu__time_duration.sum"});
  add(&Counters::set_issue_percent, {"sm__inst_executed.avg.pct_of_peak_sustained_elapsed"});
  add(&Counters::set_l1_percent,
      {"l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed"});
  add(&Counters::set_fp64_percent,
      {"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"});
  RETURN_IF_ERROR(set.MakeConfigImage());
  return set;
}

absl::Status MetricSet::MakeConfigImage() {
  // In one call: metrics added by separate calls get separate passes.
  FFTPROF_CUPTI_PARAMS(add, CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host_.get();
  add.ppMetricNames = names_.data();
  add.numMetrics = names_.size();
  FFTPROF_CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, add);

  FFTPROF_CUPTI_PARAMS(size, CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  FFTPROF_CUPTI_CALL(cuptiProfilerHostGetConfigImageSize, size);
  config_image_.resize(size.configImageSize);

  FFTPROF_CUPTI_PARAMS(image, CUpti_Profiler_Host_GetConfigImage_Params);
  image.pHostObject = host_.get();
  image.configImageSize = config_image_.size();
  image.pConfigImage = config_image_.data();
  FFTPROF_CUPTI_CALL(cuptiProfilerHostGetConfigImage, image);
  return absl::OkStatus();
}

absl::StatusOr<int> MetricSet::Passes() const {
  std::vector<uint8_t> image = config_image_;
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_GetNumOfPasses_Params);
  params.configImageSize = image.size();
  params.pConfigImage = image.data();
  FFTPROF_CUPTI_CALL(cuptiProfilerHostGetNumOfPasses, params);
  return static_cast<int>(params.numOfPasses);
}

absl::StatusOr<pb::Counters> MetricSet::Evaluate(const std::vector<uint8_t>& counter_data) const {
  std::vector<const char*> names = names_;
  std::vector<double> values(names.size());
  FFTPROF_CUPTI_PARAMS(params, CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  params.pHostObject = host_.get();
  params.pCounterDataImage = counter_data.data();
  params.counterDataImageSize = counter_data.size();
  params.ppMetricNames = names.data();
  params.numMetrics = names.size();
  params.pMetricValues = values.data();
  FFTPROF_CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, params);

  pb::Counters counters;
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i]) && values[i] >= 0) (counters.*setters_[i])(values[i]);
  }
  if (!counters.has_dram_read_bytes() || !counters.has_dram_write_bytes()) {
    return absl::UnimplementedError("the DRAM counters gave no value, as on a shared MIG instance");
  }
  return counters;
}

}  // namespace fftprof
