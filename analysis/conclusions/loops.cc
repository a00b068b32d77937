#include "analysis/conclusions/loops.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <absl/strings/str_cat.h>

#include "analysis/loops/naming.h"
#include "analysis/model/kernel_names.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"

namespace fftprof {
namespace {

// Shares of a step below these go unmentioned.
constexpr double kMentionedWork = 0.005;
constexpr double kMentionedPart = 0.03;
constexpr double kMentionedWait = 0.1;
// Steps are uneven if the mean is this many times the median.
constexpr double kUnevenSteps = 1.2;
// A second loop shares the headline if it takes this share of the first one's time.
constexpr double kRivalLoop = 0.2;

std::string ListParts(const ProgramLoop& loop, size_t first, size_t end) {
  const double seen_us = loop.step_us() - loop.part_us(StepPart::kUnsampled);
  std::vector<StepPart> parts;
  for (size_t i = first; i < end; ++i) {
    if (loop.parts[i] >= (first == 0 ? kMentionedWork : kMentionedPart) * seen_us)
      parts.push_back(static_cast<StepPart>(i));
  }
  std::ranges::stable_sort(parts, std::greater(), [&](StepPart it) { return loop.part_us(it); });
  std::vector<std::string> shares;
  shares.reserve(parts.size());
  for (const StepPart part : parts)
    shares.push_back(absl::StrCat(FormatPercent(loop.part_us(part) / seen_us),
                                  loop.uses_gpu() ? " for " : " on ", Label(part)));
  return ListInWords(shares);
}

std::string At(const StepOperation& operation) {
  const std::string place = PlaceOf(operation);
  return place.empty() ? "" : " at " + place;
}

std::string DescribeWait(const StepOperation& it) {
  const bool is_plain_wait = it.kind == pb::Action::KIND_WAIT;
  return absl::StrCat(
      is_plain_wait ? "The host waits" : "The host spends ", is_plain_wait ? At(it) + " for " : "",
      FormatTime(it.waits_us), " of each step",
      is_plain_wait
          ? " while the GPU finishes"
          : absl::StrCat(" in the ", it.name, At(it), ", but only to wait while the GPU finishes"),
      " earlier work, most of it ", it.waits_for, ". The ", is_plain_wait ? "wait" : "call",
      " itself costs ", FormatTime(it.time_us()),
      ", so a timer around that line would blame it wrongly.");
}

const char* Because(Uncounted why) {
  return std::array{"the counters were not sampled while it ran",
                    "it is too short to tell from its neighbours", "it overlaps other work",
                    "the samples are too few to tell it from its neighbours",
                    "another process had the GPU open, or data moved that was not the program's"}
      .at(static_cast<size_t>(why));
}

// What has no bytes of its own is given as a group, with the reason that holds for most of it.
std::string DescribeUncounted(const ProgramLoop& loop) {
  std::map<Uncounted, double> times_us;
  double time_us = 0;
  double bytes = loop.dram->bytes;
  for (const StepOperation& it : loop.operations) {
    if (it.dram) bytes -= it.dram->bytes;
    if (it.kind && IsHostCopy(*it.kind))
      bytes = it.bytes > kMentionedPart * loop.dram->bytes ? NAN : bytes;
    if (!it.uncounted) continue;
    times_us[*it.uncounted] += it.gpu_us;
    time_us += it.gpu_us;
  }
  if (time_us <= kMentionedPart * loop.gpu_us()) return "";
  const Uncounted why =
      std::ranges::max_element(times_us, {}, [](auto it) { return it.second; })->first;
  return absl::StrCat("Work of ", FormatTime(time_us), " has no counted bytes of its own, ",
                      When(times_us.size() > 1, "mostly "), "since ", Because(why), ".",
                      When(time_us < (1 - kMentionedPart) * loop.gpu_us() && bytes > 0 &&
                               times_us[Uncounted::kNotSampled] == 0,
                           " Together it moves " + FormatBytes(std::max(0.0, bytes)) + "."));
}

std::string DescribeDram(const ProgramLoop& loop) {
  if (!loop.dram)
    return absl::StrCat("The GPU's work has no counted bytes, since ", Because(*loop.uncounted),
                        ".");
  const DramUse& dram = *loop.dram;
  std::string text = absl::StrCat("Counters show that ", loop.steps > 1 ? "a step" : "this work",
                                  " moves ", FormatBytes(dram.bytes), " through DRAM");
  if (loop.needed_bytes && dram.bytes < threshold::kMostlyCached * *loop.needed_bytes)
    return text + ", so most of its data stays in L2.";
  if (loop.needed_bytes)
    absl::StrAppend(&text, ", where one read and one write for each transform would be ",
                    FormatBytes(*loop.needed_bytes));
  absl::StrAppend(&text, ". That is ", FormatBandwidth(dram.gbs));
  if (dram.roof_share)
    absl::StrAppend(&text, ", or ", FormatPercent(*dram.roof_share), " of the roof");
  if (loop.steps > 1 && loop.bound && loop.bound != Bound::kUnknown)
    absl::StrAppend(&text, ". As a whole, the step is ", Adjective(*loop.bound));
  return JoinParts({text + ".", DescribeUncounted(loop)}, " ");
}

std::string DescribeBasis(const TraceResult& trace, const ProgramLoop& loop) {
  const double share = loop.tracer_us / loop.step_us();
  return JoinParts(
      {share < 0.001 ? "Tracing added under 0.1%."
                     : absl::StrCat("Tracing added an estimated ", FormatTime(loop.tracer_us), " (",
                                    FormatPercent(share), "), which is taken out."),
       When(!trace.knows_cupti_cost && loop.uses_gpu(),
            "That lacks CUPTI's own cost, which could not be measured here yet."),
       When(
           loop.steps > 1 && loop.threads == 1 && loop.step_us() > kUnevenSteps * loop.median_us,
           absl::StrCat("Steps are uneven: the median one took ", FormatTime(loop.median_us), ".")),
       When(loop.warm_up_us > 0 && trace.program->counting_ns() == 0,
            absl::StrCat("A warm-up of ", FormatTime(loop.warm_up_us), " is left out.")),
       When(loop.sampled && loop.steps > 1, absl::StrCat("The means are of ", loop.measured_steps,
                                                         " steps from all through the loop.")),
       When(loop.sampled && loop.steps == 1, "The capture holds only a sample of these calls.")},
      " ");
}

}  // namespace

const char* Label(StepPart part) {
  return std::array{"FFTs",
                    "other kernels",
                    "copies",
                    "queued work to start",
                    "launching",
                    "planning",
                    "allocating",
                    "loading code",
                    "FFTs on the CPU",
                    "waking from waits",
                    "the program's own work",
                    "what was not sampled"}
      .at(static_cast<size_t>(part));
}

std::string StepsOf(const ProgramLoop& loop) {
  return absl::StrCat(
      FormatCount(loop.steps, "step"), " of ", FormatTime(loop.step_us()),
      When(loop.threads > 1, absl::StrCat(", shared by ", loop.threads, " threads")));
}

std::string DescribeParts(const ProgramLoop& loop) {
  constexpr auto kFirstIdle = static_cast<size_t>(StepPart::kGaps);
  const double unseen_us = loop.part_us(StepPart::kUnsampled);
  if (unseen_us >= loop.step_us()) return "All of it lies between the calls that the capture kept.";
  const std::string busy = ListParts(loop, 0, kFirstIdle);
  const std::string idle = ListParts(loop, kFirstIdle, static_cast<size_t>(StepPart::kUnsampled));
  const std::string caveat = When(
      unseen_us > 0, absl::StrCat("The capture holds only a sample, which leaves ",
                                  FormatPercent(unseen_us / loop.step_us()), " unexplained. "));
  if (!loop.uses_gpu()) return absl::StrCat(caveat, "It spends ", idle, ".");
  return absl::StrCat(
      caveat, "The GPU is busy for ", FormatPercent(loop.gpu_us() / (loop.step_us() - unseen_us)),
      unseen_us > 0    ? " of the rest"
      : loop.steps > 1 ? " of a step"
                       : " of that time",
      When(!busy.empty(), ": " + busy), ".", When(!idle.empty(), " It waits " + idle + "."));
}

std::optional<Fact> HeadlineOf(const TraceResult& trace) {
  if (trace.loops.empty()) {
    if (!trace.outside || trace.outside->step_us() <= 0) return std::nullopt;
    return Fact{
        "No loop was found",
        absl::StrCat(trace.has_only_cpu()
                         ? "From its first plan to its last FFT, the program takes "
                         : "From its first CUDA call to its last work, the program takes ",
                     FormatTime(trace.outside->step_us()), ". ", DescribeParts(*trace.outside))};
  }
  const ProgramLoop& main = *trace.main_loop();
  const auto rivals = std::ranges::count_if(
      trace.loops, [&](const ProgramLoop& it) { return it.time_us >= kRivalLoop * main.time_us; });
  const std::string name = &main != trace.loops.data() ? "The longest loop with FFTs"
                           : rivals > 1 ? absl::StrCat("The longest of ", rivals, " loops")
                                        : "The main loop";
  return Fact{absl::StrCat(name, " has ", StepsOf(main)), DescribeParts(main)};
}

std::vector<Fact> NotesOn(const TraceResult& trace, const ProgramLoop& loop) {
  std::vector<Fact> notes;
  if (loop.dram || loop.uncounted) notes.push_back({"Memory", DescribeDram(loop)});
  const auto wait = std::ranges::max_element(loop.operations, {}, &StepOperation::waits_us);
  if (loop.steps > 1 && wait != loop.operations.end() && !wait->other_thread &&
      wait->waits_us >= std::max(kMentionedWait * loop.step_us(), wait->time_us()))
    notes.push_back({"Waiting", DescribeWait(*wait)});
  notes.push_back({"Accuracy", DescribeBasis(trace, loop)});
  return notes;
}

std::string DescribeOutside(const TraceResult& trace) {
  if (const int64_t counting_ns = trace.program->counting_ns(); counting_ns > 0)
    return absl::StrCat("Reading counters took another ", FormatTime(Microseconds(counting_ns)),
                        ", which shows as host work outside the steps.");
  const ProgramLoop& outside = *trace.outside;
  std::string text = When(!trace.program->has_selection(),
                          absl::StrCat(trace.has_only_cpu() ? "The first plan came after "
                                                            : "The first CUDA call came after ",
                                       FormatTime(outside.start_us), "."));
  if (trace.loops.empty() || outside.step_us() <= kMentionedWork * trace.loops[0].time_us)
    return text;
  const StepOperation& costliest = outside.Costliest();
  return JoinParts(
      {text, absl::StrCat("Another ", FormatTime(outside.step_us()), " are spent outside the ",
                          trace.loops.size() > 1 ? "loops" : "loop", ", where the largest part is ",
                          TitleOf(costliest, 60), At(costliest), " with ",
                          FormatTime(costliest.time_us()), ".")},
      " ");
}

std::string PlaceOf(const StepOperation& operation) {
  if (operation.frames.empty()) return "";
  const pb::Frame& next = *operation.frames[0];
  const pb::Frame* before = operation.after;
  if (before == nullptr || NameOfLine(*before) == NameOfLine(next)) return NameOfLine(next);
  return absl::StrCat(NameOfLine(*before), " to ",
                      before->has_line() && before->file() == next.file()
                          ? absl::StrCat(next.line())
                          : NameOfLine(next));
}

std::string TitleOf(const StepOperation& operation, size_t longest_name) {
  return absl::StrCat(
      When(operation.backward, "backward: "), When(operation.other_thread, "other thread: "),
      When(operation.is_fft_kernel, "FFT kernel "),
      operation.transforms.empty() ? Shortened(BriefKernelName(operation.name), longest_name)
                                   : operation.name);
}

}  // namespace fftprof
