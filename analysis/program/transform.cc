#include "analysis/program/transform.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/model/thresholds.h"
#include "analysis/program/neighbours.h"
#include "analysis/program/observe.h"
#include "analysis/verdict/verdict.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

double CountedMicroseconds(const pb::Planning& planning) {
  return std::max(0.0, HostMicroseconds(planning) - Microseconds(planning.overlap_ns()));
}

void AddTimes(TransformResult& transform) {
  const pb::Transform& record = *transform.record;
  TransformTotals& totals = transform.totals;
  totals.setup_us = CountedMicroseconds(record.first_plans());
  totals.replan_us =
      CountedMicroseconds(record.remade_plans()) + CountedMicroseconds(record.duplicate_plans());
  double work_us = -Microseconds(record.overlap_ns());
  for (const pb::WorkTotal& work : record.work()) work_us += Microseconds(work.time_ns());
  if (record.timed_calls() == 0 || work_us <= 0) return;
  TimeBreakdown& time = transform.time.emplace();
  for (const pb::WorkTotal& work : record.work()) {
    if (work.has_kernel()) transform.kernels_per_call += static_cast<double>(work.count());
  }
  transform.kernels_per_call /= static_cast<double>(record.timed_calls());
  const double scale = transform.scale();
  totals.kernel_us = work_us * scale;
  totals.to_device_us = Microseconds(record.to_device().time_ns()) * scale;
  totals.to_host_us = Microseconds(record.to_host().time_ns()) * scale;
  totals.idle_us = Microseconds(record.idle_ns()) * scale;
  const double calls = transform.calls;
  time = {.wall_us = totals.wall_us() / calls,
          .kernel_us = totals.kernel_us / calls,
          .memcpy_us = totals.memcpy_us() / calls,
          .overhead_us = (totals.planning_us() + totals.idle_us) / calls,
          .to_device_us = totals.to_device_us / calls,
          .to_host_us = totals.to_host_us / calls};
}

// What one copy costs however small it is.
double FixedCopyMicroseconds(const TransformResult& transform) {
  if (transform.roofs == nullptr) return threshold::kUsualCopyCostUs;
  return TrustedFixedCost(*transform.roofs, transform.roofs->pageable().fixed_us()) / 2;
}

// Returns the fixed part.
double AddCopies(const TransformResult& transform, Ledger& ledger) {
  const pb::Transform& record = *transform.record;
  const auto per_call = [&](int64_t total) {
    return static_cast<double>(total) / static_cast<double>(record.timed_calls());
  };
  const double copies_us = transform.time->memcpy_us;
  const double fixed_us =
      std::min(copies_us, FixedCopyMicroseconds(transform) *
                              per_call(record.to_device().count() + record.to_host().count()));
  if (copies_us <= fixed_us) return fixed_us;
  const double bytes = per_call(record.to_device().bytes() + record.to_host().bytes());
  ledger[Bound::kTransfer] = {
      copies_us - fixed_us,
      absl::StrCat("Copying ", FormatBytes(bytes), " to and from the host takes ",
                   FormatTime(copies_us), " a call, against ",
                   FormatTime(transform.time->kernel_us), " in kernels.")};
  return fixed_us;
}

Verdict JudgeCall(const TransformResult& transform, Ledger ledger, double planning_us) {
  const double calls = transform.calls;
  const double small_copies_us = AddCopies(transform, ledger);
  const double idle_us = transform.totals.idle_us / calls;
  const double fixed_us = planning_us / calls + idle_us + small_copies_us;
  const double wall_us = fixed_us + transform.time->kernel_us + ledger[Bound::kTransfer].time_us;
  Ledger::Entry& latency = ledger[Bound::kLatency];
  latency.time_us += fixed_us;
  std::vector<std::string> sentences;
  const auto tell = [&](double time_us, const std::string& sentence) {
    if (time_us >= threshold::kWorthTelling * latency.time_us) sentences.push_back(sentence);
  };
  tell(planning_us / calls, absl::StrCat("Planning takes ", FormatTime(planning_us), " of the ",
                                         FormatTime(wall_us * calls), " in all."));
  tell(idle_us, absl::StrCat("The GPU idles for ", FormatTime(idle_us), " of each ",
                             FormatTime(wall_us), " call, waiting for the host."));
  tell(small_copies_us,
       absl::StrCat("Small copies cost ", FormatTime(small_copies_us), " a call."));
  tell(latency.time_us - fixed_us, latency.evidence.empty()
                                       ? "The kernels take little longer than empty ones."
                                       : latency.evidence);
  latency.evidence = absl::StrJoin(sentences, " ");
  ExplainCopies(*transform.gpu, ledger);
  return Decide(ledger);
}

