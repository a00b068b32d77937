#include "core/capture/validate.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "core/base/status.h"
#include "core/capture/capture.h"
#include "core/capture/library.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

// Far outside any real figure, and near enough to 1 that sums, products and ratios stay finite.
constexpr double kLargest = 1e17;
constexpr double kSmallest = 1e-6;

bool IsPositive(double value) { return value >= kSmallest && value <= kLargest; }
bool IsAmount(double value) { return value >= 0 && value <= kLargest; }

bool ArePositive(std::initializer_list<double> values) {
  return std::all_of(values.begin(), values.end(), IsPositive);
}

bool AreSamples(const google::protobuf::RepeatedField<double>& values) {
  return !values.empty() && std::all_of(values.begin(), values.end(), IsPositive);
}

template <typename... Values>
bool AreAmounts(Values... values) {
  return (IsAmount(static_cast<double>(values)) && ...);
}

absl::Status Require(bool holds, const char* what) {
  return holds ? absl::OkStatus() : Failed("impossible ", what);
}

bool IsSpan(int64_t start_ns, int64_t end_ns) {
  constexpr auto kLimit = static_cast<int64_t>(kLargest);
  return -kLimit <= start_ns && start_ns <= end_ns && end_ns <= kLimit;
}

absl::Status ValidateTrace(const pb::Trace& trace) {
  RETURN_IF_ERROR(
      Require(AreAmounts(trace.lost_records(), trace.unattributed_records()), "record counts"));
  for (const pb::Kernel& kernel : trace.kernels()) {
    RETURN_IF_ERROR(Require(
        AreAmounts(kernel.blocks(), kernel.threads_per_block(), kernel.local_memory_total_bytes()),
        "kernel dimensions"));
  }
  for (const pb::TracedCall& call : trace.calls()) {
    RETURN_IF_ERROR(Require(IsSpan(1, call.duration_ns()), "length of a traced call"));
    for (const pb::Operation& operation : call.operations()) {
      RETURN_IF_ERROR(Require(IsSpan(operation.start_ns(), operation.end_ns()) &&
                                  IsSpan(operation.launch_start_ns(), operation.launch_end_ns()) &&
                                  AreAmounts(operation.bytes()),
                              "times in a trace"));
      RETURN_IF_ERROR(Require(operation.kind() != pb::Operation::KIND_KERNEL ||
                                  operation.kernel() < static_cast<uint32_t>(trace.kernels_size()),
                              "kernel index"));
    }
  }
  return absl::OkStatus();
}

bool AreValidCounters(const pb::Counters& counters) {
  return AreAmounts(counters.dram_read_bytes(), counters.dram_write_bytes(), counters.l2_bytes(),
                    counters.range_ns(), counters.issue_percent(), counters.l1_percent(),
                    counters.fp64_percent());
}

absl::Status ValidateMeasurement(const pb::Measurement& measurement) {
  RETURN_IF_ERROR(ParseProblem(measurement.problem()).status());
  if (FindTiming(measurement, pb::SCENARIO_RESIDENT) == nullptr) {
    return Failed("a measurement has no resident timing");
  }
  for (const pb::Timing& timing : measurement.timings()) {
    RETURN_IF_ERROR(
        Require(AreSamples(timing.wall_us()) &&
                    std::all_of(timing.device_us().begin(), timing.device_us().end(), IsAmount),
                "timing samples"));
    RETURN_IF_ERROR(ValidateTrace(timing.trace()));
  }
  for (const pb::AliasedRun& run : measurement.aliased_runs())
    RETURN_IF_ERROR(Require(AreSamples(run.device_us()), "times on aliased memory"));
  RETURN_IF_ERROR(ValidateTrace(measurement.empty_kernel()));
  const pb::FirstCall& first = measurement.first_call();
  RETURN_IF_ERROR(Require(AreAmounts(first.context_us(), first.plan_us(), first.allocate_us()) &&
                              (!measurement.has_first_call() || IsPositive(first.execute_us())),
                          "first-call times"));
  RETURN_IF_ERROR(Require(
      AreValidCounters(measurement.counters()) && AreValidCounters(measurement.unit_counters()),
      "counter values"));
  RETURN_IF_ERROR(
      Require(!measurement.has_energy() ||
                  ArePositive({measurement.energy().watts(), measurement.energy().call_us()}),
              "energy"));
  return Require(
      AreAmounts(measurement.work_area_bytes(), measurement.output_error(),
                 measurement.cached_transform_us(), measurement.empty_call_us(),
                 measurement.conditions().cpu_share(), measurement.fftw_plan().threads()),
      "figures in a measurement");
}

