#include "analysis/loops/account.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>

#include "analysis/loops/dram_use.h"
#include "analysis/loops/naming.h"

namespace fftprof {
namespace {

// The host's own work before a call gets a row when it is this long, and this share of the step.
// Shorter stretches are the framework's cost for each call, and share one row a line. Stretches of
// several whole steps are occasional, and get another row.
constexpr int64_t kNotableHostWorkNs = 100'000;
constexpr double kNotableShare = 0.02;
constexpr double kOccasionalSteps = 3;
// A call that is shorter has not waited for anything.
constexpr int64_t kShortestWaitNs = 20'000;
// A smaller copy is all fixed cost.
constexpr double kLargeCopyBytes = 262'144;
// Transforms of one row have a bound if those with this share of its time agree.
constexpr double kAgreeing = 0.75;

template <typename Sums>
auto Largest(const Sums& sums) {
  return std::ranges::max_element(sums, {}, [](const auto& it) { return it.second; })->first;
}

// In nanoseconds, over all steps.
struct HostSums {
  double time_ns = 0;
  double count = 0;
  std::map<uint32_t, double> after_ns;  // By the action of the call before.
};

struct RowSums {
  bool other_thread = false;
  double count = 0;
  double gpu_ns = 0;
  double idle_ns = 0;
  double bytes = 0;
  TimesOfWork work_ns;
  std::map<uint32_t, double> actions_ns;
  std::map<StepPart, double> parts_ns;
  std::map<uint32_t, std::pair<double, double>> transforms;  // Their time and their calls.
  std::map<size_t, double> waits_ns;                         // By row.
  std::array<HostSums, 3> host;  // Before its calls: short, notable and occasional.
};

class Accountant {
 public:
  Accountant(const AccountedSteps& steps, const ProcessTimeline& timeline,
             const std::deque<Moment>& moments, const std::vector<KnownTransform>& transforms)
      : steps_(steps),
        timeline_(timeline),
        moments_(moments),
        transforms_(transforms),
        row_of_action_(2 * timeline.program->actions_size(), SIZE_MAX) {}

  void Fill(ProgramLoop& loop) {
    for (const StepGroup& group : steps_.groups) {
      group_ = &group;
      for (const uint32_t call : group.calls) CountCall(call);
      for (uint32_t call = 0; call < timeline_.calls.size(); ++call) {
        if (!steps_.own_lanes[timeline_.calls[call].lane] && IsWithin(timeline_.calls[call]))
          CountCall(call);
      }
      for (const TimeSpan span : group.spans)
        VisitMoments(span,
                     [&](const Moment& moment, double share) { AddMoment(moment, share, loop); });
    }
    std::map<const pb::Frame*, size_t> between_calls;
    for (const RowSums& row : rows_) {
      for (const HostSums& sums : row.host) {
        StepOperation host = HostWorkBefore(row, sums);
        if (host.idle_us <= 0) continue;
        size_t place = loop.operations.size();
        if (&sums == row.host.data() || host.idle_us < kNotableShare * loop.step_us()) {
          host.name = "host work between calls";
          host.after = nullptr;
          host.between_calls = true;
          place = between_calls.try_emplace(host.frames.empty() ? nullptr : host.frames[0], place)
                      .first->second;
        }
        place < loop.operations.size() ? loop.operations[place].Absorb(host)
                                       : loop.operations.push_back(host);
      }
      if (ActionOf(row).kind() != pb::Action::KIND_PAUSE)
        loop.operations.push_back(OperationOf(row));
    }
    TimesOfWork all_ns;
    double needed_bytes = 0;
    for (const RowSums& row : rows_) {
      for (const auto& [kind, time_ns] : row.work_ns) all_ns[kind] += time_ns;
      for (const auto& [index, sums] : row.transforms) {
        const Observation& it = *transforms_[index].observation;
        if (it.on_gpu())
          needed_bytes += it.has_problem() ? it.traffic.minimum_bytes * sums.second : NAN;
      }
    }
    if (needed_bytes > 0) loop.needed_bytes = needed_bytes / steps_.steps;
    if (!all_ns.empty()) JudgeStep(timeline_.rates->CountTogether(all_ns), Roof(), loop);
  }

