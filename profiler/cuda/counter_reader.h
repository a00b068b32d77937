// Hardware counters over a range of work, through CUPTI's range profiler.
#pragma once

#include <memory>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "core/capture.pb.h"

namespace fftprof {

class CounterReader {
 public:
  using Step = absl::FunctionRef<void()>;

  // For the current context, which is on `device`. Errors are as from CuptiStatus; with a CUPTI
  // that has no range profiler, this is always Unimplemented.
  static absl::StatusOr<std::unique_ptr<CounterReader>> Create(int device);

  virtual ~CounterReader() = default;

  // Counts what `enqueue` starts on the default stream. `prepare` runs just before it, uncounted.
  // Both are repeated for each pass that the counters need.
  virtual absl::StatusOr<pb::Counters> Count(Step prepare, Step enqueue) = 0;
};

}  // namespace fftprof