bool AreValidRoofs(const pb::Roofs& roofs) {
  if (!ValidateTrace(roofs.empty_kernel()).ok() ||
      !AreAmounts(roofs.tracing().added_us(), roofs.tracing().call_us()) ||
      !ArePositive(
          {roofs.dram_gbs(), roofs.cache_gbs(), roofs.fp32_gflops(), roofs.fp64_gflops()})) {
    return false;
  }
  const auto is_link = [](const pb::LinkRoof& link) {
    return ArePositive({link.to_device_gbs(), link.to_host_gbs()}) && IsAmount(link.fixed_us());
  };
  return !RunsOnGpu(roofs.backend()) ||
         ((!roofs.has_pinned() || is_link(roofs.pinned())) && is_link(roofs.pageable()) &&
          ArePositive({roofs.launch_us(), roofs.launch_and_wait_us()}));
}

bool IsValidGpu(const pb::Gpu& gpu) {
  const auto is_small = [](int32_t count) { return count >= 0 && count <= 1'000'000; };
  return std::ranges::all_of(std::array{gpu.compute_major(), gpu.compute_minor(),
                                        gpu.multiprocessors(), gpu.threads_per_multiprocessor()},
                             is_small) &&
         AreAmounts(gpu.shared_memory_per_block_bytes(), gpu.l2_bytes(), gpu.memory_bytes()) &&
         (gpu.datasheet_dram_gbs() == 0 || IsPositive(gpu.datasheet_dram_gbs())) &&
         (!gpu.has_datasheet_fp32_gflops() ||
          ArePositive({gpu.datasheet_dram_gbs(), gpu.datasheet_fp32_gflops(),
                       gpu.datasheet_fp64_gflops()}));
}

template <typename Items, typename Predicate>
bool Each(const Items& items, Predicate holds) {
  return std::all_of(items.begin(), items.end(), holds);
}

template <typename Named>
bool HasValidName(const Named& named, const pb::Program& program) {
  return !named.has_name() || std::cmp_less(named.name(), program.names_size());
}

bool AreValidTotals(const google::protobuf::RepeatedPtrField<pb::WorkTotal>& totals,
                    const pb::Program& program) {
  return Each(totals, [&](const pb::WorkTotal& total) {
    const pb::Kernel& kernel = total.kernel();
    return HasValidName(total, program) && total.count() > 0 &&
           AreAmounts(total.count(), total.time_ns(), kernel.blocks(), kernel.threads_per_block(),
                      kernel.local_memory_total_bytes());
  });
}

bool IsValidCpuPlanning(const pb::Transform& row) {
  const pb::CpuPlanning& cpu = row.cpu();
  return !RunsOnGpu(cpu.backend()) && !row.has_declared() && !row.has_gpu() &&
         AreAmounts(cpu.plan().threads()) &&
         (!cpu.has_measured_us() || ArePositive({cpu.estimated_us(), cpu.measured_us()}));
}