 private:
  double Mean(double sum_ns) const { return sum_ns / 1e3 / steps_.steps; }
  // Times on several GPUs count once where they overlap, so no single roof applies to them.
  std::optional<double> Roof() const {
    return devices_.size() == 1 ? timeline_.rates->roof_gbs() : std::nullopt;
  }
  const pb::Action& ActionAt(uint32_t index) const {
    return timeline_.program->actions(static_cast<int>(index));
  }
  const pb::Action& ActionOf(const RowSums& row) const { return ActionAt(Largest(row.actions_ns)); }

  bool IsWithin(const HostCall& call) const {
    const int64_t at_ns = call.works > 0 ? timeline_.WorksOf(call)[0].start_ns : call.start_ns;
    const auto span = std::ranges::upper_bound(group_->spans, at_ns, {}, &TimeSpan::end_ns);
    return span != group_->spans.end() && span->start_ns <= at_ns;
  }

  // `visit` gets each moment, and how often it counts: by its share in the span, and the weight.
  template <typename Visit>
  void VisitMoments(TimeSpan span, Visit visit) const {
    ForMomentsIn(moments_, span, [&](const Moment& moment, double share) {
      visit(moment, group_->weight * share);
    });
  }

  size_t RowOf(uint32_t index, const HostCall& call) {
    const bool other_thread = !steps_.own_lanes[call.lane];
    size_t& row = row_of_action_[2 * index + (other_thread ? 1 : 0)];
    if (row != SIZE_MAX) return row;
    const pb::Action& action = ActionAt(index);
    const pb::Site& site = timeline_.SiteOf(action);
    const std::string name = action.kind() == pb::Action::KIND_TRANSFORM
                                 ? FamilyName(*transforms_[action.transform()].observation)
                                 : NameOfAction(*timeline_.program, action);
    const std::tuple key(name, site.frames().empty() ? UINT32_MAX : site.frames(0), site.backward(),
                         other_thread);
    row = row_of_key_.try_emplace(key, rows_.size()).first->second;
    if (row == rows_.size()) rows_.push_back({other_thread});
    rows_[row].actions_ns.try_emplace(index);
    return row;
  }

  // A copy is known by its work, which tells its direction.
  uint32_t ActionOfCall(const HostCall& call) const {
    return call.works > 0 && timeline_.ActionOf(call).kind() == pb::Action::KIND_COPY
               ? timeline_.WorksOf(call)[0].action
               : call.action;
  }

  void Count(uint32_t index, const HostCall& call, double count) {
    RowSums& row = rows_[RowOf(index, call)];
    count *= group_->weight;
    row.count += count;
    if (ActionAt(index).has_transform())
      row.transforms[ActionAt(index).transform()].second += count;
  }

  void CountCall(uint32_t index) {
    const HostCall& call = timeline_.calls[index];
    const pb::Action::Kind kind = timeline_.ActionOf(call).kind();
    const size_t row = RowOf(ActionOfCall(call), call);
    Count(ActionOfCall(call), call, 1);
    for (const GpuWork& work : timeline_.WorksOf(call)) {
      const pb::Action& action = timeline_.ActionOf(work);
      const size_t own_row = RowOf(work.action, call);
      rows_[own_row].bytes += group_->weight * static_cast<double>(work.bytes);
      if (timeline_.rates->has_samples() && work.length_ns() > 0) {
        rows_[own_row].work_ns[KindOfWork(work.action, work.length_ns())] +=
            group_->weight * static_cast<double>(work.length_ns()) / steps_.steps;
        devices_.insert(work.device);
      }
      if (own_row != row)
        Count(work.action, call,
              action.has_transform() ? 1 / transforms_[action.transform()].launches : 1);
    }
    // A launch blocks only when the queue is full, which costs nothing.
    if (call.length_ns() < kShortestWaitNs || kind <= pb::Action::KIND_KERNEL ||
        kind == pb::Action::KIND_GRAPH ||
        (kind == pb::Action::KIND_COPY &&
         (call.works == 0 || timeline_.WorksOf(call)[0].start_ns > call.end_ns)))
      return;
    VisitMoments(call, [&](const Moment& moment, double share) {
      if (moment.cause != Moment::kWork) return;
      const GpuWork& work = timeline_.works[moment.index];
      if (work.call >= index || !IsWithin(timeline_.calls[work.call])) return;
      const size_t awaited = RowOf(work.action, timeline_.calls[work.call]);
      rows_[row].waits_ns[awaited] += share * static_cast<double>(moment.length_ns());
    });
  }

