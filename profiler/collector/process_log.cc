#include "profiler/collector/process_log.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "core/capture/names.h"
#include "core/problem/spelling.h"
#include "profiler/gpu/cupti_outcome.h"

namespace fftprof::collector {

ProcessLog::ProcessLog(Totals& totals)
    : totals_(totals),
      number_(totals.program.processes() + 1),
      plans_(totals.program),
      attribution_(totals),
      facts_(totals.program, number_),
      cpu_(totals, number_, plans_, facts_) {
  totals.program.set_processes(number_);
}

ProcessLog::~ProcessLog() {
  SetWatched(false);
  On(wire::Selected{wire::Now(), false});
  totals_.OfferSelectedTime(selected_ns_);
  if (executed_ && !heard_of_cupti_) totals_.AddBlindness(pb::Blindness::CAUSE_NOT_STARTED, "");
  if (!flush_fault_.empty() && attribution_.unanswered() > 0)
    totals_.AddBlindness(pb::Blindness::CAUSE_FAILED, flush_fault_);
  if (!interrupted_) FFTPROF_ADD(totals_.program, lost_records, attribution_.unanswered());
}

template <typename... Events>
bool ProcessLog::Dispatch(wire::Kind kind, absl::string_view body) {
  const auto attempt = [&]<typename Event>(Event* /*type*/) {
    if (kind != Event::kKind || body.size() < sizeof(Event)) return false;
    Event event;
    std::memcpy(&event, body.data(), sizeof event);
    if constexpr (requires { On(event, body); }) {
      On(event, body.substr(sizeof event));
    } else {
      On(event);
    }
    return true;
  };
  return (attempt(static_cast<Events*>(nullptr)) || ...);
}

size_t ProcessLog::Consume(absl::string_view bytes) {
  size_t used = 0;
  for (wire::Header header{}; bytes.size() - used >= sizeof header;
       used += sizeof header + header.bytes) {
    std::memcpy(&header, bytes.data() + used, sizeof header);
    const absl::string_view body = bytes.substr(used + sizeof header, header.bytes);
    if (body.size() < header.bytes) break;
    if (!Dispatch<wire::CpuCall, wire::Work, wire::Launch, wire::CpuPlanned, wire::SourceLine,
                  wire::Begin, wire::End, wire::Enter, wire::Leave, wire::Copy, wire::Ranges,
                  wire::Node, wire::Name, wire::Planned, wire::Device, wire::Failure, wire::Context,
                  wire::GraphGone, wire::GraphUpdate, wire::Cupti, wire::WorkAreaGiven,
                  wire::Declared, wire::Counted, wire::HostMemory, wire::Frame, wire::Stack,
                  wire::Selected, wire::Check, wire::Checked, wire::OutOfMemory>(header.kind, body))
      FFTPROF_ADD(totals_.program, lost_events, 1);
  }
  return used;
}

ProcessLog::OpenCall* ProcessLog::FindCall(uint64_t id) {
  const auto found = calls_.find(id);
  return found == calls_.end() ? nullptr : &found->second;
}

std::optional<uint32_t> ProcessLog::ActionAt(Place place) {
  const Sequences::Call* call = totals_.sequences.Find(place);
  return call == nullptr ? std::nullopt : std::optional(call->action);
}

StackId ProcessLog::StackOf(uint32_t id) {
  if (const auto known = stacks_.find(id); known != stacks_.end()) return known->second;
  const StackId stack = id == 0 ? kNoStack : totals_.stacks.New();
  return stack == kNoStack ? stack : stacks_[id] = stack;
}

void ProcessLog::On(const wire::Frame& frame, absl::string_view text) {
  totals_.stacks.Add(StackOf(frame.stack), frame, text);
}

void ProcessLog::On(const wire::Enter& enter) {
  constexpr std::array kActions = {pb::Action::KIND_KERNEL,   pb::Action::KIND_GRAPH,
                                   pb::Action::KIND_COPY,     pb::Action::KIND_WAIT,
                                   pb::Action::KIND_ALLOCATE, pb::Action::KIND_SET_UP};
  const Action action{
      .kind = kActions[std::min(static_cast<size_t>(enter.kind), kActions.size() - 1)],
      .name = NameOf(enter.name),
      .stack = StackOf(enter.stack)};
  const Place place = threads_[enter.thread].entered =
      totals_.sequences.AddCall(number_, action, enter.thread, enter.time_ns);
  if (enter.kind == wire::DriverCall::kWait || enter.kind == wire::DriverCall::kAllocate) return;
  attribution_.OnForeignLaunch(
      enter.correlation, {place, enter.kind == wire::DriverCall::kKernel ? action.name : kNoName});
}

void ProcessLog::On(const wire::Leave& leave) {
  LeaveCall(std::exchange(threads_[leave.thread].entered, {}), leave.time_ns, leave.tracer_ns);
}

void ProcessLog::EnterCall(OpenCall& open, Action action) {
  action.stack = StackOf(open.begin.stack);
  open.place = totals_.sequences.AddCall(number_, action, open.begin.thread, open.begin.time_ns);
  if (Sequences::Call* call = totals_.sequences.Find(open.place))
    std::tie(call->input, call->output) = std::pair(open.begin.input, open.begin.output);
}

void ProcessLog::LeaveCall(Place place, int64_t end_ns, int64_t tracer_ns) {
  if (Sequences::Call* call = totals_.sequences.Find(place))
    std::tie(call->end_ns, call->tracer_ns) = std::pair(end_ns, tracer_ns);
}

void ProcessLog::On(const wire::Selected& selected) {
  if (selected.selected == selected_since_ns_.has_value()) return;
  const Span limits = totals_.Limits();
  const int64_t now_ns = std::clamp(selected.time_ns, limits.start_ns, limits.end_ns);
  if (selected.selected) {
    selected_since_ns_ = now_ns;
    return LeaveCall(std::exchange(pause_, {}), now_ns, 0);
  }
  selected_ns_ += now_ns - *std::exchange(selected_since_ns_, std::nullopt);
  follows_gap_ = true;
  if (now_ns > limits.start_ns && now_ns < limits.end_ns)
    pause_ = totals_.sequences.AddCall(number_, {pb::Action::KIND_PAUSE}, 0, now_ns);
}

void ProcessLog::On(const wire::Name& name, absl::string_view text) {
  if (name.id > limit::kAwaited) return;
  if (name.id >= names_.size()) names_.resize(name.id + 1);
  names_[name.id] = totals_.names.Kernel(text);
}

void ProcessLog::On(const wire::Ranges& ranges, absl::string_view text) {
  threads_[ranges.thread].ranges = totals_.names.Ranges(text);
}

void ProcessLog::On(const wire::Device& device, absl::string_view text) {
  const uint32_t gpu = totals_.GpuIndex(device, text);
  if (!gpus_.insert_or_assign(device.ordinal, gpu).second || !is_watched_) return;
  pb::TracedGpu::User& user = *totals_.program.mutable_gpus(static_cast<int>(gpu))->add_users();
  user.set_process(number_);
  user.set_device(device.ordinal);
}

void ProcessLog::On(const wire::HostMemory& memory) {
  const auto index = gpus_.find(memory.ordinal);
  if (index == gpus_.end()) return;
  pb::Gpu& gpu = *totals_.program.mutable_gpus(static_cast<int>(index->second))->mutable_gpu();
  gpu.set_integrated(memory.integrated != 0);
  gpu.set_coherent(memory.coherent != 0);
}

void ProcessLog::Locate(int32_t device, Plan& plan) const {
  plan.device = std::max(0, device);
  if (const auto gpu = gpus_.find(device); gpu != gpus_.end()) plan.gpu = gpu->second;
}

void ProcessLog::On(const wire::Planned& planned, absl::string_view caller) {
  const OpenCall* open = FindCall(planned.call);
  const bool inherited = open == nullptr || !open->plan;
  const std::shared_ptr<Plan> plan =
      inherited ? std::make_shared<Plan>(totals_, number_) : open->plan;
  plan->geometry = planned.geometry;
  Locate(planned.device, *plan);
  plan->work_bytes = planned.work_bytes;
  plan->own_work_area = planned.own_work_area;
  if (!inherited) plan->action = ActionAt(open->place);
  if (!inherited || !caller.empty()) plan->library = LibraryAt(caller);
  plan->cost.set_plans(inherited ? 0 : 1);
  if (plan->gpu) totals_.NoteCufftVersion(*plan->gpu, planned.cufft_version);
  plans_.Add(planned.plan, plan);
}

void ProcessLog::On(const wire::WorkAreaGiven& given) {
  if (Plan* plan = plans_.Use(given.plan)) plan->own_work_area = false;
}

void ProcessLog::On(const wire::Begin& begin) {
  if (begin.unselected) {
    plans_.Remove(begin.plan, begin.time_ns);
    return attribution_.OnPlanDestroyed();
  }
  OpenCall& open = calls_[begin.call] = {begin};
  if (begin.kind == wire::CallKind::kDestroy) {
    open.plan = plans_.Remove(begin.plan, begin.time_ns);
    attribution_.OnPlanDestroyed();
    return EnterCall(open, {pb::Action::KIND_DESTROY_PLAN});
  }
  Thread& thread = threads_[begin.thread];
  if (begin.kind == wire::CallKind::kPlan) {
    open.plan =
        thread.created ? std::move(thread.created) : std::make_shared<Plan>(totals_, number_);
    open.plan->device = thread.device;
    return EnterCall(open, {pb::Action::KIND_PLAN});
  }
  Plan* plan = plans_.Use(begin.plan);
  if (plan != nullptr) plan->NoteCall(begin);
  BeginExecution(open, plan != nullptr ? plan->RowFor(begin.input == begin.output, begin.inverse)
                                       : totals_.RowOf(std::nullopt, kUnknownPlan));
}

void ProcessLog::BeginExecution(OpenCall& open, Row& row) {
  const wire::Begin& begin = open.begin;
  const NameId ranges = threads_[begin.thread].ranges;
  open.call = {&row, begin.call, begin.input, begin.output, std::exchange(follows_gap_, false)};
  if (!begin.captured) return EnterCall(open, {pb::Action::KIND_TRANSFORM, ranges, &row});
  open.captured = std::make_shared<CapturedCall>(CapturedCall{open.call, begin, ranges});
}

Row& ProcessLog::DeclaredRow(const wire::Declared& declared, absl::string_view text) {
  auto& rows = declared_rows_[declared.device];
  if (const auto known = rows.find(text); known != rows.end()) return *known->second;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits(absl::ByChar('\0'), 1));
  const absl::StatusOr<Problem> problem = ParseProblem(parts.first);
  const auto gpu = gpus_.find(declared.device);
  Row& row = totals_.RowOf(gpu == gpus_.end() ? std::nullopt : std::optional(gpu->second),
                           problem.ok() ? Spell(*problem) : parts.first, parts.second);
  if (rows.size() < limit::kTransforms) rows.emplace(text, &row);
  return row;
}

