// Stands in for the cuFFT worker. It answers every problem with the measurement in the capture that
// $FAKE_GPU_CAPTURE names, except for a few batches that make it misbehave.
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "core/capture.h"
#include "core/files.h"
#include "core/spelling.h"
#include "core/status.h"
#include "profiler/worker_server.h"

namespace fftprof {
namespace {

constexpr int64_t kCrashes = 901;
constexpr int64_t kFails = 902;
constexpr int64_t kHangsOnce = 903;  // Leaves a file named `hung`.
constexpr int64_t kCountersDenied = 904;
constexpr int64_t kLargestFitting = 1000;

class FakeProfiler : public Profiler {
 public:
  absl::StatusOr<pb::Record> Open(int /*device*/) override {
    ASSIGN_OR_RETURN(capture_, ReadCapture(Variable("FAKE_GPU_CAPTURE")));
    pb::Record record;
    *record.mutable_gpu() = *capture_.gpu;
    return record;
  }

  absl::StatusOr<pb::Roofs> Calibrate(int /*threads*/) override { return capture_.roofs.front(); }

  absl::StatusOr<pb::Measurement> Measure(const Problem& problem, const pb::Settings& /*settings*/,
                                          StepReporter report) override {
    report("pretending");
    if (problem.batch == kCrashes) {
      std::cerr << "last words\n";
      std::raise(SIGSEGV);
    }
    if (problem.batch == kFails) return Failed("cufftExecC2C gave CUFFT_EXEC_FAILED");
    if (problem.batch == kHangsOnce && !ReadSmallFile("hung")) {
      RETURN_IF_ERROR(ReplaceFile("hung", ""));
      pause();
    }
    if (problem.batch > kLargestFitting) return absl::ResourceExhaustedError("out of GPU memory");
    pb::Measurement measurement = capture_.measurements.front();
    measurement.set_problem(Spell(problem));
    if (problem.batch == kCountersDenied) {
      measurement.clear_counters();
      measurement.mutable_counters_unavailable()->set_cause("permission is denied");
    }
    return measurement;
  }

  absl::StatusOr<pb::MemoryFit> Fit(const Problem& problem) override {
    Problem fitting = problem;
    fitting.batch = kLargestFitting;
    pb::MemoryFit fit;
    fit.set_needed_bytes(DataBytes(problem));
    fit.set_available_bytes(DataBytes(fitting));
    fit.set_largest_batch(std::min(problem.batch, kLargestFitting));
    return fit;
  }

 private:
  Capture capture_;
};

}  // namespace
}  // namespace fftprof

int main() {
  fftprof::FakeProfiler profiler;
  return fftprof::Serve(profiler);
}
