#include "analysis/counted/work_rates.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "analysis/model/thresholds.h"

namespace fftprof {
namespace {

// The kinds of work with the least sampled time beyond so many share one rate, in column 0.
constexpr size_t kMostColumns = 512;
// As shares of the roof: the least by which a sample differs from the fit, since no kernel is quite
// even, and how far off a rate may be of which nothing is known.
constexpr double kLeastNoise = 0.02;
constexpr double kIgnorance = 0.5;

// Gauss-Jordan elimination, which needs no pivoting for a positive definite matrix.
void Invert(std::vector<double>& matrix, size_t size) {
  for (size_t pivot = 0; pivot < size; ++pivot) {
    double* const source = &matrix[pivot * size];
    const double divisor = std::exchange(source[pivot], 1);
    for (size_t i = 0; i < size; ++i) source[i] /= divisor;
    for (size_t row = 0; row < size; ++row) {
      double* const target = &matrix[row * size];
      if (row == pivot || target[pivot] == 0) continue;
      const double factor = std::exchange(target[pivot], 0);
      for (size_t i = 0; i < size; ++i) target[i] -= factor * source[i];
    }
  }
}

void AddScaled(const Amounts& amounts, double factor, Amounts& sum) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * amounts[i];
}

double LengthOf(const JoinedSample& sample) {
  return static_cast<double>(sample.end_ns - sample.start_ns);
}

}  // namespace

WorkRates::WorkRates(const pb::Program& program) : joined_(JoinSamples(program)) {
  std::set<std::string> names;
  for (const pb::TracedGpu& gpu : program.gpus()) {
    if (gpu.bursts().empty()) continue;
    names.insert(gpu.gpu().name());
    most_gbs_ = std::max(most_gbs_, MostDramGbs(gpu));
    if (gpu.has_roofs()) roof_gbs_ = gpu.roofs().dram_gbs();
  }
  if (names.size() > 1) roof_gbs_.reset();
  if (most_gbs_ <= 0) joined_ = {};
  for (const KindTotals& totals : joined_.kinds) {
    places_[totals.kind] = rates_.size();
    rates_.push_back({&totals});
    const pb::Action& action = program.actions(static_cast<int>(totals.kind.first));
    if (action.kind() == pb::Action::KIND_TRANSFORM)
      transforms_[action.transform()][totals.kind] = totals.time_ns;
  }
  std::ranges::stable_sort(joined_.samples, {}, &JoinedSample::start_ns);
  ChooseColumns();
  Divide(Fit());
}

void WorkRates::ChooseColumns() {
  std::vector<Rate*> sampled;
  for (Rate& rate : rates_) {
    if (rate.totals->sampled_ns > 0) sampled.push_back(&rate);
  }
  std::ranges::stable_sort(sampled, std::greater(),
                           [](auto* it) { return it->totals->sampled_ns; });
  columns_ = std::min(sampled.size(), kMostColumns) + 1;
  for (size_t column = 1; column < columns_; ++column) sampled[column - 1]->column = column;
}

// A weak pull towards the mean rate settles what the samples leave open.
std::vector<Amounts> WorkRates::Fit() {
  constexpr double kPull = kLeastNoise * kLeastNoise / (kIgnorance * kIgnorance);
  std::vector<double>& matrix = covariance_;
  matrix.assign(columns_ * columns_, 0);
  std::vector<Amounts> moments(columns_);
  Amounts total{};
  double total_ns = 1;
  for (const JoinedSample& sample : joined_.samples) {
    std::map<size_t, double> shares;
    for (const auto& [kind, time_ns] : sample.work_ns) {
      shares[rates_[kind].column] += time_ns / LengthOf(sample);
      total_ns += time_ns;
    }
    AddScaled(sample.amounts, 1, total);
    for (const auto& [row, share] : shares) {
      AddScaled(sample.amounts, share / LengthOf(sample), moments[row]);
      for (const auto& [column, other] : shares) matrix[row * columns_ + column] += share * other;
    }
  }
  for (size_t i = 0; i < columns_; ++i) {
    matrix[i * columns_ + i] += kPull;
    AddScaled(total, kPull / total_ns, moments[i]);
  }
  Invert(matrix, columns_);
  std::vector<Amounts> fitted(columns_);
  for (size_t row = 0; row < columns_; ++row) {
    for (size_t i = 0; i < columns_; ++i)
      AddScaled(moments[i], matrix[row * columns_ + i], fitted[row]);
  }
  return fitted;
}

