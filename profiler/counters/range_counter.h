// Hardware counters over a range of work, through CUPTI's range profiler. It is one user range with
// user replay: kernels run as they always do, with no serializing and no cache flush between them.
#pragma once

#include <memory>
#include <optional>

#include "profiler/counters/counts.h"

namespace fftprof {

// The same work goes through the steps of a pass until the last pass yields its counts. After a
// fault every step does nothing.
class RangeCounter {
 public:
  // For the current context. `cupti` is CUPTI's handle, or RTLD_DEFAULT. One that is too old for
  // the range profiler, when built or when run, is a fault.
  static std::unique_ptr<RangeCounter> Create(void* cupti);
  virtual ~RangeCounter() = default;

  virtual void StartPass() = 0;
  // What runs before this is not counted.
  virtual void OpenRange() = 0;
  virtual std::optional<Counts> EndPass() = 0;
  // Between passes: the next one is the first of other work.
  virtual void Restart() = 0;
  virtual std::optional<CuptiFault> fault() const = 0;
};

}  // namespace fftprof
