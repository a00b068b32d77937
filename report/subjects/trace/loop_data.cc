// The loops of a trace in JSON.
#include "report/subjects/trace/loop_report.h"

namespace fftprof {
namespace {

const char* KindOf(const StepOperation& operation) {
  constexpr std::array kKinds = {"host_work",    "transform",   "kernel",       "copy_to_device",
                                 "copy_to_host", "device_copy", "fill",         "copy",
                                 "graph",        "plan",        "destroy_plan", "wait",
                                 "allocate",     "set_up"};
  if (operation.part == StepPart::kUnsampled) return Name(operation.part);
  return kKinds.at(operation.kind ? *operation.kind : 0);
}

const Fields<pb::Frame> kSiteFields{
    "`report`: `sites[]` and `lines[]` of a trace",
    {STORED(it, file, "The source file. With `--anonymous`, its base name."),
     STORED(it, line, "From 1. Absent, like the file, without debug information."),
     STORED(it, function, "Absent with `--anonymous`."),
     STORED(it, text, "Of that line. Absent with `--anonymous`, or if the file has changed.")}};

Frames SitesOf(const StepOperation& operation) {
  Frames frames = operation.frames;
  if (operation.after != nullptr && !frames.empty() && operation.after != frames[0])
    frames.insert(frames.begin() + 1, operation.after);
  return frames;
}

const Fields<DramUse> kDramFields{
    "`report`: `dram` of a loop or an operation, as counted for one step",
    {FIELD("bytes", it.bytes, "Read from DRAM and written to it."),
     FIELD("gbs", it.gbs,
           "Those bytes over the operation's `gpu_us`, or over the loop's `step_us`."),
     FIELD("roof_share", it.roof_share, "That bandwidth over the DRAM roof."),
     FIELD("busiest_unit", it.busiest_unit.name, "Of the units on the chip that were counted."),
     FIELD("busiest_unit_share", it.busiest_unit.share, "Of its peak.")}};

const Fields<StepOperation> kOperationFields{
    "`report`: `traces[].loops[].operations[]`, with means for one step",
    {FIELD("kind", KindOf(it),
           "`transform`, `kernel`, `copy_to_device`, `copy_to_host`, `device_copy`, `fill`, `copy` "
           "(of "
           "unknown direction), `graph`, `plan`, `destroy_plan`, `wait`, `allocate`, `set_up`, "
           "`host_work` or `unsampled`."),
     FIELD("name", it.name, "As reports show it."),
     FIELD_IF("problems", !it.transforms.empty(), ArrayOf(it.transforms, &Observation::spelling),
              "Its transforms, costliest first."),
     FIELD_IF("fft_kernel", it.is_fft_kernel, true,
              "It is an FFT by its name or its callers, and belongs to no known transform."),
     FIELD("count", it.count, "How often it runs."),
     FIELD("time_us", it.time_us(),
           "Its part of the step. Those of all operations add up to `step_us`."),
     FIELD("gpu_us", it.gpu_us, "Of that, its work on the GPU, with overlap counted once."),
     FIELD("idle_us", it.idle_us, "Of that, the time for which it leaves the GPU idle."),
     FIELD_IF("waits_us", it.waits_us > 0, it.waits_us,
              "The host waits so long in it for earlier work. That is no part of its time."),
     FIELD_IF("waits_for", it.waits_us > 0, it.waits_for,
              "The operation that it waits for longest."),
     FIELD("bytes", it.bytes,
           "That it moves. They are the counted `dram.bytes` where those exist, unless a "
           "transform's data stays in L2. Otherwise they are modelled, or the size of a copy."),
     FIELD("roof_share", it.roof_share, "Of the roof of the memory that serves those bytes."),
     FIELD_IF(
         "bound", it.bound, Name(*it.bound),
         "Other work than transforms and copies to or from the host has one only with counters."),
     FIELD_IF("dram", it.dram, kDramFields(*it.dram), "What the counters show of it."),
     FIELD_IF("uncounted", it.uncounted, Name(*it.uncounted),
              "Why they show nothing: `not_sampled`, `too_short`, `overlapped`, `unclear`, or "
              "`shared` with another process."),
     FIELD_IF("backward", it.backward, true,
              "It is in a backward pass, and its site is where that was started."),
     FIELD_IF("borrowed", it.borrowed, true,
              "A thread without Python made the call, and its site is where Python then was."),
     FIELD_IF("other_thread", it.other_thread, true,
              "It runs during the step, in a thread that is not the loop's."),
     FIELD("sites", SitesJson(SitesOf(it)),
           "Its line, and then the callers. For host work: the call after it, the call before it, "
           "and the callers.")}};

const Fields<LineTime> kLineFields{
    "`report`: `traces[].loops[].lines[]`, beside the fields of a site",
    {FIELD("time_us", it.time_us(), "Of its operations in one step."),
     FIELD("idle_us", it.idle_us, "Of that, with the GPU idle."),
     FIELD("waits_us", it.waits_us, "The host waits so long there for earlier work.")}};

// clang-format off
#define FFTPROF_PART(part, meaning) FIELD(Name(StepPart::part), it.part_us(StepPart::part), meaning)
// clang-format on
const Fields<ProgramLoop> kPartFields{
    "`report`: `traces[].loops[].parts`, in microseconds. From `gaps` on, the GPU is idle",
    {FFTPROF_PART(kFft, "The transforms' kernels, and those marked `fft_kernel`."),
     FFTPROF_PART(kOtherKernels, "All other kernels."),
     FFTPROF_PART(kCopies, "Copies and fills, with the staging of pageable memory."),
     FFTPROF_PART(kGaps, "Work is queued, and has not started yet."),
     FFTPROF_PART(kLaunching, "The host is in a call that launches work."),
     FFTPROF_PART(kPlanning, "It makes or destroys a plan."),
     FFTPROF_PART(kAllocating, "It allocates, frees or pins memory."),
     FFTPROF_PART(kLoading, "It loads code, or makes a stream or a graph."),
     FFTPROF_PART(kCpuFft, "Transforms on the CPU."),
     FFTPROF_PART(kWaking, "It has yet to return from a wait."),
     FFTPROF_PART(kHostWork, "It is in no CUDA call."),
     FFTPROF_PART(kUnsampled,
                  "Unknown: it lies between the windows of a long run, which do not explain it.")}};

Json LineJson(const LineTime& it) { return Merged({kSiteFields(*it.frame), kLineFields(it)}); }

const Fields<ProgramLoop> kLoopFields{
    "`report`: `traces[].loops[]`, and `traces[].outside_loops` as one step",
    {FIELD("steps", it.steps, "Without warm-up."),
     FIELD("time_us", it.time_us, "Of all those steps, as traced."),
     FIELD("step_us", it.step_us(), "The mean step, without the tracer's cost."),
     FIELD("tracer_us", it.tracer_us, "That cost, as estimated for one step."),
     FIELD_IF("median_us", it.steps > 1, it.median_us, "Of the measured steps, as traced."),
     FIELD("measured_steps", it.measured_steps, "That the means are of."),
     FIELD("warm_up_steps", it.warm_up_steps,
           "Slow steps at its start, and a few like steps before it."),
     FIELD("warm_up_us", it.warm_up_us, "Their time."),
     FIELD("start_us", it.start_us, "After the program's start."),
     FIELD("process", it.process, "From 1, in order of their first use of CUDA."),
     FIELD("threads", it.threads, "That share its steps."),
     FIELD("parts", kPartFields(it), "Times that add up to `step_us`."),
     FIELD_IF("dram", it.dram, kDramFields(*it.dram), "What the counters show of the whole step."),
     FIELD_IF("uncounted", it.uncounted, Name(*it.uncounted),
              "Why they show nothing, as for an operation."),
     FIELD_IF("bound", it.bound, Name(*it.bound), "Of the whole step. It needs counters."),
     FIELD("needed_bytes", it.needed_bytes,
           "One read and one write of the data of each transform."),
     FIELD("operations", ArrayOf(it.operations, kOperationFields), "In the order of a step."),
     FIELD("lines", ArrayOf(it.Lines(), LineJson), "Longest first.")}};

}  // namespace

Json LoopJson(const ProgramLoop& loop) { return kLoopFields(loop); }

Json OperationJson(const StepOperation& operation) { return kOperationFields(operation); }

Json SitesJson(const Frames& frames) {
  return ArrayOf(frames, [](const pb::Frame* frame) { return kSiteFields(*frame); });
}

}  // namespace fftprof