// A few copies among many calls are loading and saving, and no part of the loop.
HostCopies RecurringCopies(const TransformResult& transform) {
  const pb::Roofs& roofs = transform.roofs ? *transform.roofs : pb::Roofs::default_instance();
  const double scale = transform.scale();
  const double needed =
      std::min(threshold::kRepeatedCopies, threshold::kOccasional * transform.calls);
  HostCopies sum{.knows_pinned_rate = roofs.has_pinned(),
                 .are_the_bound = transform.steady_verdict->bound == Bound::kTransfer};
  for (const auto& [copies, pinned_gbs] :
       {std::pair(&transform.record->to_device(), roofs.pinned().to_device_gbs()),
        std::pair(&transform.record->to_host(), roofs.pinned().to_host_gbs())}) {
    if (copies->bytes() == 0 || static_cast<double>(copies->calls()) * scale < needed) continue;
    const double bytes = scale * static_cast<double>(copies->pageable_bytes());
    sum.time_us += scale * Microseconds(copies->time_ns());
    sum.pageable_us += scale * Microseconds(copies->pageable_ns());
    sum.pageable_bytes += bytes;
    sum.if_pinned_us += FixedCopyMicroseconds(transform) * static_cast<double>(copies->count()) *
                        bytes / static_cast<double>(copies->bytes());
    if (roofs.has_pinned()) sum.if_pinned_us += bytes / pinned_gbs / 1e3;
  }
  return sum;
}

std::optional<LoopOfCalls> LoopOf(const TransformResult& transform) {
  const pb::Transform& record = *transform.record;
  const TransformTotals& totals = transform.totals;
  if (record.calls() < threshold::kManyCalls ||
      !IsRegular(transform, record.closely_followed_calls()))
    return std::nullopt;
  LoopOfCalls loop{record.calls(), totals.idle_us + totals.kernel_us, totals.kernel_us,
                   totals.idle_us, IsRegular(transform, record.independent_repeats())};
  // A batch cannot be faster than its bytes allow, nor is it assumed to speed up full kernels.
  if (transform.has_traffic() && transform.roofs &&
      transform.resident_verdict.bound == Bound::kLatency) {
    loop.batched_us = std::min(loop.batched_us, transform.calls * transform.traffic.moved_bytes /
                                                    transform.roofs->dram_gbs() / 1e3);
  }
  loop.modelled = loop.batched_us < totals.kernel_us;
  // Where plans churn, the idle time is the host's work around each one.
  if (loop.time_us < 2 * loop.batched_us + totals.memcpy_us() + totals.replan_us ||
      (IsRegular(transform, record.replayed_calls()) && !loop.independent))
    return std::nullopt;
  return loop;
}

Verdict JudgeOnCpu(const TransformResult& transform, double planning_us) {
  if (planning_us > transform.totals.kernel_us)
    return {.bound = Bound::kLatency,
            .evidence = absl::StrCat("Planning takes ", FormatTime(planning_us),
                                     ", and all calls together take ",
                                     FormatTime(transform.totals.kernel_us), ".")};
  return {.evidence =
              absl::StrCat("A trace only times a transform on the CPU.",
                           When(transform.has_problem(),
                                absl::StrCat(" `fftprof run ", transform.name(), " --backend ",
                                             transform.library->name, "` finds what bounds it.")))};
}

}  // namespace

TransformResult AnalyzeTransform(const pb::Program& program, uint32_t index,
                                 const WorkRates& rates) {
  const pb::Transform& record = program.transforms(static_cast<int>(index));
  TransformResult transform;
  transform.record = &record;
  transform.calls = static_cast<double>(record.calls());
  transform.plans = record.first_plans().plans() + record.remade_plans().plans() +
                    record.duplicate_plans().plans();
  AddTimes(transform);
  ObserveTransform(program, rates.TimesOfTransform(index), rates, transform);
  if (!transform.time) {
    if (record.calls() > 0)
      transform.verdict = {.evidence = "The GPU's side of its calls was not seen."};
    return transform;
  }
  if (!transform.on_gpu()) {
    transform.verdict = JudgeOnCpu(transform, transform.totals.planning_us());
    transform.steady_verdict = JudgeOnCpu(transform, transform.totals.replan_us);
    return transform;
  }
  transform.neighbours = RegularNeighbours(program, record);
  const Ledger kernels = KernelLimits(transform);
  transform.resident_verdict = Decide(kernels);
  transform.verdict = JudgeCall(transform, kernels, transform.totals.planning_us());
  transform.steady_verdict = JudgeCall(transform, kernels, transform.totals.replan_us);
  transform.copies = RecurringCopies(transform);
  transform.loop = LoopOf(transform);
  return transform;
}

}  // namespace fftprof