// Each sample is divided among its work as the fit suggests. So nothing is counted that the samples
// do not hold, and a kernel that fills whole samples owes little to the fit.
void WorkRates::Divide(const std::vector<Amounts>& fitted) {
  constexpr double kLeastRate = 1e-6;
  double squares = 0;
  double busy_samples = 0;
  for (const JoinedSample& sample : joined_.samples) {
    if (sample.work_ns.empty()) continue;
    double missed_bytes = 0;
    for (size_t i = 0; i < kQuantities; ++i) {
      const auto rate_of = [&](uint32_t kind) {
        return std::max(kLeastRate, fitted[rates_[kind].column][i]);
      };
      double expected = 0;
      for (const auto& [kind, time_ns] : sample.work_ns) expected += time_ns * rate_of(kind);
      for (const auto& [kind, time_ns] : sample.work_ns)
        rates_[kind].per_ns[i] += sample.amounts[i] * time_ns * rate_of(kind) / expected /
                                  rates_[kind].totals->sampled_ns;
      if (i <= kWriteBytes) missed_bytes += sample.amounts[i] - expected;
    }
    squares += std::pow(missed_bytes / LengthOf(sample) / most_gbs_, 2);
    ++busy_samples;
  }
  const double variance =
      std::max(kLeastNoise * kLeastNoise, squares / std::max(1.0, busy_samples));
  for (double& it : covariance_) it *= variance;
}

Counted WorkRates::Sum(const TimesOfWork& times, bool together) const {
  Counted counted;
  std::map<size_t, double> columns_ns;
  double all_ns = 0;
  double unsampled_ns = 0;
  double shared_ns = 0;
  double crowded_ns = 0;
  double pooled_ns = 0;
  for (const auto& [kind, time_ns] : times) {
    all_ns += time_ns;
    const auto place = places_.find(kind);
    const Rate* rate = place == places_.end() ? nullptr : &rates_[place->second];
    if (rate == nullptr || rate->totals->sampled_ns == 0) {
      (rate != nullptr && rate->totals->shared_ns > 0 ? shared_ns : unsampled_ns) += time_ns;
      continue;
    }
    AddScaled(rate->per_ns, time_ns, counted.amounts);
    crowded_ns += time_ns * std::min(1.0, rate->totals->crowded_ns / rate->totals->time_ns);
    (rate->column == 0 && !together ? pooled_ns : columns_ns[rate->column]) += time_ns;
  }
  double variance = 0;
  for (const auto& [row, row_ns] : columns_ns) {
    for (const auto& [column, time_ns] : columns_ns)
      variance += row_ns * covariance_[row * columns_ + column] * time_ns;
  }
  // All three are in nanoseconds at the roof.
  const double unseen = kIgnorance * (unsampled_ns + shared_ns);
  const double error = 2 * std::sqrt(std::max(0.0, variance)) + kIgnorance * pooled_ns + unseen;
  const double allowed = std::max(threshold::kCountedError * counted.dram_bytes() / most_gbs_,
                                  threshold::kCountedErrorOfRoof * all_ns);
  if (!has_samples() || all_ns <= 0 || unseen > allowed / 2) {
    counted.doubt = shared_ns > 0 ? Uncounted::kShared : Uncounted::kNotSampled;
  } else if (!together && crowded_ns > threshold::kCountedOverlap * all_ns) {
    counted.doubt = Uncounted::kOverlapped;
  } else if (!(error <= allowed)) {
    counted.doubt = Uncounted::kUnclear;
  }
  return counted;
}

Counted WorkRates::Count(const TimesOfWork& times, double run_ns) const {
  Counted counted = Sum(times, false);
  if (run_ns < threshold::kShortestCountedUs * 1e3 &&
      counted.doubt.value_or(Uncounted::kUnclear) == Uncounted::kUnclear)
    counted.doubt = Uncounted::kTooShort;
  return counted;
}

TimesOfWork WorkRates::TimesOfTransform(uint32_t transform) const {
  const auto found = transforms_.find(transform);
  return found == transforms_.end() ? TimesOfWork() : found->second;
}

std::span<const JoinedSample> WorkRates::SamplesIn(int64_t start_ns, int64_t end_ns) const {
  const std::vector<JoinedSample>& samples = joined_.samples;
  auto first = std::ranges::lower_bound(samples, start_ns, {}, &JoinedSample::start_ns);
  if (first != samples.begin() && (first - 1)->end_ns > start_ns) --first;
  return {first,
          std::ranges::lower_bound(first, samples.end(), end_ns, {}, &JoinedSample::start_ns)};
}

}  // namespace fftprof
