// Verdicts for FFT work of your own: a hand-written kernel, cuFFTDx, VkFFT or static cuFFT.
//
//   fftprof::Recording recording;
//   for (int step = 0; step < 100; ++step) {
//     fftprof::Range range(recording, "c2c-f32-1024-b16384");
//     MyFft<<<blocks, threads>>>(input, output);
//   }
//   std::cout << recording.Finish().report;
//
// Needs C++17. No failure throws or ends the program: it is told in an `error`.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include "fftprof/c_api.h"

namespace fftprof {

struct RecordingOptions {
  // Of the capture. It takes %h, %p, %r and %q{VAR}. Empty: a fresh name in this folder.
  std::string path = {};
  // Count DRAM bytes in each transform's second call. That call waits for the GPU and is not timed.
  bool counters = false;
  // Keep the host's name, the GPU's UUID and the command line out of the capture.
  bool anonymous = false;
};

struct RecordingResult {
  std::string error;     // Empty if all went well. What could be recorded is kept even so.
  std::string capture;   // Its path; empty if none was written.
  std::string report;    // Verdicts and findings, as `fftprof report` prints them.
  std::string warnings;  // Doubts about the measurement, one on each line.

  bool ok() const { return error.empty(); }
};

// Watches the GPU from its construction until Finish. A process can have one at a time. Under
// `fftprof trace` its ranges join that trace, and it has no capture or report of its own.
class Recording {
 public:
  explicit Recording(const RecordingOptions& options = {})
      : error_(FftprofStart(options.path.c_str(), (options.counters ? FFTPROF_COUNTERS : 0) |
                                                      (options.anonymous ? FFTPROF_ANONYMOUS : 0))),
        open_(error_.empty()) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // Finishes if that was not done, and then writes any error to standard error.
  ~Recording() {
    if (result_taken_) return;
    if (const RecordingResult result = Finish(); !result.ok())
      std::fprintf(stderr, "fftprof: error: %s\n", result.error.c_str());
  }

  // Why it could not start. Its ranges then do nothing.
  const std::string& error() const { return error_; }

  // Waits for this thread's GPU and writes the capture. No range may be open. If the GPU's roofs
  // are not cached, they are measured now, so leave the GPU idle.
  RecordingResult Finish() {
    result_taken_ = true;
    if (!std::exchange(open_, false))
      return {error_.empty() ? "the recording is already finished" : error_, "", "", ""};
    const char* capture = nullptr;
    const char* report = nullptr;
    const char* warnings = nullptr;
    const char* error = FftprofFinish(&capture, &report, &warnings);
    return {error, capture, report, warnings};
  }

 private:
  friend class Range;

  std::string error_;
  bool open_;
  bool result_taken_ = false;
};

struct RangeOptions {
  // Tells apart several ways to compute one problem.
  std::string_view label = {};
  // With these, copies outside the range are matched by address and not by order, and managed
  // memory is noticed.
  const void* input = nullptr;
  const void* output = nullptr;
  // The cudaStream_t, which is needed if it may be capturing a graph.
  void* stream = nullptr;
};

// One call of a transform: all that this thread launches while the range lives. It does not wait
// for the GPU. A range within another does nothing.
class Range {
 public:
  // `problem` is spelt as everywhere in fftprof, such as `r2c-f64-512x512-b8`.
  Range(Recording& recording, std::string_view problem, const RangeOptions& options = {})
      : id_(recording.open_
                ? FftprofBegin(problem.data(), problem.size(), options.label.data(),
                               options.label.size(), options.input, options.output, options.stream)
                : 0) {}
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() { FftprofEnd(id_); }

 private:
  uint64_t id_;
};

}  // namespace fftprof
