// The counters that fftprof reads, under the names that a chip has for them. This is CUPTI's host
// side, which needs no GPU.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <cupti_profiler_host.h>

#include "core/capture.pb.h"

// Declares one of CUPTI's parameter structs, zeroed and with its size set.
#define FFTPROF_CUPTI_PARAMS(name, Type) \
  Type name{};                           \
  (name).structSize = Type##_STRUCT_SIZE

#define FFTPROF_CUPTI_CALL(function, params) \
  RETURN_IF_ERROR(CuptiStatus(function(&(params)), #function))

namespace fftprof {

class MetricSet {
 public:
  // Leaves out metrics that the chip lacks; a chip without DRAM counters is Unimplemented.
  // `availability` is the device's counter availability image, or empty for the whole chip.
  static absl::StatusOr<MetricSet> ForChip(const std::string& chip,
                                           const std::vector<uint8_t>& availability);

  const std::vector<const char*>& names() const { return names_; }
  const std::vector<uint8_t>& config_image() const { return config_image_; }
  absl::StatusOr<int> Passes() const;

  // The first range of a decoded counter data image. Values that are not numbers stay absent.
  absl::StatusOr<pb::Counters> Evaluate(const std::vector<uint8_t>& counter_data) const;

 private:
  struct Deinitialize {
    void operator()(CUpti_Profiler_Host_Object* host) const;
  };
  using Setter = void (pb::Counters::*)(double);

  MetricSet() = default;
  bool ChipHas(const char* metric) const;
  absl::Status MakeConfigImage();

  std::unique_ptr<CUpti_Profiler_Host_Object, Deinitialize> host_;
  std::vector<const char*> names_;
  std::vector<Setter> setters_;
  std::vector<uint8_t> config_image_;
};

}  // namespace fftprof