void ProcessLog::On(const wire::Declared& declared, absl::string_view text) {
  Row& row = DeclaredRow(declared, text);
  BeginExecution(calls_[declared.begin.call] = {declared.begin}, row);
  const pb::Declaration& known = row.totals.declared();
  if (!declared.wants_counters || !row.totals.has_declared() || known.has_counters() ||
      known.has_unit_counters() || known.has_counters_unavailable())
    return;
  pb::Unavailable& why = *row.totals.mutable_declared()->mutable_counters_unavailable();
  why.set_cause("no call could be counted");
  why.set_remedy(
      "That takes a working CUPTI, and a call after the first that is not captured into a graph, "
      "while no other thread is in a range.");
}

void ProcessLog::On(const wire::Counted& counted, absl::string_view text) {
  follows_gap_ = true;
  FFTPROF_ADD(totals_.program, counting_ns, std::max<int64_t>(0, counted.spent_ns));
  const OpenCall* open = FindCall(counted.call);
  if (open == nullptr || open->call.row == nullptr || !open->call.row->totals.has_declared())
    return;
  pb::Declaration& declared = *open->call.row->totals.mutable_declared();
  FFTPROF_ADD(declared, paused_calls, 1);
  if (counted.counts.has_any()) {
    StoreCounts(counted.counts, declared);
    declared.clear_counters_unavailable();
  } else if (!text.empty() && !declared.has_counters() && !declared.has_unit_counters()) {
    *declared.mutable_counters_unavailable() = ExplainCupti({counted.fault, std::string(text)});
  }
}

