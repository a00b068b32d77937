#include <algorithm>
#include <cmath>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "analysis/conclusions/loops.h"
#include "analysis/loops/naming.h"
#include "core/base/text.h"
#include "report/charts/charts.h"
#include "report/format/table_builder.h"
#include "report/subjects/trace/loop_report.h"

namespace fftprof {
namespace {

constexpr size_t kBriefRows = 12;
constexpr size_t kMostStepRows = 300;
constexpr size_t kMostLoopSections = 6;
constexpr size_t kMostListedLoops = 64;

Cell TimeUnlessZero(double time_us) { return time_us > 0 ? TimeCell(time_us) : Cell{}; }

// `called from main.py:20, 31, run.py:7`.
std::string CallersOf(const StepOperation& operation) {
  std::vector<std::string> callers;
  const Frames& frames = operation.frames;
  for (size_t i = 1; i < frames.size(); ++i) {
    const bool same_file =
        i > 1 && frames[i]->has_line() && frames[i]->file() == frames[i - 1]->file();
    callers.push_back(same_file ? absl::StrCat(frames[i]->line()) : NameOfLine(*frames[i]));
  }
  return When(!callers.empty(), "called from " + absl::StrJoin(callers, ", "));
}

// Python puts the functions around a nested one into its name.
std::string OwnName(const std::string& function) {
  constexpr std::string_view kNested = "<locals>.";
  const size_t mark = function.rfind(kNested);
  return Shortened(function.substr(mark == std::string::npos ? 0 : mark + kNested.size()), 40);
}

Table LinesTable(const ProgramLoop& loop) {
  std::vector<LineTime> lines = loop.Lines();
  lines.resize(std::min(lines.size(), kMostStepRows));
  return Tabulate<LineTime>(
      {.title = "Time by line",
       .caption = loop.uses_gpu()
                      ? "A line's time is that of the GPU work which it launches, and that for "
                        "which it leaves the GPU idle. Host work counts for the line of the next "
                        "call. Waiting is the host's, and no part of the time."
                      : "The program's own work counts for the line of the next call."},
      Pointers(lines),
      {{"line", 'l', [](auto& it) { return Cell{NameOfLine(*it.frame)}; }},
       {"time", 'r', [](auto& it) { return TimeCell(it.time_us()); }},
       {"share", 'r',
        [&](auto& it) { return Formatted(it.time_us() / loop.step_us(), FormatPercent); }},
       {"GPU idle", 'r',
        [&](auto& it) { return loop.uses_gpu() ? TimeUnlessZero(it.idle_us) : Cell{}; }},
       {"waiting", 'r', [](auto& it) { return TimeUnlessZero(it.waits_us); }},
       {"function", 'l', [](auto& it) { return Cell{OwnName(it.frame->function())}; }},
       {"source", 'l', [](auto& it) { return Cell{.text = it.frame->text(), .code = true}; }}});
}

Section SectionOf(const TraceResult& trace, const ProgramLoop& loop, std::string title,
                  std::string lead) {
  Section section{std::move(title), NotesOn(trace, loop)};
  section.facts.insert(section.facts.begin(),
                       {"Time", std::move(lead) + " " + DescribeParts(loop)});
  if (loop.steps > 1 && !PlaceOf(loop.Costliest()).empty())
    section.key = "loop at " + PlaceOf(loop.Costliest());
  section.Add(StepSharesChart(loop));
  section.Add(StepTimelineChart(*trace.program, loop));
  section.Add(LinesTable(loop));
  section.Add(StepTable(loop, StepDetail::kWithCallers));
  return section;
}

}  // namespace

Table StepTable(const ProgramLoop& loop, StepDetail detail) {
  const bool brief = detail == StepDetail::kBrief;
  const bool wide = detail == StepDetail::kWithCallers;
  const std::vector<StepOperation> rows = brief ? loop.Condensed(kBriefRows)
                                          : loop.operations.size() > kMostStepRows
                                              ? loop.Condensed(kMostStepRows)
                                              : loop.operations;
  std::vector<TableColumn<StepOperation>> columns = {
      {loop.steps > 1 ? "One step" : "Operation", 'l',
       [&](auto& it) { return Cell{TitleOf(it, wide ? 70 : 36)}; }},
      {"runs", 'r', [](auto& it) { return RunsCell(it.count); }},
      {"time", 'r', [](auto& it) { return TimeCell(it.time_us()); }},
      {"share", 'r',
       [&](auto& it) { return Formatted(it.time_us() / loop.step_us(), FormatPercent); }},
      {"GPU idle", 'r',
       [&](auto& it) { return wide && loop.uses_gpu() ? TimeUnlessZero(it.idle_us) : Cell{}; }},
      {"waiting", 'r', [&](auto& it) { return wide ? TimeUnlessZero(it.waits_us) : Cell{}; }},
      {"bytes", 'r',
       [&](auto& it) {
         return brief || (it.dram && it.bytes == it.dram->bytes) ? Cell{}
                                                                 : Formatted(it.bytes, FormatBytes);
       }},
      {"DRAM", 'r',
       [](auto& it) { return it.dram ? Formatted(it.dram->bytes, FormatBytes) : Cell{}; }},
      {"GB/s", 'r',
       [&](auto& it) {
         return it.dram && !brief ? Formatted(it.dram->gbs, FormatNumber) : Cell{};
       }},
      {"of roof", 'r', [](auto& it) { return Formatted(it.roof_share, FormatPercent); }},
      {"bound", 'l',
       [&](auto& it) { return it.bound ? BoundCell(*it.bound, false, !wide) : Cell{}; }},
      {"line", 'l', [](auto& it) { return Cell{Shortened(PlaceOf(it), 48)}; }},
      {"callers", 'l', [&](auto& it) { return Cell{When(!brief, CallersOf(it))}; }}};
  Table table = Tabulate(
      {.title = When(wide, "Operations, in order"),
       .caption = When(wide,
                       "Times add up to the whole, with overlap counted once. A column of bytes "
                       "gives the size of a copy, or what a transform is modelled to move." +
                           When(loop.dram.has_value(),
                                " DRAM bytes were counted. A transform whose data stays in L2 is "
                                "held against the roof of L2.")),
       .interactive = wide && rows.size() > kBriefRows},
      Pointers(rows), columns);
  table.last_column_below = !table.header.empty() && table.header.back() == "callers";
  return table;
}

Table LoopsTable(const TraceResult& trace) {
  std::vector<const ProgramLoop*> loops = Pointers(trace.loops);
  loops.resize(std::min(loops.size(), kMostListedLoops));
  return Tabulate<ProgramLoop>(
      {}, loops,
      {{"Loop", 'l', [&](auto& it) { return CountCell(&it - trace.loops.data() + 1); }},
       {"process", 'r',
        [&](auto& it) { return trace.program->processes() > 1 ? CountCell(it.process) : Cell{}; }},
       {"from", 'r', [](auto& it) { return TimeCell(it.start_us); }},
       {"steps", 'r', [](auto& it) { return CountCell(it.steps); }},
       {"step", 'r', [](auto& it) { return TimeCell(it.step_us()); }},
       {"in all", 'r', [](auto& it) { return TimeCell(it.time_us); }},
       {"costliest", 'l', [&](auto& it) { return Cell{TitleOf(it.Costliest(), 36)}; }},
       {"line", 'l', [&](auto& it) { return Cell{PlaceOf(it.Costliest())}; }}});
}

void AddLoops(const TraceResult& trace, const std::string& suffix, Document& document) {
  const std::vector<ProgramLoop>& loops = trace.loops;
  if (loops.size() > 1) document.Add({.title = "Loops" + suffix, .tables = {LoopsTable(trace)}});
  for (size_t i = 0; i < std::min(loops.size(), kMostLoopSections); ++i) {
    document.Add(SectionOf(
        trace, loops[i],
        absl::StrCat("One step", When(loops.size() > 1, absl::StrCat(" of loop ", i + 1)), suffix),
        absl::StrCat(StepsOf(loops[i]), ".")));
  }
  if (!trace.outside || trace.outside->step_us() <= 0) return;
  Section outside = SectionOf(trace, *trace.outside,
                              (loops.empty() ? "The whole run" : "Outside the loops") + suffix,
                              FormatTime(trace.outside->step_us()) + ".");
  loops.empty() ? document.Add(std::move(outside)) : document.details.push_back(std::move(outside));
}

}  // namespace fftprof
