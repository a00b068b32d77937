// A trace in CSV and JSON.

#include "analysis/findings/findings.h"
#include "analysis/program/neighbours.h"
#include "report/subjects/common/fields.h"
#include "report/subjects/trace/loop_report.h"
#include "report/subjects/trace/phrases.h"
#include "report/subjects/trace/trace_report.h"
namespace fftprof {
namespace {

const Fields<pb::Planning> kPlanningFields{
    "`report`: `first`, `remade` and `duplicate` in `planning`",
    {FIELD("plans", it.plans(), "How many were made."),
     FIELD("make_us", Microseconds(it.make_ns()), "The host's time to make them."),
     FIELD("destroy_us", Microseconds(it.destroy_ns()), "The host's time to destroy them."),
     FIELD("overlap_us", Microseconds(it.overlap_ns()), "Of those two, beside other work."),
     FIELD("kernels", it.kernels(), "Launched by planning."),
     FIELD("kernel_us", Microseconds(it.kernel_ns()), "The time of those.")}};

const Fields<pb::Transform> kPlanKindFields{
    "`report`: `traces[].transforms[].planning`",
    {FIELD("first", kPlanningFields(it.first_plans()), "The first plan in each process."),
     FIELD("remade", kPlanningFields(it.remade_plans()), "After an equal one was destroyed."),
     FIELD("duplicate", kPlanningFields(it.duplicate_plans()), "While an equal one was alive.")}};

const Fields<pb::Copies> kCopyFields{
    "`report`: `to_device` and `to_host` in `traces[].transforms[]`",
    {FIELD("count", it.count(), "How many copies there were."),
     FIELD("bytes", it.bytes(), "Their size in all."),
     FIELD("pageable_bytes", it.pageable_bytes(), "Of that, in pageable memory."),
     FIELD("total_us", Microseconds(it.time_ns()), "Their time, without overlap."),
     FIELD("matched_by_order", it.by_order(), "Copies that no address ties to the call.")}};

const Fields<Neighbour> kNeighbourFields{
    "`report`: `traces[].transforms[].neighbours[]`",
    {FIELD("name", it.name, "A kernel or copy that regularly runs next to the calls."),
     FIELD("count", it.count, "How often it ran."),
     FIELD("total_us", it.time_us, "Its time in all."),
     FIELD_IF("kind", it.chore != Chore::kNone, Name(it.chore),
              "`shift`, `scaling`, `mirroring` or `copy`.")}};

const Fields<pb::FailedCalls> kFailedCallFields{
    "`report`: `traces[].transforms[].failures[]`",
    {FIELD("function", it.function(), "The cuFFT function."),
     FIELD("error", CufftResultName(it.result()), "What it returned."),
     STORED(it, count, "How often."), STORED(it, live_plans, "At the first failure."),
     STORED(it, live_work_bytes, "In the work areas that cuFFT allocated for those."),
     STORED(it, free_bytes, "On the GPU at that time.")}};

// A part of a trace, whose names are in the trace.
template <typename Part>
struct InTrace {
  const TraceResult& trace;
  const Part& part;
};

template <typename Part, typename Parts>
Json ArrayIn(const TraceResult& trace, const Parts& parts, const Fields<InTrace<Part>>& fields) {
  return ArrayOf(parts, [&](const Part& part) { return fields({trace, part}); });
}

const Fields<InTrace<pb::WorkTotal>> kWorkFields{
    "`report`: `traces[].other_kernels[]` and `traces[].transforms[].kernels[]`",
    {FIELD("name", ShortNameOf(it.trace, it.part), "Its short name."),
     FIELD_IF("mangled_name", it.part.has_name(), it.trace.NameOf(it.part.name()),
              "As CUPTI reports it."),
     FIELD("count", it.part.count(), "How often it ran."),
     FIELD("total_us", Microseconds(it.part.time_ns()), "Its time in all."),
     STORED(it.part.kernel(), blocks, "In its grid."),
     STORED(it.part.kernel(), threads_per_block, "As launched.")}};

const Fields<InTrace<pb::RangeTotal>> kRangeFields{
    "`report`: `traces[].transforms[].ranges[]`",
    {FIELD("path", it.trace.NameOf(it.part.name()), "NVTX ranges, outermost first."),
     FIELD("calls", it.part.calls(), "The calls within them.")}};

const Fields<TransformResult> kTransformFields{
    "`report`: `traces[].transforms[]`, which are one row each",
    {FIELD("problem", it.name(), "The transform, as the library received it."),
     FIELD("scenario", kTraced, "Always `traced`.", {4}),
     FIELD("backend", it.library->name, "The library that ran it."),
     FIELD_IF("device", it.record->has_gpu() || !it.on_gpu(), it.device(), "Its GPU or CPU."),
     FIELD_IF("cpu_threads", !it.on_gpu(), it.threads, "Of its plan on the CPU.", {31}),
     FIELD_IF("effort", it.record->cpu().plan().has_effort(),
              IsEstimated(it.record->cpu().plan()) ? "estimate" : "measure",
              "How FFTW planned it."),
     STORED(it.record->cpu(), estimated_us,
            "A call of an estimated plan, timed after the program ended."),
     STORED(it.record->cpu(), measured_us, "A call of a measured plan, in turns with that."),
     FIELD_IF("not_on_gpu", !it.on_gpu() && !GpuProblemOf(it).ok(),
              std::string(GpuProblemOf(it).status().message()), "Why cuFFT could not run it."),
     STORED(*it.record, gpu, "That GPU's number, in order of first use.", {52}),
     FIELD("declared", it.is_declared(), "It is the program's own kernel, in a range."),
     STORED(it.record->declared(), label, "What the program calls that kernel.", {70}),
     FIELD("calls", it.record->calls(), "Executions that ran.", {15}),
     FIELD("replayed_calls", it.record->replayed_calls(), "Of those, from a CUDA graph."),
     FIELD("timed_calls", it.record->timed_calls(), "Of those, seen on the GPU."),
     FIELD("samples", it.record->timed_calls(), "The calls that were seen on the GPU.",
           CsvOnly(22)),
     STORED(it.record->declared(), paused_calls, "Counted instead of timed."),
     FIELD("captured_calls", it.record->captured_calls(), "Only captured into a graph."),
     FIELD("host_memory_calls", it.record->host_memory_calls(), "On buffers in host memory."),
     FIELD("managed_memory_calls", it.record->managed_memory_calls(), "On managed memory."),
     FIELD("plans", it.plans, "How many were made.", {16}),
     FIELD("total_plan_us", it.totals.planning_us(), "The time of all planning.", {48}),
     FIELD("planning", kPlanKindFields(*it.record), "That planning, by kind."),
     FIELD("work_area_bytes", it.work_area_bytes, "The plan's work area.", {28}),
     FIELD("host_us", it.host_us(), "A call's time in the library's function.", {50}),
     FIELD("failures", ArrayOf(it.record->failures(), kFailedCallFields), "Calls that failed."),
     FIELD_IF("error", !it.record->failures().empty(),
              CufftResultName(it.record->failures(0).result()), "The first failure.", CsvOnly(36)),
     FIELD("findings", it.finding_codes, "Their codes.", {17}),
     FIELD_IF("sites", !it.lines.empty(), SitesJson(it.lines),
              "The lines that call it, most often first."),
     FIELD_IF("backward_sites", !it.backward_lines.empty(), SitesJson(it.backward_lines),
              "Those that start a backward pass which calls it.")}};

const Fields<TransformResult> kTimedFields{
    "`report`: `traces[].transforms[]` that were seen on the GPU",
    {FIELD("total_us", it.totals.wall_us(), "The time of all calls, with planning.", {47}),
     FIELD("idle_us", it.totals.idle_us / it.calls, "For which a call leaves the GPU idle.", {49}),
     FIELD("total_pause_us", Microseconds(it.record->pause_ns()),
           "Idle time before calls that do not follow closely."),
     FIELD("extrapolated", it.is_extrapolated(), "Times are scaled up from some calls.", {33}),
     FIELD("steady_bound", Name(it.steady_verdict->bound), "The bound without set-up.", {51}),
     FIELD("steady_evidence", it.steady_verdict->evidence, "The evidence for that."),
     FIELD_IF("kernels", it.on_gpu(), it.kernels_per_call, "In the mean call.",
              CsvOnly(10, "%.6g")),
     FIELD("to_device", kCopyFields(it.record->to_device()), "Copies into its input."),
     FIELD("to_host", kCopyFields(it.record->to_host()), "Copies out of its output."),
     FIELD("neighbours", ArrayOf(it.neighbours, kNeighbourFields), "Longest first."),
     FIELD_IF("traffic", it.has_traffic(), kTrafficFields(it), "Its bytes."),
     FIELD("roofs_withheld", it.roofs_withheld, "Why it has none.")}};

const Fields<InTrace<TransformResult>> kNamedPartFields{
    "`report`: `traces[].transforms[]`, their kernels and ranges",
    {FIELD_IF("kernels", it.part.time&& it.part.on_gpu(),
              ArrayIn(it.trace, it.part.record->work(), kWorkFields), "In the order of a call."),
     FIELD("ranges", ArrayIn(it.trace, it.part.record->ranges(), kRangeFields),
           "Around its calls.")}};

Json TransformsJson(const TraceResult& trace) {
  return ArrayOf(trace.transforms, [&](const TransformResult& it) {
    return Merged({kTransformFields(it), it.verdict ? kVerdictFields(*it.verdict) : Json(),
                   it.time ? Merged({kTimeFields({*it.time}), kTimedFields(it)}) : Json(),
                   kNamedPartFields({trace, it})});
  });
}

const Fields<TraceFinding> kTraceFindingFields{
    "`report`: `traces[].findings[]`, beside the fields of every finding",
    {FIELD("scenarios", Json::array({kTraced}), "Always `traced` alone."),
     FIELD("problems", ArrayOf(it.transforms, &Observation::spelling), "Most at stake first."),
     FIELD("title", RuleOf(it.finding.code).title, "What is wrong, in one sentence."),
     FIELD_IF("sites", !it.lines.empty(), SitesJson(it.lines),
              "The lines to change, the most telling first.")}};

// A gain, and the trace whose loop it is of.
using GainInTrace = std::pair<const TraceResult&, const Gain&>;
const Fields<GainInTrace> kGainFields{
    "`report`: `traces[].together`, and `traces[].findings[]` that are about a loop",
    {FIELD("loop", it.second.loop - it.first.loops.data(), "Its place in `loops`, from 0."),
     FIELD("speedup", it.second.speedup,
           "Of that loop once it is fixed, estimated by a replay of its step."),
     FIELD("at_most", it.second.at_most,
           "The speed-up assumes that work vanishes which may be needed.")}};

const Fields<PlanMemory> kHeldPlanFields{
    "`report`: `traces[].held_plans[]`",
    {FIELD("problem", it.transform->name(), "What it transforms."),
     FIELD("work_area_bytes", it.record->bytes(), "What it holds."),
     FIELD("calls", it.record->calls(), "How often it ran."),
     FIELD("made_us", Microseconds(it.record->made_ns()),
           "After the program's start, like the next two."),
     FIELD_IF("last_called_us", it.record->has_last_called_ns(),
              Microseconds(it.record->last_called_ns()), "If it ran."),
     FIELD_IF("destroyed_us", it.record->has_destroyed_ns(),
              Microseconds(it.record->destroyed_ns()), "If it was destroyed."),
     FIELD_IF("sites", it.line != nullptr, SitesJson({it.line}), "The line that made it.")}};

const Fields<pb::FailedAllocation> kFailedAllocationFields{
    "`report`: `traces[].failed_allocations[]`",
    {FIELD("time_us", Microseconds(it.time_ns()), "After the program's start."),
     STORED(it, wanted_bytes, "What the driver was asked for."),
     STORED(it, free_bytes, "What was free on that GPU then.")}};

const Fields<pb::TracedGpu> kTracedGpuFields{
    "`report`: `traces[].gpus[]`, beside the fields of every GPU",
    {FIELD_IF("roofs", it.has_roofs(), kRoofFields(it.roofs()), "What it reaches at most."),
     STORED(it, roofs_unavailable, "Why it has none."),
     FIELD_IF("counters_unavailable", it.has_counters_unavailable(),
              it.counters_unavailable().cause(),
              "Why its counters were not sampled, or only for a while.")}};

const Fields<pb::Selection> kSelectionFields{
    "`report`: `traces[].selection`",
    {STORED(it, range, "As given to `--range`."),
     STORED(it, profiler_api, "With `--profiler-api`."),
     FIELD_IF("delay_us", it.has_delay_ns(), Microseconds(it.delay_ns()), "From `--delay`."),
     FIELD_IF("duration_us", it.has_duration_ns(), Microseconds(it.duration_ns()),
              "From `--duration`."),
     FIELD("whole_run_us", Microseconds(it.run_ns()), "How long the program has run in all.")}};

Json FindingsJson(const TraceResult& trace) {
  return ArrayOf(trace.findings, [&](const TraceFinding& it) {
    return Merged({kFindingFields(it.finding), kTraceFindingFields(it),
                   it.gain ? kGainFields({trace, *it.gain}) : Json()});
  });
}
Json TracedGpuJson(const pb::TracedGpu& it) {
  return Merged({kGpuFields(it.gpu()), kTracedGpuFields(it)});
}

const Fields<TraceResult> kTraceFields{
    "`report`: `traces[]`",
    {FIELD("capture", it.capture->path, "The file."),
     FIELD("command", it.program->command(), "The program and its arguments."),
     STORED(*it.program, exit_status, "If it exited."),
     STORED(*it.program, signal, "If a signal ended it."),
     FIELD("recorded", it.program->has_recording(), "It recorded itself through the library."),
     FIELD("run_us", it.run_us, "How long it ran, without the reading of counters."),
     FIELD_IF("counting_us", it.program->has_counting_ns(), Microseconds(it.program->counting_ns()),
              "That reading."),
     FIELD_IF("fft_us", it.is_whole(), it.fft_us, "The time of all FFT work."),
     FIELD_IF("fft_share", it.is_whole(), it.fft_share(), "That time over `run_us`."),
     FIELD_IF("cpu_fft_us", it.program->has_cpu(), Microseconds(it.program->cpu_fft_ns()),
              "Of `fft_us`, on the CPU."),
     FIELD("most_gain", it.most_gain(), "The whole run's speed-up if that time vanished."),
     FIELD_IF("context_us", it.program->has_context_ns(), Microseconds(it.program->context_ns()),
              "Starting CUDA."),
     FIELD_IF("other_work_us", it.program->has_other_work_ns(),
              Microseconds(it.program->other_work_ns()), "GPU work that belongs to no transform."),
     FIELD("calls", it.calls, "Of all transforms."),
     FIELD("timed_calls", it.timed_calls, "Of those, seen on the GPU."),
     FIELD("plans", it.plans, "Of all transforms."),
     FIELD("processes", it.program->processes(), "Those that used CUDA or an FFT library."),
     FIELD("lost_records", it.program->lost_records(), "Dropped by CUPTI."),
     FIELD("lost_events", it.program->lost_events(), "Lost on the way from the tracer."),
     FIELD("unattributed_records", it.unattributed_records, "FFT kernels of no known call."),
     STORED(*it.program, most_live_plans, "In one process at one time."),
     STORED(*it.program, plan_cache_needed, "The size of a cache that would remake none."),
     FIELD_IF("selection", it.program->has_selection(), kSelectionFields(it.program->selection()),
              "What was traced. `run_us` is then the length of that part."),
     FIELD_IF("loops", !it.program->windows().empty(), ArrayOf(it.loops, LoopJson),
              "Longest first. Absent if the capture holds no steps."),
     FIELD_IF("outside_loops", it.outside, LoopJson(*it.outside),
              "The rest of the first loop's process, from its first CUDA call to its last work."),
     FIELD("gpus", ArrayOf(it.program->gpus(), TracedGpuJson), "In order of first use."),
     FIELD("transforms", TransformsJson(it), "By recurring time, longest first."),
     FIELD("other_kernels", ArrayIn(it, it.program->other_kernels(), kWorkFields),
           "The longest that are no transform's."),
     FIELD("findings", FindingsJson(it), "Failures first, then by the time that they would save."),
     FIELD_IF("together", it.together, kGainFields({it, *it.together}),
              "The gain of all findings about one loop, if it has several."),
     FIELD_IF("held_plans", !it.held_plans.empty(), ArrayOf(it.held_plans, kHeldPlanFields),
              "Plans that hold a work area of 1 MB or more, largest first."),
     FIELD_IF("failed_allocations", !it.program->failed_allocations().empty(),
              ArrayOf(it.program->failed_allocations(), kFailedAllocationFields),
              "The latest allocations for which the GPU had no room."),
     FIELD("next", NextCommand(it), "The command that measures the costliest transform.")}};

}  // namespace

Json TraceJson(const TraceResult& trace) { return kTraceFields(trace); }

void AddRows(const TraceResult& trace, CsvWriter& csv) {
  const CsvCells none;
  for (const TransformResult& it : trace.transforms) {
    csv.Add({kSourceFields.Cells(*trace.capture), kIdentityFields.Cells(it),
             kTransformFields.Cells(it), it.verdict ? kVerdictFields.Cells(*it.verdict) : none,
             it.time ? kTimeFields.Cells({*it.time}) : none,
             it.time ? kTimePartFields.Cells(*it.time) : none,
             it.time ? kTimedFields.Cells(it) : none,
             it.has_traffic() ? kTrafficFields.Cells(it) : none,
             it.has_traffic() && it.peaks ? kDramRoofFields.Cells(*it.peaks) : none});
  }
}

}  // namespace fftprof
