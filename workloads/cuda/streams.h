// Streams, the order between them, and graphs, as owning types.
#pragma once

#include <memory>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <cuda_runtime_api.h>

namespace fftprof {

// Work on the default stream is ordered against it only if it is blocking.
class Stream {
 public:
  static absl::StatusOr<Stream> Create(bool blocking = false);

  // Later work on this stream waits for what `other` holds now.
  absl::Status Follow(const Stream& other) const;
  absl::Status Wait() const;

  cudaStream_t get() const { return stream_.get(); }

 private:
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> mark_{nullptr, cudaEventDestroy};
};

class Graph {
 public:
  // Records what `enqueue` puts on the stream, and runs none of it.
  static absl::StatusOr<Graph> Capture(const Stream& stream,
                                       absl::FunctionRef<absl::Status()> enqueue);

  absl::Status Launch(const Stream& stream) const;

 private:
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> graph_{nullptr,
                                                                          cudaGraphExecDestroy};
};

}  // namespace fftprof