bool IsValidTransform(const pb::Transform& row, const pb::Program& program) {
  const auto is_planning = [](const pb::Planning* it) {
    return AreAmounts(it->plans(), it->make_ns(), it->destroy_ns(), it->overlap_ns(), it->kernels(),
                      it->kernel_ns());
  };
  const auto are_copies = [](const pb::Copies* it) {
    return AreAmounts(it->count(), it->calls(), it->bytes(), it->time_ns(), it->pageable_bytes(),
                      it->pageable_ns(), it->by_order());
  };
  const auto is_range = [&](const pb::RangeTotal& range) {
    return range.has_name() && HasValidName(range, program) && AreAmounts(range.calls());
  };
  const auto is_failure = [](const pb::FailedCalls& it) {
    return AreAmounts(it.count(), it.free_bytes(), it.live_plans(), it.live_work_bytes());
  };
  return (!row.has_cpu() || IsValidCpuPlanning(row)) &&
         (!row.has_gpu() || std::cmp_less(row.gpu(), program.gpus_size())) &&
         AreAmounts(row.calls(), row.replayed_calls(), row.timed_calls(), row.captured_calls(),
                    row.host_ns(), row.first_host_ns(), row.work_area_bytes(), row.overlap_ns(),
                    row.crowded_ns(), row.idle_ns(), row.pause_ns(), row.closely_followed_calls(),
                    row.independent_repeats(), row.host_memory_calls(),
                    row.managed_memory_calls()) &&
         std::max(row.timed_calls(), row.replayed_calls()) <= row.calls() &&
         AreValidCounters(row.declared().counters()) &&
         AreValidCounters(row.declared().unit_counters()) && AreAmounts(row.own_overlap_ns()) &&
         AreAmounts(row.declared().paused_calls()) &&
         Each(std::array{&row.first_plans(), &row.remade_plans(), &row.duplicate_plans()},
              is_planning) &&
         Each(std::array{&row.to_device(), &row.to_host()}, are_copies) &&
         AreValidTotals(row.work(), program) && AreValidTotals(row.neighbours(), program) &&
         Each(row.ranges(), is_range) && Each(row.failures(), is_failure);
}

template <typename Indices>
bool AreBelow(const Indices& indices, int count) {
  return Each(indices, [&](uint32_t index) { return std::cmp_less(index, count); });
}

bool IsValidWindow(const pb::Window& it, int actions) {
  // A year, so that sums of times stay in range.
  constexpr int64_t kLongestNs = 32'000'000'000'000'000;
  const auto is_length = [](int64_t length) { return length >= 0 && length <= kLongestNs; };
  const auto is_time = [](int64_t time_ns) {
    return time_ns >= -kLongestNs && time_ns <= kLongestNs;
  };
  const auto are = [](int size, std::initializer_list<int> sizes) {
    return Each(sizes, [&](int other) { return other == size; });
  };
  int64_t start_ns = 0;
  return are(it.call_action_size(),
             {it.call_thread_size(), it.call_start_ns_size(), it.call_duration_ns_size(),
              it.call_tracer_ns_size(), it.call_input_size(), it.call_output_size()}) &&
         are(it.work_call_size(),
             {it.work_action_size(), it.work_device_size(), it.work_stream_size(),
              it.work_start_ns_size(), it.work_duration_ns_size(), it.work_bytes_size()}) &&
         it.skipped_action_size() == it.skipped_calls_size() &&
         AreBelow(it.call_action(), actions) && AreBelow(it.work_action(), actions) &&
         AreBelow(it.skipped_action(), actions) &&
         AreBelow(it.work_call(), it.call_action_size()) &&
         Each(it.call_start_ns(),
              [&](int64_t ns) { return is_time(ns) && is_time(start_ns += ns); }) &&
         Each(it.work_start_ns(), is_time) && Each(it.call_duration_ns(), is_length) &&
         Each(it.call_tracer_ns(), is_length) && Each(it.work_duration_ns(), is_length) &&
         Each(it.work_bytes(), is_length) && Each(it.skipped_calls(), is_length);
}

bool AreValidSequences(const pb::Program& program) {
  const auto is_site = [&](const pb::Site& it) {
    return AreBelow(it.frames(), program.frames_size());
  };
  const auto is_action = [&](const pb::Action& it) {
    return it.has_kind() && HasValidName(it, program) &&
           (!it.has_site() || std::cmp_less(it.site(), program.sites_size())) &&
           (it.has_transform() ? std::cmp_less(it.transform(), program.transforms_size())
                               : it.kind() != pb::Action::KIND_TRANSFORM);
  };
  const auto is_call = [&](uint32_t action) {
    return program.actions(static_cast<int>(action)).kind() != pb::Action::KIND_CHECK;
  };
  const auto is_window = [&](const pb::Window& it) {
    return IsValidWindow(it, program.actions_size()) && Each(it.call_action(), is_call);
  };
  const pb::Selection& selection = program.selection();
  return Each(program.sites(), is_site) && Each(program.actions(), is_action) &&
         Each(program.windows(), is_window) &&
         AreAmounts(selection.delay_ns(), selection.duration_ns(), selection.run_ns());
}