  void AddMoment(const Moment& moment, double share, ProgramLoop& loop) {
    const double time_ns = share * static_cast<double>(moment.length_ns() - moment.tracer_ns);
    loop.parts[static_cast<size_t>(moment.part)] += Mean(time_ns);
    loop.tracer_us += Mean(share * static_cast<double>(moment.tracer_ns));
    const bool of_work = moment.cause <= Moment::kBeforeWork;
    const HostCall& call =
        timeline_.calls[of_work ? timeline_.works[moment.index].call : moment.index];
    const uint32_t action = of_work ? timeline_.works[moment.index].action : ActionOfCall(call);
    RowSums& row = rows_[RowOf(action, call)];
    if (moment.cause == Moment::kBeforeCall) {
      const bool is_occasional = loop.steps > 1 && static_cast<double>(moment.length_ns()) >
                                                       kOccasionalSteps * 1e3 * loop.median_us;
      HostSums& host = row.host.at(moment.length_ns() < kNotableHostWorkNs ? 0
                                   : is_occasional                         ? 2
                                                                           : 1);
      host.time_ns += time_ns;
      host.count += share;
      if (moment.index > 0 && (&call - 1)->lane == call.lane)
        host.after_ns[(&call - 1)->action] += time_ns;
      return;
    }
    (moment.cause == Moment::kWork ? row.gpu_ns : row.idle_ns) += time_ns;
    row.actions_ns[action] += time_ns;
    row.parts_ns[moment.part] += time_ns;
    if (ActionAt(action).has_transform())
      row.transforms[ActionAt(action).transform()].first += time_ns;
  }

  StepOperation Placed(const RowSums& row) const {
    const pb::Site& site = timeline_.SiteOf(ActionOf(row));
    return {.frames = FramesOf(*timeline_.program, ActionOf(row)),
            .backward = site.backward(),
            .borrowed = site.borrowed() && !site.backward(),
            .other_thread = row.other_thread};
  }

  // All that is known of it is between which two calls it lies.
  StepOperation HostWorkBefore(const RowSums& row, const HostSums& sums) const {
    if (sums.count == 0) return {};
    StepOperation host = Placed(row);
    host.name = "host work";
    host.count = sums.count / steps_.steps;
    host.idle_us = Mean(sums.time_ns);
    if (!sums.after_ns.empty()) {
      const Frames before = FramesOf(*timeline_.program, ActionAt(Largest(sums.after_ns)));
      if (!before.empty()) host.after = before[0];
      if (ActionOf(row).kind() == pb::Action::KIND_PAUSE) host.frames = before;
    }
    return host;
  }

  Observations TransformsOf(const RowSums& row) const {
    std::vector<std::pair<uint32_t, std::pair<double, double>>> sums(row.transforms.begin(),
                                                                     row.transforms.end());
    std::ranges::stable_sort(sums, std::greater(), [](const auto& it) { return it.second; });
    Observations observations(sums.size());
    for (size_t i = 0; i < sums.size(); ++i)
      observations[i] = transforms_[sums[i].first].observation;
    return observations;
  }

