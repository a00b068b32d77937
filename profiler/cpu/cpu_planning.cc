#include "profiler/cpu/cpu_planning.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/library.h"
#include "core/problem/spelling.h"
#include "profiler/cpu/convolution.h"
#include "profiler/cpu/cpu_timing.h"
#include "profiler/cpu/plan_in_parts.h"

namespace fftprof {
namespace {

// A search takes at least this many calls of the estimated plan, and that for a batch of
// 1-D transforms usually the second number.
constexpr double kShortestSearch = 100;
constexpr double kSearchOfABatch = 2000;
// Of the time limit, what a search of the whole may use before parts are tried.
constexpr double kShareForTheWhole = 0.75;
// A slow rate for one thread. It only decides whether a search is worth starting.
constexpr double kFlopsPerSecond = 8e9;

// A search for such a transform takes long, and its plan may still lose to one in place.
bool IsLong(const Problem& problem) {
  constexpr int64_t kLongPoints = int64_t{1} << 16;
  return problem.shape.size() == 1 && Points(problem) >= kLongPoints;
}

bool CanSearch(const PlanOptions& options) {
  static const bool has_clock = LibraryTimesPlans(Planning::kMeasure);
  return options.time_limit_s > 0 && has_clock;
}

double CallSeconds(const Problem& problem) { return NominalFlops(problem) / kFlopsPerSecond; }

// For long transforms, FFTW's estimate in place often beats what a short search finds out of place.
void TryInPlace(const Problem& problem, std::byte* input, std::byte* output,
                const PlanOptions& options, CpuPlan& plan) {
  constexpr int kMostRounds = 3;
  constexpr double kEnoughS = 0.1;
  if (!options.may_copy) return;
  const absl::StatusOr<CpuPlan> rival = PlanInPlaceAfterCopy(problem, input, output, options);
  if (!rival.ok()) return;
  const auto time_us = [](const CpuPlan& it) { return TimeRepeated(1, [&] { it.Execute(); }); };
  const Stopwatch stopwatch;
  // The first call also touches the pages.
  double rival_us = time_us(*rival);
  double own_us = std::numeric_limits<double>::infinity();
  int rounds = 0;
  do {
    rival_us = std::min(rival_us, time_us(*rival));
    own_us = std::min(own_us, time_us(plan));
  } while (++rounds < kMostRounds && stopwatch.Seconds() < kEnoughS);
  if (rival_us < own_us) plan = *rival;
}

// Only a plan that was measured, by `options.time_limit_s` on the stopwatch.
absl::StatusOr<BestPlan> Measured(const Problem& problem, std::byte* input, std::byte* output,
                                  PlanOptions options, const Stopwatch& stopwatch) {
  options.time_limit_s = std::max(1e-6, options.time_limit_s - stopwatch.Seconds());
  const bool is_skipped = kShortestSearch * CallSeconds(problem) > options.time_limit_s ||
                          (options.searches_alone && options.threads > 1);
  ASSIGN_OR_RETURN(BestPlan best, PlanWithin(
                                      [&](const PlanOptions& it) -> absl::StatusOr<CpuPlan> {
                                        if (is_skipped && it.planning == Planning::kMeasure)
                                          return absl::DeadlineExceededError("");
                                        return CpuPlan::Create(problem, input, output, it);
                                      },
                                      options));
  if (IsEstimated(best.description)) return absl::DeadlineExceededError("");
  if (IsLong(problem)) TryInPlace(problem, input, output, options, best.plan);
  return best;
}

// The whole problem, or else its parts. DeadlineExceeded if there was no time for either.
absl::StatusOr<BestPlan> MeasuredWholeOrInParts(const Problem& problem, std::byte* input,
                                                std::byte* output, const PlanOptions& options) {
  const Stopwatch stopwatch;
  // With no time, the whole is still found in wisdom.
  PlanOptions whole = options;
  if (HasParts(problem)) whole.time_limit_s *= kShareForTheWhole;
  if (problem.shape.size() == 1 && problem.batch > 1 &&
      kSearchOfABatch * CallSeconds(problem) > whole.time_limit_s / 2)
    whole.time_limit_s = 0;
  absl::StatusOr<BestPlan> best = Measured(problem, input, output, whole, stopwatch);
  if (!absl::IsDeadlineExceeded(best.status()) || !HasParts(problem)) return best;
  bool known = true;
  double plan_us = 0;
  pb::FftwPlan description;
  absl::StatusOr<CpuPlan> plan =
      PlanInParts(problem, input, output, options,
                  [&](const Problem& part, std::byte* from, std::byte* to,
                      const PlanOptions& it) -> absl::StatusOr<CpuPlan> {
                    ASSIGN_OR_RETURN(BestPlan found, Measured(part, from, to, it, stopwatch));
                    known &= found.from_wisdom;
                    plan_us += found.plan_us;
                    description = found.description;
                    return std::move(found.plan);
                  });
  if (!plan.ok()) return best;
  description.set_threads(options.threads);
  description.set_in_parts(true);
  return BestPlan{*std::move(plan), description, plan_us, known};
}

// Each transform gets half of the time, and the poorer plan describes both.
absl::StatusOr<BestPlan> BestConvolution(const Problem& problem, std::byte* input,
                                         std::byte* output, PlanOptions options) {
  options.time_limit_s /= 2;
  pb::FftwPlan description;
  double plan_us = 0;
  bool known = true;
  ASSIGN_OR_RETURN(
      CpuPlan plan,
      PlanConvolution(
          problem, input, output, options.threads,
          [&](const Problem& part, std::byte* from, std::byte* to) -> absl::StatusOr<CpuPlan> {
            ASSIGN_OR_RETURN(BestPlan best, PlanWithin(part, from, to, options));
            if (!IsEstimated(description)) description = best.description;
            plan_us += best.plan_us;
            known &= best.from_wisdom;
            return std::move(best.plan);
          }));
  return BestPlan{std::move(plan), description, plan_us, known};
}

}  // namespace

absl::StatusOr<BestPlan> PlanWithin(PlanMaker make, PlanOptions options) {
  const auto plan_by = [&](Planning planning) {
    options.planning = planning;
    return make(options);
  };
  const bool searches = CanSearch(options);
  const bool known = searches && plan_by(Planning::kFromWisdom).ok();
  const Planning search = searches ? Planning::kMeasure : Planning::kEstimate;
  PrepareFor(search);
  const Stopwatch stopwatch;
  ASSIGN_OR_RETURN(CpuPlan plan, plan_by(known ? Planning::kFromWisdom : search));
  const double plan_us = stopwatch.Microseconds();
  // FFTW does not say whether it ran out of time, but only a finished search yields a known plan.
  const bool measured = known || (searches && plan_by(Planning::kFromWisdom).ok());
  pb::FftwPlan description;
  description.set_threads(options.threads);
  if (LibraryOf(LinkedCpuBackend()).searches_for_plans) {
    description.set_effort(measured ? pb::FftwPlan::EFFORT_MEASURE : pb::FftwPlan::EFFORT_ESTIMATE);
    description.set_hit_time_limit(searches && !measured);
    if (options.time_limit_s > 0 && !searches) description.set_lacks_clock(true);
  }
  return BestPlan{std::move(plan), description, plan_us, known};
}

absl::StatusOr<BestPlan> PlanWithin(const Problem& problem, std::byte* input, std::byte* output,
                                    PlanOptions options) {
  if (problem.convolves) return BestConvolution(problem, input, output, options);
  const auto make = [&](const PlanOptions& it) {
    return CpuPlan::Create(problem, input, output, it);
  };
  if (!CanSearch(options)) return PlanWithin(make, options);
  absl::StatusOr<BestPlan> best = MeasuredWholeOrInParts(problem, input, output, options);
  if (!absl::IsDeadlineExceeded(best.status())) return best;
  options.time_limit_s = 0;
  best = PlanWithin(make, options);
  RETURN_IF_ERROR(best.status());
  best->description.set_hit_time_limit(true);
  TryInPlace(problem, input, output, options, best->plan);
  return best;
}

void SearchAhead(const Problem& problem, int threads, double limit_s) {
  const PlanOptions options{.threads = threads, .time_limit_s = limit_s, .searches_alone = true};
  if (!IsLong(problem) || !HasParts(problem) || !IsPacked(problem) || problem.convolves ||
      !CanSearch(options))
    return;
  // The data is packed, so only the few pages of the part that is searched are touched.
  if (const absl::StatusOr<HostData> data = HostData::Allocate(problem, 1); data.ok())
    MeasuredWholeOrInParts(problem, data->input(), data->output(), options).IgnoreError();
}

CachedWisdom::CachedWisdom(const pb::Cpu& cpu, Precision precision)
    : precision_(precision),
      file_("wisdom2", absl::StrCat(cpu.name(), " ", cpu.fftw_version(), " ", Spell(precision))) {
  const absl::StatusOr<std::string> wisdom = file_.Read();
  damaged_ = absl::IsDataLoss(wisdom.status());
  ImportWisdom(precision, wisdom.value_or(""));
  loaded_bytes_ = wisdom.value_or("").size();
}

// Wisdom only saves time, and a cache that cannot be written is reported with the roofs.
void CachedWisdom::Save() const {
  if (ExportWisdom(precision_).size() == loaded_bytes_) return;
  // Other processes may have added to it since.
  ImportWisdom(precision_, file_.Read().value_or(""));
  file_.Write(ExportWisdom(precision_)).IgnoreError();
}

}  // namespace fftprof
