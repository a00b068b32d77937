// The counters that fftprof reads, under the names that a chip has for them. This is CUPTI's host
// side, which needs no GPU.
#pragma once

#include <cstdint>
#include <vector>

#include <cupti_profiler_host.h>

#include "profiler/counters/cupti_fault.h"

namespace fftprof {

// Faults are left in `calls`, which must outlive this.
class MetricSet {
 public:
  // Leaves out metrics that the chip lacks.
  // `availability` is the device's counter availability image, or empty for the whole chip.
  MetricSet(CuptiCalls& calls, const char* chip, const std::vector<uint8_t>& availability,
            CUpti_ProfilerType type = CUPTI_PROFILER_TYPE_RANGE_PROFILER);
  MetricSet(const MetricSet&) = delete;
  MetricSet& operator=(const MetricSet&) = delete;
  ~MetricSet();

  const std::vector<const char*>& names() const { return names_; }
  const std::vector<uint8_t>& config_image() const { return config_image_; }
  int Passes();
  // One range or sample of a decoded counter data image. Values that are not numbers are left out.
  std::optional<Counts> Evaluate(const std::vector<uint8_t>& counter_data, size_t index = 0);

 private:
  // Takes the first spelling that the chip knows.
  void Add(double Counts::*field, std::initializer_list<const char*> spellings);
  void MakeConfigImage();

  CuptiCalls& calls_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  std::vector<const char*> names_;
  std::vector<double Counts::*> fields_;
  std::vector<uint8_t> config_image_;
};

}  // namespace fftprof
