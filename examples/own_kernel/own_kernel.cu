// Two hand-written FFTs of 1024 points, and what bounds each.
//
//   own_kernel [--no-counters] [CAPTURE]
#include <fftprof/fftprof.h>

#include <complex>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <vector>

constexpr int kSize = 1024;
constexpr int kBatch = 32768;
constexpr int kCalls = 50;
constexpr size_t kBytes = sizeof(float2) * kSize * kBatch;

// Butterfly `i` of the radix-2 Stockham stage that joins transforms of `done` points.
__device__ void Butterfly(const float2* from, float2* to, int i, int done) {
  const int k = i & (done - 1);
  float2 w;
  __sincosf(-3.14159265F * k / done, &w.y, &w.x);
  const float2 a = from[i];
  const float2 b = from[i + kSize / 2];
  const float2 t = {b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x};
  to[2 * i - k] = {a.x + t.x, a.y + t.y};
  to[2 * i - k + done] = {a.x - t.x, a.y - t.y};
}

__global__ void OneStage(const float2* from, float2* to, int done) {
  Butterfly(from + blockIdx.x * kSize, to + blockIdx.x * kSize, threadIdx.x, done);
}

__global__ void AllStages(const float2* input, float2* output) {
  __shared__ float2 buffers[2][kSize];
  const float2* from = input + blockIdx.x * kSize;
#pragma unroll
  for (int stage = 0; 1 << stage < kSize; ++stage) {
    float2* to = 2 << stage == kSize ? output + blockIdx.x * kSize : buffers[stage % 2];
    Butterfly(from, to, threadIdx.x, 1 << stage);
    from = to;
    __syncthreads();
  }
}

void Check(bool holds, const std::string& complaint) {
  if (holds) return;
  std::cerr << "own_kernel: " << complaint << "\n";
  std::exit(1);
}

void Check(cudaError_t error) { Check(error == cudaSuccess, cudaGetErrorString(error)); }

// Holds the first transform against a direct DFT.
void CheckOutput(const std::vector<std::complex<float>>& signal, const float2* output) {
  std::vector<std::complex<float>> spectrum(kSize);
  Check(cudaMemcpy(spectrum.data(), output, kSize * sizeof(float2), cudaMemcpyDeviceToHost));
  for (int bin = 0; bin < kSize; ++bin) {
    std::complex<double> sum;
    for (int n = 0; n < kSize; ++n)
      sum += std::complex<double>(signal[n]) * std::polar(1.0, -2 * M_PI * bin * n / kSize);
    Check(std::abs(sum - std::complex<double>(spectrum[bin])) < 1e-2, "the output is wrong");
  }
}

int main(int argc, char** argv) {
  fftprof::RecordingOptions options;
  options.counters = true;
  options.anonymous = true;
  for (const std::string argument : std::vector<const char*>(argv + 1, argv + argc)) {
    if (argument == "--no-counters") options.counters = false;
    if (argument[0] != '-') options.path = argument;
  }

  float2* input = nullptr;
  float2* outputs[2] = {};
  float2* scratch = nullptr;
  for (float2** buffer : {&input, &outputs[0], &outputs[1], &scratch})
    Check(cudaMalloc(buffer, kBytes));
  std::vector<std::complex<float>> signal(kSize * kBatch);
  std::minstd_rand random;
  std::uniform_real_distribution<float> noise(-1, 1);
  for (std::complex<float>& point : signal) point = {noise(random), noise(random)};
  Check(cudaMemcpy(input, signal.data(), kBytes, cudaMemcpyHostToDevice));

  fftprof::Recording recording(options);
  const std::string problem = "c2c-f32-" + std::to_string(kSize) + "-b" + std::to_string(kBatch);
  for (int call = 0; call < kCalls; ++call) {
    const fftprof::Range range(recording, problem, {"ten kernels"});
    const float2* from = input;
    for (int stage = 0; 1 << stage < kSize; ++stage) {
      float2* to = stage % 2 == 0 ? scratch : outputs[0];
      OneStage<<<kBatch, kSize / 2>>>(from, to, 1 << stage);
      from = to;
    }
  }
  for (int call = 0; call < kCalls; ++call) {
    const fftprof::Range range(recording, problem, {"one kernel"});
    AllStages<<<kBatch, kSize / 2>>>(input, outputs[1]);
  }
  const fftprof::RecordingResult result = recording.Finish();

  Check(cudaGetLastError());
  for (const float2* output : outputs) CheckOutput(signal, output);
  std::cout << result.report;
  std::cerr << result.warnings;
  Check(result.ok(), result.error);
}