void ProcessLog::On(const wire::End& end) {
  const auto found = calls_.find(end.call);
  if (found == calls_.end()) return;
  const OpenCall& open = found->second;
  const Span span{open.begin.time_ns, std::max(open.begin.time_ns, end.time_ns)};
  LeaveCall(open.place, end.time_ns, end.tracer_ns);
  if (open.plan) {
    EndPlanning(open, span);
  } else if (open.call.row != nullptr && !open.failed) {
    EndExecution(open, span);
  }
  calls_.erase(found);
}

void ProcessLog::EndExecution(const OpenCall& open, Span span) {
  Row& row = *open.call.row;
  executed_ = true;
  if (open.captured) return FFTPROF_ADD(row.totals, captured_calls, 1);
  const NameId ranges = threads_[open.begin.thread].ranges;
  CountCall(open.begin, ranges, totals_.SinceStart(span.start_ns), row);
  if (!row.totals.has_first_host_ns()) row.totals.set_first_host_ns(span.end_ns - span.start_ns);
  FFTPROF_ADD(row.totals, host_ns, span.end_ns - span.start_ns);
}

void ProcessLog::EndPlanning(const OpenCall& open, Span span) {
  Plan& plan = *open.plan;
  attribution_.OnPlanning(open.plan, span);
  if (open.begin.kind == wire::CallKind::kDestroy)
    return FFTPROF_ADD(plan.cost, destroy_ns, span.end_ns - span.start_ns);
  FFTPROF_ADD(plan.cost, make_ns, span.end_ns - span.start_ns);
  Thread& thread = threads_[open.begin.thread];
  thread.device = plan.device;
  if (!plan.geometry) {
    thread.created = open.plan;
    return;
  }
  plan.made = span;
}

