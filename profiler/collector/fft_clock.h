// The FFT time of one process on one GPU, on its way into the program's total.
#pragma once

#include <algorithm>
#include <optional>

#include "profiler/collector/totals.h"

namespace fftprof::collector {

class FftClock {
 public:
  explicit FftClock(Totals& totals) : totals_(totals) {}
  FftClock(const FftClock&) = delete;
  FftClock& operator=(const FftClock&) = delete;
  ~FftClock() {
    totals_.OfferFftTime(period_, period_ns_);
    if (span_) totals_.AddFftSpan(*span_);
  }

  // `time_ns` lies within `when`.
  void Add(int64_t time_ns, Span when) {
    if (const size_t period = totals_.PeriodOf(when.end_ns); period > period_) {
      totals_.OfferFftTime(std::exchange(period_, period), std::exchange(period_ns_, 0));
    }
    period_ns_ += time_ns;
    Widen(span_, when);
  }

 private:
  Totals& totals_;
  size_t period_ = 0;
  int64_t period_ns_ = 0;
  std::optional<Span> span_;
};

}  // namespace fftprof::collector
