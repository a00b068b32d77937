#include "workloads/cuda/streams.h"

#include "core/base/status.h"
#include "workloads/cuda/runtime.h"

namespace fftprof {

absl::StatusOr<Stream> Stream::Create(bool blocking) {
  Stream owner;
  cudaStream_t stream = nullptr;
  RETURN_IF_ERROR(CudaStatus(
      cudaStreamCreateWithFlags(&stream, blocking ? cudaStreamDefault : cudaStreamNonBlocking),
      "cudaStreamCreateWithFlags"));
  owner.stream_.reset(stream);
  cudaEvent_t mark = nullptr;
  RETURN_IF_ERROR(CudaStatus(cudaEventCreateWithFlags(&mark, cudaEventDisableTiming),
                             "cudaEventCreateWithFlags"));
  owner.mark_.reset(mark);
  return owner;
}

// A wait refers to the event's last recording, so one event serves for all.
absl::Status Stream::Follow(const Stream& other) const {
  RETURN_IF_ERROR(CudaStatus(cudaEventRecord(mark_.get(), other.get()), "cudaEventRecord"));
  return CudaStatus(cudaStreamWaitEvent(get(), mark_.get()), "cudaStreamWaitEvent");
}

absl::Status Stream::Wait() const {
  return CudaStatus(cudaStreamSynchronize(get()), "cudaStreamSynchronize");
}

absl::StatusOr<Graph> Graph::Capture(const Stream& stream,
                                     absl::FunctionRef<absl::Status()> enqueue) {
  RETURN_IF_ERROR(CudaStatus(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeRelaxed),
                             "cudaStreamBeginCapture"));
  absl::Status status = enqueue();
  cudaGraph_t captured = nullptr;
  status.Update(CudaStatus(cudaStreamEndCapture(stream.get(), &captured), "cudaStreamEndCapture"));
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> recipe(captured, cudaGraphDestroy);
  RETURN_IF_ERROR(status);
  cudaGraphExec_t executable = nullptr;
  RETURN_IF_ERROR(CudaStatus(cudaGraphInstantiate(&executable, captured), "cudaGraphInstantiate"));
  Graph graph;
  graph.graph_.reset(executable);
  return graph;
}

absl::Status Graph::Launch(const Stream& stream) const {
  return CudaStatus(cudaGraphLaunch(graph_.get(), stream.get()), "cudaGraphLaunch");
}

}  // namespace fftprof