void ProcessLog::On(const wire::Failure& failure, absl::string_view text) {
  OpenCall* open = FindCall(failure.call);
  if (open == nullptr) return;
  open->failed = true;
  Row* row = open->call.row;
  if (open->plan) {
    open->plan->geometry = failure.geometry;
    Locate(failure.device, *open->plan);
    row = &open->plan->RowFor(false, false);
  }
  if (row == nullptr) return;
  for (pb::FailedCalls& known : *row->totals.mutable_failures()) {
    if (known.function() == text && known.result() == failure.result)
      return FFTPROF_ADD(known, count, 1);
  }
  pb::FailedCalls& failed = *row->totals.add_failures();
  failed.set_function(std::string(text));
  failed.set_result(failure.result);
  failed.set_count(1);
  if (failure.free_bytes >= 0) failed.set_free_bytes(failure.free_bytes);
  plans_.DescribeLivePlans(failed);
}

// The call is timed from when the check of its input has been launched.
void ProcessLog::On(const wire::Check& check) {
  OpenCall* open = FindCall(check.call);
  const Plan* plan =
      open == nullptr || open->call.row == nullptr ? nullptr : plans_.Use(open->begin.plan);
  if (plan == nullptr) return;
  if (const std::optional<uint32_t> action = ActionAt(open->place))
    facts_.OnLaunched(check, *action, *plan->geometry);
  if (!check.of_output) PostponeStart(*open, check.time_ns);
}

