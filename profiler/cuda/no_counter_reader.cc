// Built in place of counter_reader.cc when CUPTI is older than its range profiler.
#include "profiler/cuda/counter_reader.h"

namespace fftprof {

absl::StatusOr<std::unique_ptr<CounterReader>> CounterReader::Create(int /*device*/) {
  return absl::UnimplementedError("fftprof was built with a CUPTI that has no range profiler");
}

}  // namespace fftprof