bool AreValidChecks(const pb::DataChecks& it, const pb::Program& program) {
  return std::cmp_less(it.action(), program.actions_size()) &&
         program.actions(static_cast<int>(it.action())).kind() == pb::Action::KIND_TRANSFORM &&
         it.content_size() == it.call_size() && it.facts_size() == it.call_size() &&
         Each(it.call(), [](int64_t call) { return call > 0; });
}

bool IsValidMemoryUse(const pb::Program& program) {
  const auto has_valid_action = [&](const auto& it) {
    return !it.has_action() || std::cmp_less(it.action(), program.actions_size());
  };
  const auto is_plan = [&](const pb::HeldPlan& it) {
    return has_valid_action(it) && std::cmp_less(it.transform(), program.transforms_size()) &&
           AreAmounts(it.bytes(), it.calls(), it.made_ns(), it.last_called_ns(), it.destroyed_ns());
  };
  const auto is_failure = [&](const pb::FailedAllocation& it) {
    return has_valid_action(it) && AreAmounts(it.time_ns(), it.wanted_bytes(), it.free_bytes());
  };
  return Each(program.held_plans(), is_plan) && Each(program.failed_allocations(), is_failure);
}

bool IsValidBurst(const pb::Burst& it) {
  const int count = it.duration_ns_size();
  const auto are_percents = [&](const auto* column) {
    return (column->empty() || column->size() == count) && AreBelow(*column, 101);
  };
  const auto are_bytes = [&](const auto* column) {
    return column->size() == count &&
           Each(*column, [](uint64_t bytes) { return AreAmounts(bytes); });
  };
  return IsSpan(it.start_ns(), it.start_ns()) &&
         Each(it.duration_ns(), [](uint32_t ns) { return ns > 0; }) &&
         Each(std::array{&it.dram_read_bytes(), &it.dram_write_bytes()}, are_bytes) &&
         Each(std::array{&it.issue_percent(), &it.l1_percent(), &it.fp64_percent(),
                         &it.tensor_percent()},
              are_percents);
}

absl::Status ValidateProgram(const pb::Program& program) {
  RETURN_IF_ERROR(Require(
      Each(program.checks(), [&](auto& it) { return AreValidChecks(it, program); }), "data check"));
  RETURN_IF_ERROR(Require(IsValidMemoryUse(program), "account of memory"));
  RETURN_IF_ERROR(Require(AreValidSequences(program), "sequence of calls"));
  for (const pb::TracedGpu& gpu : program.gpus()) {
    RETURN_IF_ERROR(Require(IsValidGpu(gpu.gpu()), "device properties"));
    RETURN_IF_ERROR(Require(!gpu.has_roofs() || AreValidRoofs(gpu.roofs()), "roofs"));
    RETURN_IF_ERROR(Require(Each(gpu.bursts(), IsValidBurst), "samples of counters"));
  }
  for (const pb::Transform& transform : program.transforms())
    RETURN_IF_ERROR(Require(IsValidTransform(transform, program), "totals of a transform"));
  for (const pb::Slice& slice : program.slices()) {
    RETURN_IF_ERROR(Require(std::cmp_less(slice.transform(), program.transforms_size()) &&
                                HasValidName(slice, program) &&
                                IsSpan(slice.start_ns(), slice.start_ns()) &&
                                AreAmounts(slice.duration_ns()),
                            "slice of a timeline"));
  }
  return Require(AreAmounts(program.duration_ns(), program.cpu_fft_ns(), program.fft_ns(),
                            program.fft_span_ns(), program.context_ns(), program.other_work_ns(),
                            program.most_live_plans(), program.plan_cache_needed(),
                            program.lost_records(), program.lost_events(), program.counting_ns()) &&
                     AreValidTotals(program.other_kernels(), program),
                 "totals of a program");
}