void ProcessLog::On(const wire::OutOfMemory& failure) {
  auto& failures = *totals_.program.mutable_failed_allocations();
  if (failures.size() >= limit::kFailedAllocations) failures.DeleteSubrange(0, 1);
  pb::FailedAllocation& failed = *failures.Add();
  if (const auto action = ActionAt(threads_[failure.thread].entered)) failed.set_action(*action);
  failed.set_process(number_);
  if (const auto gpu = gpus_.find(failure.device); gpu != gpus_.end()) failed.set_gpu(gpu->second);
  failed.set_time_ns(std::max<int64_t>(0, totals_.SinceStart(failure.time_ns)));
  failed.set_wanted_bytes(std::max<int64_t>(0, failure.wanted_bytes));
  if (failure.free_bytes >= 0) failed.set_free_bytes(failure.free_bytes);
}

void ProcessLog::On(const wire::Launch& launch) {
  OpenCall* open = FindCall(launch.call);
  if (open == nullptr) return;
  if (launch.kind == wire::LaunchKind::kCheck)
    return attribution_.OnForeignLaunch(launch.correlation,
                                        {.place = open->place, .is_check = true});
  attribution_.OnLaunch(launch.correlation, {.call = open->call,
                                             .plan = open->plan,
                                             .place = open->place,
                                             .position = open->launches++,
                                             .name = NameOf(launch.name),
                                             .is_graph = launch.kind == wire::LaunchKind::kGraph});
}

void ProcessLog::On(const wire::Node& node) {
  NodeTag tag;
  if (const OpenCall* open = FindCall(node.call); open != nullptr && open->captured)
    tag = {open->captured, open->captured->nodes++, NameOf(node.name)};
  attribution_.graphs().Add(node, std::move(tag));
}

// A call that has to start CUDA is timed from when the context is there.
void ProcessLog::On(const wire::Context& context) {
  FFTPROF_ADD(totals_.program, context_ns, std::max<int64_t>(0, context.end_ns - context.start_ns));
  if (OpenCall* open = FindCall(context.call)) PostponeStart(*open, context.end_ns);
}

void ProcessLog::PostponeStart(OpenCall& open, int64_t start_ns) {
  open.begin.time_ns = start_ns;
  if (Sequences::Call* call = totals_.sequences.Find(open.place)) call->start_ns = start_ns;
}

void ProcessLog::SetWatched(bool watched) {
  if (std::exchange(is_watched_, watched) != watched) totals_.watched_processes += watched ? 1 : -1;
}

void ProcessLog::On(const wire::Cupti& cupti, absl::string_view text) {
  using wire::CuptiState;
  if (cupti.state != CuptiState::kWantsCounters) heard_of_cupti_ = true;
  switch (cupti.state) {
    case CuptiState::kTracing:
      return SetWatched(true);
    case CuptiState::kWantsCounters:
      totals_.has_other_profiler = true;
      return;
    case CuptiState::kDropped:
      return FFTPROF_ADD(totals_.program, lost_records, std::max<int64_t>(0, cupti.value));
    case CuptiState::kFlushFailed:
      flush_fault_ = absl::StrCat("cuptiActivityFlushAll gave error ", cupti.value);
      return;
    case CuptiState::kNoDriver:
      return totals_.AddBlindness(pb::Blindness::CAUSE_NO_DRIVER, "");
    case CuptiState::kNotFound:
      return totals_.AddBlindness(pb::Blindness::CAUSE_NO_CUPTI, "");
    case CuptiState::kTooOld:
      return totals_.AddBlindness(pb::Blindness::CAUSE_OLD_CUPTI, "");
    case CuptiState::kHeld:
      return totals_.AddBlindness(pb::Blindness::CAUSE_HELD, "");
    case CuptiState::kYielded:
      SetWatched(false);
      return totals_.AddBlindness(pb::Blindness::CAUSE_YIELDED, "");
    case CuptiState::kFailed:
      return totals_.AddBlindness(
          pb::Blindness::CAUSE_FAILED,
          cupti.value == 0 ? "" : absl::StrCat(text, " gave error ", cupti.value));
  }
}

}  // namespace fftprof::collector
