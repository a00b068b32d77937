// Stands in for the cuFFT worker. It answers every problem with the measurement in the capture that
// $FAKE_GPU_CAPTURE names, except for a few batches that make it misbehave.
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <map>

#include "core/base/files.h"
#include "core/base/status.h"
#include "core/capture/capture.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"
#include "profiler/worker/launcher.h"
#include "profiler/worker/memory_fit.h"
#include "profiler/worker/worker_server.h"

namespace fftprof {
namespace {

constexpr int64_t kCrashes = 901;
constexpr int64_t kFails = 902;
constexpr int64_t kHangsOnce = 903;  // Leaves a file named `hung`.
constexpr int64_t kCountersDenied = 904;
constexpr int64_t kCrashesInPlace = 905;
constexpr int64_t kHangsInPlace = 906;  // Likewise.
constexpr int64_t kErrsInPlace = 907;
constexpr int64_t kIsKilled = 908;
constexpr int64_t kSpins = 909;
constexpr int64_t kLargestFitting = 1000;

// Takes no time, and reports what a simple model gives.
class FakeRig : public Rig {
 public:
  explicit FakeRig(pb::Variant variant)
      : variant_(std::move(variant)), problem_(ProblemOf(variant_)) {}

  pb::Footprint footprint() const override {
    pb::Footprint footprint;
    footprint.set_memory_bytes(DataBytes(problem_));
    return footprint;
  }

  bool destroys_input() const override { return problem_.in_place; }
  absl::Status RestoreInput() override { return absl::OkStatus(); }

  absl::StatusOr<double> Run() override {
    if (problem_.batch == kCrashesInPlace && problem_.in_place) std::raise(SIGSEGV);
    if (problem_.batch == kHangsInPlace && problem_.in_place) {
      RETURN_IF_ERROR(ReplaceFile("hung", ""));
      pause();
    }
    if (variant_.has_replica()) return StepMicroseconds();
    return 1 + (variant_.has_source() ? 9 : 1) * Microseconds(problem_, variant_.backend());
  }

  absl::StatusOr<double> Check() override {
    if (problem_.batch == kErrsInPlace && problem_.in_place) return Failed("the output is wrong");
    return 1e-7;
  }

 private:
  static double Microseconds(const Problem& problem, pb::Backend backend) {
    const double usual = IsPowerOfTwo(Points(problem)) ? 1 : 4;
    return (backend == pb::BACKEND_VKFFT ? 2 : usual) * static_cast<double>(MinimumBytes(problem)) /
           1e3;
  }

  // The host, the kernels and any overlapped copies work side by side.
  double StepMicroseconds() const {
    constexpr double kFasterThanAlone = 1500;
    std::map<int, double> lanes_us;
    for (const pb::Replica::Piece& piece : variant_.replica().pieces()) {
      lanes_us[-1] += piece.gap_us() + piece.call_us();
      lanes_us[variant_.overlapped() && IsCopy(piece) ? piece.kind() : 0] +=
          piece.has_problem()
              ? Microseconds(*ParseProblem(piece.problem()), piece.backend()) / kFasterThanAlone
              : piece.gpu_us();
    }
    double longest_us = 0;
    for (const auto& [lane, time_us] : lanes_us) longest_us = std::max(longest_us, time_us);
    return longest_us / variant_.replica().steps();
  }

  pb::Variant variant_;
  Problem problem_;
};

class FakeProfiler : public Profiler {
 public:
  absl::StatusOr<pb::Record> Open(int device) override {
    ASSIGN_OR_RETURN(capture_, ReadCapture(Variable("FAKE_GPU_CAPTURE")));
    pb::Record record;
    *record.mutable_gpu() = *capture_.gpu;
    if (const std::string version = Variable("FAKE_GPU_VKFFT"); !version.empty())
      record.mutable_gpu()->set_vkfft_version(version);
    if (const std::string count = Variable("FAKE_GPU_COUNT"); !count.empty()) {
      record.mutable_gpu()->set_index(ChooseDevice(device, std::stoi(count)));
      record.mutable_gpu()->set_uuid(absl::StrCat("GPU-", record.gpu().index()));
    }
    return record;
  }

  absl::StatusOr<pb::Roofs> Calibrate(int /*threads*/) override { return capture_.roofs.front(); }

  absl::StatusOr<pb::Measurement> Measure(const Problem& problem, const pb::Settings& settings,
                                          StepReporter report) override {
    report("pretending");
    if (problem.batch == kCrashes) {
      std::cerr << "last words\n";
      std::raise(SIGSEGV);
    }
    if (problem.batch == kIsKilled) std::raise(SIGKILL);
    while (problem.batch == kSpins) sched_yield();
    if (problem.batch == kFails) return Failed("cufftExecC2C gave CUFFT_EXEC_FAILED");
    if (problem.batch == kHangsOnce && !ReadSmallFile("hung")) {
      RETURN_IF_ERROR(ReplaceFile("hung", ""));
      pause();
    }
    if (problem.batch > kLargestFitting) return absl::ResourceExhaustedError("out of GPU memory");
    pb::Measurement measurement = capture_.measurements.front();
    measurement.set_problem(Spell(problem));
    if (settings.has_backend()) measurement.set_backend(settings.backend());
    if (const std::string slowdown = Variable("FAKE_GPU_SLOWDOWN"); !slowdown.empty()) {
      for (double& sample : *measurement.mutable_timings(0)->mutable_wall_us())
        sample *= std::stod(slowdown);
    }
    if (problem.batch == kCountersDenied) {
      measurement.clear_counters();
      measurement.mutable_counters_unavailable()->set_cause("permission is denied");
    }
    return measurement;
  }

  absl::StatusOr<std::unique_ptr<Rig>> Build(const pb::Staging& staging) override {
    return std::make_unique<FakeRig>(staging.variant());
  }

  absl::StatusOr<pb::MemoryLimit> FitLimit(const Problem& problem,
                                           std::optional<int64_t> limit_bytes) override {
    return LargestWithin(problem, limit_bytes.value_or(capture_.gpu->memory_bytes()),
                         [](const Problem&) { return 0; });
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

  // $FAKE_COUNTERS is `deny` or `crash`, or else a file that lists what was asked.
  absl::StatusOr<pb::Samples> Sample(const pb::Sampling& sampling) override {
    const std::string way = Variable("FAKE_COUNTERS");
    if (way == "crash") std::raise(SIGSEGV);
    if (way != "deny" && !way.empty())
      std::ofstream(way, std::ios::app)
          << sampling.uuids_size() << (sampling.on() ? " on\n" : " off\n");
    pb::Samples samples;
    for (int i = 0; i < sampling.uuids_size(); ++i) {
      pb::TracedGpu& gpu = *samples.add_gpus();
      if (way == "deny") gpu.mutable_counters_unavailable()->set_cause("permission is denied");
    }
    return samples;
  }

 private:
  Capture capture_;
};

}  // namespace
}  // namespace fftprof

int main(int argc, char** /*argv*/) {
  // It has no launches to time.
  if (argc > 1) return 1;
  fftprof::FakeProfiler profiler;
  return fftprof::Serve(profiler);
}
