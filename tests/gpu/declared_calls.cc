// Uses the library around cuFFT, whose kernels `run` can measure too. Its arguments are what it
// does and whether it reads counters.
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <thread>
#include <vector>

#include <cuda_runtime_api.h>

#include "fftprof/fftprof.h"
#include "tests/trace/every_way.h"

namespace fftprof {
namespace {

class OwnFft {
 public:
  OwnFft(int size, int batch)
      : problem_("c2c-f32-" + std::to_string(size) + "-b" + std::to_string(batch)),
        bytes_(sizeof(cufftComplex) * size * batch) {
    Check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    Check(cufftPlan1d(&plan_, size, CUFFT_C2C, batch));
    Check(cufftSetStream(plan_, stream_));
    for (void** buffer : {&input_, &output_}) {
      Check(cudaMalloc(buffer, bytes_));
      Check(cudaMemsetAsync(*buffer, 0x3c, bytes_, stream_));
    }
  }

  void Call(Recording& recording, int times, void* host = nullptr) const {
    for (int i = 0; i < times; ++i) {
      const Range range(recording, problem_, {.stream = stream_});
      if (host != nullptr) Check(cudaMemcpyAsync(input_, host, bytes_, cudaMemcpyDefault, stream_));
      Check(cufftXtExec(plan_, input_, output_, CUFFT_FORWARD));
      if (host != nullptr)
        Check(cudaMemcpyAsync(host, output_, bytes_, cudaMemcpyDefault, stream_));
    }
  }

  cudaStream_t stream() const { return stream_; }

 private:
  std::string problem_;
  size_t bytes_;
  cudaStream_t stream_ = nullptr;
  cufftHandle plan_ = 0;
  void* input_ = nullptr;
  void* output_ = nullptr;
};

void SeveralSizes(Recording& recording) {
  for (const auto& [size, batch] : {std::pair{1024, 32768}, {1 << 20, 64}, {1024, 512}})
    OwnFft(size, batch).Call(recording, 20);
}

void FromHost(Recording& recording) {
  std::vector<cufftComplex> host(1024 * 4096);
  OwnFft(1024, 4096).Call(recording, 20, host.data());
}

void FromGraph(Recording& recording) {
  const OwnFft fft(1024, 64);
  fft.Call(recording, 1);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  Check(cudaStreamBeginCapture(fft.stream(), cudaStreamCaptureModeGlobal));
  fft.Call(recording, 2);
  Check(cudaStreamEndCapture(fft.stream(), &graph));
  Check(cudaGraphInstantiate(&replay, graph, 0));
  for (int i = 0; i < 50; ++i) Check(cudaGraphLaunch(replay, fft.stream()));
}

void FromThreads(Recording& recording) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) threads.emplace_back([&] { OwnFft(256, 16).Call(recording, 500); });
}

// For the cost of a range.
void TimeLoop(Recording& recording) {
  constexpr int kCalls = 200'000;
  const OwnFft fft(1024, 1);
  fft.Call(recording, 1000);
  const auto start = std::chrono::steady_clock::now();
  fft.Call(recording, kCalls);
  Check(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
  std::cout << spent.count() / kCalls << " us a call\n";
}

}  // namespace
}  // namespace fftprof

int main(int argc, char** argv) {
  using namespace fftprof;  // NOLINT(google-build-using-namespace)
  const std::map<std::string, std::function<void(Recording&)>> programs = {
      {"sizes", SeveralSizes},  {"copies", FromHost}, {"graph", FromGraph},
      {"threads", FromThreads}, {"loop", TimeLoop},   {"unrecorded_loop", TimeLoop}};
  // Each further argument is one more recording.
  for (int i = 2; i < argc; ++i) {
    Recording recording({.path = "t.fftprof", .counters = argv[i] == std::string("counters")});
    if (argv[1] == std::string("unrecorded_loop")) recording.Finish();
    programs.at(argv[1])(recording);
  }
}