absl::Status ValidateVariant(const pb::Variant& variant) {
  ASSIGN_OR_RETURN(const Problem problem, ParseProblem(variant.problem()));
  RETURN_IF_ERROR(Require(Each(variant.replica().pieces(),
                               [](const pb::Replica::Piece& it) {
                                 return AreAmounts(it.bytes(), it.gpu_us(), it.gap_us(),
                                                   it.call_us(), it.wake_us());
                               }),
                          "replica of a step"));
  return Require((!variant.has_batch_per_call() ||
                  (variant.batch_per_call() > 0 && variant.batch_per_call() <= problem.batch)) &&
                     AreAmounts(variant.cpu_threads()),
                 "way to run a batch");
}

absl::Status ValidateSubject(const pb::Subject& subject) {
  RETURN_IF_ERROR(ParseProblem(subject.problem()).status());
  RETURN_IF_ERROR(ValidateVariant(subject.baseline()));
  const pb::Subject::Step& step = subject.step();
  RETURN_IF_ERROR(Require(
      !subject.has_step() ||
          (IsPositive(step.step_us()) &&
           AreAmounts(step.steps(), step.transforms_us(), step.copies_us(), step.stand_ins_us()) &&
           (step.replica_us().empty() || AreSamples(step.replica_us()))),
      "times of a step"));
  return Require(AreAmounts(subject.traced_calls(), subject.traced_us()) &&
                     Each(subject.untried(), [](const auto& it) { return IsAmount(it.time_us()); }),
                 "totals of a subject");
}

absl::Status ValidateExperiment(const pb::Experiment& experiment) {
  RETURN_IF_ERROR(ValidateVariant(experiment.candidate()));
  const auto is_change = [](const pb::Change& change) {
    return change.has_kind() && AreAmounts(change.count()) &&
           (!change.has_problem() || ParseProblem(change.problem()).ok()) &&
           change.shape_size() <= kMaxRank &&
           Each(change.shape(), [](int64_t length) { return IsPositive(length); });
  };
  const auto is_footprint = [](const pb::Footprint* it) {
    return AreAmounts(it->memory_bytes(), it->pinned_bytes(), it->output_error());
  };
  const auto is_bout = [](const pb::Bout& bout) {
    return AreSamples(bout.baseline_us()) && AreSamples(bout.candidate_us()) &&
           bout.baseline_us_size() == bout.candidate_us_size() && bout.baseline_us_size() > 1;
  };
  return Require(
      !experiment.changes().empty() && Each(experiment.changes(), is_change) &&
          Each(std::array{&experiment.baseline_footprint(), &experiment.candidate_footprint()},
               is_footprint) &&
          Each(experiment.bouts(), is_bout),
      "figures in an experiment");
}

bool IsValidPort(const pb::Port& port) {
  const auto is_part = [](const pb::Port::Part& it) {
    return AreAmounts(it.run_us(), it.step_us()) && IsPositive(it.calls()) &&
           (it.has_obstacle() || ParseProblem(it.problem()).ok());
  };
  return IsPositive(port.run_us()) && (!port.has_step_us() || IsPositive(port.step_us())) &&
         AreAmounts(port.cpu_fix()) && Each(port.parts(), is_part);
}

}  // namespace

absl::Status Validate(const pb::Record& record) {
  if (const pb::Rank& rank = record.run().rank(); record.run().has_rank())
    return Require(rank.index() >= 0 && rank.index() < rank.count(), "rank");
  if (record.has_measurement()) return ValidateMeasurement(record.measurement());
  if (record.has_roofs()) return Require(AreValidRoofs(record.roofs()), "roofs");
  if (record.has_program()) return ValidateProgram(record.program());
  if (record.has_port()) return Require(IsValidPort(record.port()), "totals of a CPU program");
  if (record.has_subject()) return ValidateSubject(record.subject());
  if (record.has_experiment()) return ValidateExperiment(record.experiment());
  if (const pb::MemoryLimit& limit = record.memory_limit(); record.has_memory_limit()) {
    return Require(AreAmounts(limit.limit_bytes(), limit.largest_batch(), limit.data_bytes(),
                              limit.work_area_bytes()),
                   "memory limit");
  }
  const pb::Cpu& cpu = record.cpu();
  return Require(
      IsValidGpu(record.gpu()) &&
          AreAmounts(cpu.core_cache_bytes(), cpu.last_cache_bytes(), cpu.all_last_caches_bytes()),
      "device properties");
}

}  // namespace fftprof
