// Divides the counters' samples among a program's work. A sample may span several kernels, but its
// edges fall elsewhere in every step. So a least-squares fit over all samples finds the rate of
// each kind of work, and tells how well that rate is determined.
#pragma once

#include <span>
#include <vector>

#include "analysis/counted/samples.h"

namespace fftprof {

class WorkRates {
 public:
  explicit WorkRates(const pb::Program& program);
  WorkRates(const WorkRates&) = delete;
  WorkRates& operator=(const WorkRates&) = delete;

  // Whether counters were sampled at all.
  bool has_samples() const { return !joined_.kinds.empty(); }
  // Absent unless it was measured, and is of one kind of GPU.
  std::optional<double> roof_gbs() const { return roof_gbs_; }

  // Of work that takes `run_ns` each time that it runs.
  Counted Count(const TimesOfWork& times, double run_ns) const;
  // Of all the work in some steps, which need not be told apart.
  Counted CountTogether(const TimesOfWork& times) const { return Sum(times, true); }
  // All the kernels of one of the program's transforms.
  TimesOfWork TimesOfTransform(uint32_t transform) const;

  // Those that touch the time between these two.
  std::span<const JoinedSample> SamplesIn(int64_t start_ns, int64_t end_ns) const;

 private:
  struct Rate {
    const KindTotals* totals = nullptr;
    size_t column = 0;
    Amounts per_ns{};
  };

  void ChooseColumns();
  std::vector<Amounts> Fit();
  void Divide(const std::vector<Amounts>& fitted);
  Counted Sum(const TimesOfWork& times, bool together) const;

  JoinedSamples joined_;
  std::vector<Rate> rates_;  // As joined_.kinds.
  std::map<WorkKind, size_t> places_;
  std::map<uint32_t, TimesOfWork> transforms_;
  size_t columns_ = 0;
  std::vector<double> covariance_;  // Of the columns' DRAM rates, in shares of most_gbs_.
  double most_gbs_ = 0;
  std::optional<double> roof_gbs_;
};

}  // namespace fftprof
