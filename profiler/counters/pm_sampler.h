// Samples of a whole GPU's counters at short intervals, through CUPTI's PM sampling. It needs no
// context, and leaves the programs that use the GPU as they are.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "profiler/counters/counts.h"

namespace fftprof {

// Times are on CUPTI's clock.
struct PmSample {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  Counts counts;
};

// It holds the GPU's counters for as long as it lives. After a fault every step does nothing.
class PmSampler {
 public:
  // Does the part of the set-up that concerns no GPU. CUDA must have been initialised.
  static void Prepare();
  // Turing and the A100 lack the timer, and count cycles instead.
  static std::unique_ptr<PmSampler> Create(int device, bool has_timer);
  virtual ~PmSampler() = default;

  virtual void Run(bool on) = 0;
  // Those since the last call, which should be less than 0.4 s ago.
  virtual std::vector<PmSample> Drain() = 0;
  // It was drained too late, and yields no more samples. Only a new one does.
  virtual bool has_overflowed() const = 0;
  virtual std::optional<CuptiFault> fault() const = 0;
};

}  // namespace fftprof
