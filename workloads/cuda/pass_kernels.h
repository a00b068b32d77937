// Kernels that make one pass over memory between transforms.
#pragma once

#include <cuda_runtime_api.h>

#include "workloads/host/signal.h"

namespace fftprof {

// Writes the first `bins` values of FilterAt, on the default stream.
cudaError_t LaunchFilter(const Signal& signal, bool is_double, int64_t bins, void* filter);

// Multiplies each spectrum of the batch by the filter.
cudaError_t LaunchProduct(bool is_double, const void* filter, int64_t bins, int64_t batch,
                          void* spectra, cudaStream_t stream);

// Reads half of `bytes` and writes the other half, going round the two buffers of `room_bytes` each
// as often as that takes. It ends no sooner than `least_ns` after its start.
struct StandIn {
  int64_t bytes;
  int64_t least_ns;
  int64_t room_bytes;
  int multiprocessors;
};
cudaError_t LaunchStandIn(const StandIn& work, const void* from, void* to, cudaStream_t stream);

}  // namespace fftprof
