// Decides when the counters are sampled. Decoding every sample would take much of a core, so they
// run while the program does something new, and otherwise in short bursts.
#pragma once

#include <cstdint>

namespace fftprof::collector {

// What a program has done so far.
struct Progress {
  uint64_t calls = 0;
  uint64_t actions = 0;  // Different ones.
};

class BurstSchedule {
 public:
  // To be asked every few milliseconds.
  bool IsOn(int64_t now_ns, Progress progress);
  // For the CPU time that sampling has taken since the last charge.
  void Charge(int64_t cpu_ns);

 private:
  static constexpr int64_t kNever = INT64_MIN / 2;

  Progress progress_;
  int64_t asked_ns_ = kNever;
  int64_t called_ns_ = kNever;
  int64_t news_ns_ = kNever;
  int64_t burst_ns_ = kNever;  // When the last regular burst began.
  bool for_news_ = true;       // Why it was last on.
  // CPU time that may be spent on each reason.
  double news_credit_ns_ = 0;
  double regular_credit_ns_ = 0;
};

}  // namespace fftprof::collector