  std::string NameOf(const RowSums& row) const {
    return row.transforms.empty() ? NameOfAction(*timeline_.program, ActionOf(row))
                                  : NameOfTransforms(TransformsOf(row));
  }

  void JudgeTransforms(const RowSums& row, StepOperation& operation) const {
    std::map<Bound, double> bounds_ns;
    double bytes = 0;
    double roof_share = 0;
    for (const auto& [index, sums] : row.transforms) {
      const Observation& it = *transforms_[index].observation;
      bounds_ns[it.resident_verdict.bound] += sums.first;
      bytes += it.has_traffic() && !it.traffic.is_lower_bound()
                   ? it.traffic.level_bytes * sums.second
                   : NAN;
      roof_share += it.traffic.roof_share.value_or(NAN) * sums.first / (row.gpu_ns + row.idle_ns);
    }
    if (std::isfinite(bytes)) operation.bytes = bytes / steps_.steps;
    if (std::isfinite(bytes + roof_share)) operation.roof_share = roof_share;
    const Bound bound = Largest(bounds_ns);
    operation.bound =
        bounds_ns[bound] >= kAgreeing * (row.gpu_ns + row.idle_ns) ? bound : Bound::kUnknown;
    if (row.idle_ns > row.gpu_ns) operation.bound = Bound::kLatency;
  }

  StepOperation OperationOf(const RowSums& row) const {
    StepOperation operation = Placed(row);
    const pb::Action::Kind kind = *(operation.kind = ActionOf(row).kind());
    operation.name = NameOf(row);
    operation.transforms = TransformsOf(row);
    operation.is_fft_kernel = timeline_.fft_kernels[Largest(row.actions_ns)];
    operation.part = row.parts_ns.empty() ? StepPart::kGaps : Largest(row.parts_ns);
    operation.count = row.count / steps_.steps;
    operation.gpu_us = Mean(row.gpu_ns);
    operation.idle_us = Mean(row.idle_ns);
    for (const auto& [awaited, time_ns] : row.waits_ns) operation.waits_us += Mean(time_ns);
    if (!row.waits_ns.empty()) operation.waits_for = NameOf(rows_[Largest(row.waits_ns)]);
    if (!row.transforms.empty()) {
      if (operation.transforms[0]->on_gpu()) JudgeTransforms(row, operation);
    } else if (row.bytes > 0 && kind != pb::Action::KIND_PLAN) {
      // Like a kernel, a copy within the GPU reads and writes its bytes.
      operation.bytes = row.bytes / steps_.steps * (kind == pb::Action::KIND_DEVICE_COPY ? 2 : 1);
      if (IsHostCopy(kind))
        operation.bound =
            row.bytes >= kLargeCopyBytes * row.count ? Bound::kTransfer : Bound::kLatency;
    }
    if (!row.work_ns.empty() && operation.gpu_us > 0 && operation.count > 0 && !IsHostCopy(kind)) {
      const double run_ns = 1e3 * operation.gpu_us / operation.count;
      JudgeOperation(timeline_.rates->Count(row.work_ns, run_ns), Roof(), operation);
    }
    return operation;
  }

  const AccountedSteps& steps_;
  const StepGroup* group_ = nullptr;
  const ProcessTimeline& timeline_;
  const std::deque<Moment>& moments_;
  const std::vector<KnownTransform>& transforms_;
  std::deque<RowSums> rows_;
  std::set<uint32_t> devices_;
  std::vector<size_t> row_of_action_;
  std::map<std::tuple<std::string, uint32_t, bool, bool>, size_t> row_of_key_;
};

}  // namespace

void AccountFor(const AccountedSteps& steps, const ProcessTimeline& timeline,
                const std::deque<Moment>& moments, const std::vector<KnownTransform>& transforms,
                ProgramLoop& loop) {
  Accountant(steps, timeline, moments, transforms).Fill(loop);
}

}  // namespace fftprof
