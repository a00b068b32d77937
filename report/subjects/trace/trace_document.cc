#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/conclusions/causes.h"
#include "analysis/conclusions/loops.h"
#include "analysis/conclusions/trace.h"
#include "analysis/loops/naming.h"
#include "core/base/text.h"
#include "report/charts/charts.h"
#include "report/format/table_builder.h"
#include "report/subjects/trace/loop_report.h"
#include "report/subjects/trace/phrases.h"
#include "report/subjects/trace/trace_report.h"

namespace fftprof {
namespace {

constexpr size_t kMostNarrowTransforms = 8;
constexpr size_t kMostDetailedTransforms = 200;

template <typename Field>
std::function<Cell(const TransformResult&)> IfTimed(Field cell) {
  return [=](const TransformResult& it) { return it.time ? cell(it) : Cell{}; };
}

Table WorkTable(const TraceResult& trace, Table table,
                const google::protobuf::RepeatedPtrField<pb::WorkTotal>& totals) {
  std::vector<const pb::WorkTotal*> rows;
  for (const pb::WorkTotal& total : totals) rows.push_back(&total);
  return Tabulate<pb::WorkTotal>(
      std::move(table), rows,
      {{"kernel", 'l', [&](auto& it) { return Cell{ShortNameOf(trace, it)}; }},
       {"runs", 'r', [](auto& it) { return CountCell(it.count()); }},
       {"mean", 'r',
        [](auto& it) {
          return TimeCell(Microseconds(it.time_ns()) / static_cast<double>(it.count()));
        }},
       {"in all", 'r', [](auto& it) { return TimeCell(Microseconds(it.time_ns())); }},
       {"blocks", 'r',
        [](auto& it) { return it.has_kernel() ? CountCell(it.kernel().blocks()) : Cell{}; }},
       {"threads", 'r', [](auto& it) {
          return it.has_kernel() ? CountCell(it.kernel().threads_per_block()) : Cell{};
        }}});
}

// Of the costliest transform's kind of GPU, since a chart has one set of roofs.
std::optional<Chart> TraceRoofline(const TraceResult& trace, const std::string& suffix) {
  // Each point has the name and the bound of its row in the table.
  std::vector<Observation> points;
  for (size_t i = 0; i < std::min(trace.transforms.size(), kMostDetailedTransforms); ++i) {
    const TransformResult& transform = trace.transforms[i];
    if (!transform.has_traffic() || (!points.empty() && transform.device() != points[0].device()))
      continue;
    Observation& point = points.emplace_back(transform);
    point.spelling = LabelOf(trace, transform);
    point.resident_verdict = transform.verdict.value_or(transform.resident_verdict);
  }
  std::optional<Chart> chart = RooflineChart(Pointers(points), suffix);
  if (chart)
    chart->caption +=
        " A point's place is that of the kernels alone, and its bound that of the whole call.";
  return chart;
}

}  // namespace

Table TransformsTable(const TraceResult& trace, size_t first_detail, bool narrow) {
  std::vector<const TransformResult*> rows = Pointers(trace.transforms);
  Table table{.caption = narrow ? ""
                                : "Set-up is the first plan, and recurring all else of all calls. "
                                  "Kernel, copy, idle and host times are the mean of a call. "
                                  "Passes and shares of the roof rest on modelled bytes, unless a "
                                  "transform's own section says that they were counted.",
              .interactive = !narrow && rows.size() > kMostNarrowTransforms};
  if (narrow && rows.size() > kMostNarrowTransforms) {
    table.caption =
        absl::StrCat("The other formats have ", rows.size() - kMostNarrowTransforms, " more.");
    rows.resize(kMostNarrowTransforms);
  }
  if (std::ranges::any_of(rows,
                          [](auto* it) { return it->verdict && it->verdict->is_close_call(); }))
    absl::StrAppend(&table.caption, table.caption.empty() ? "" : " ", "~ marks a close call.");
  const auto name = [&](const TransformResult& it) {
    const size_t place = &it - trace.transforms.data();
    return Cell{.text = LabelOf(trace, it),
                .detail = place < kMostDetailedTransforms ? std::optional(first_detail + place)
                                                          : std::nullopt};
  };
  const auto modelled = [](Cell (*cell)(const Observation&)) {
    return [=](const TransformResult& it) { return it.has_traffic() ? cell(it) : Cell{}; };
  };
  const auto unless_zero = [](double time_us) { return time_us > 0 ? TimeCell(time_us) : Cell{}; };
  std::vector<TableColumn<TransformResult>> columns = {
      {"transform", 'l', name},
      {"calls", 'r', [](auto& it) { return CountCell(it.record->calls()); }},
      {"plans", 'r', [](auto& it) { return it.is_declared() ? Cell{} : CountCell(it.plans); }},
      {"set-up", 'r', [&](auto& it) { return unless_zero(it.totals.setup_us); }},
      {"recurring", 'r', IfTimed([](auto& it) { return TimeCell(it.totals.recurring_us()); })},
      {trace.has_only_cpu() ? "one call"
       : narrow             ? "kernels/call"
                            : "kernels",
       'r', IfTimed([](auto& it) { return TimeCell(it.time->kernel_us); })},
      {"bound", 'l',
       [&](auto& it) { return BoundCell(it.verdict ? &*it.verdict : nullptr, narrow); }}};
  if (!narrow) {
    columns.insert(
        columns.end() - 1,
        {{"copies", 'r', IfTimed([&](auto& it) { return unless_zero(it.time->memcpy_us); })},
         {"idle", 'r',
          IfTimed([&](auto& it) { return unless_zero(it.totals.idle_us / it.calls); })},
         {"host", 'r', [](auto& it) { return TimeCell(it.host_us()); }},
         {"passes", 'r', modelled(PassesCell)},
         {"of roof", 'r', modelled(RoofShareCell)}});
  }
  columns.push_back({"once planned", 'l', IfTimed([&](auto& it) {
                       return it.has_other_steady_bound() ? BoundCell(&*it.steady_verdict, narrow)
                                                          : Cell{};
                     })});
  if (!narrow)
    columns.push_back(
        {"findings", 'l', [](auto& it) { return Cell{absl::StrJoin(it.finding_codes, " ")}; }});
  return Tabulate(std::move(table), rows, columns);
}

Table HeldPlansTable(const TraceResult& trace) {
  constexpr size_t kMostPlans = 20;
  std::vector<const PlanMemory*> rows = Pointers(trace.held_plans);
  rows.resize(std::min(rows.size(), kMostPlans));
  const auto at = [](bool is_known, int64_t time_ns) {
    return is_known ? TimeCell(Microseconds(time_ns)) : Cell{};
  };
  return Tabulate<PlanMemory>(
      {.caption = "These plans hold the largest work areas. Times count from the program's start."},
      rows,
      {{"plan", 'l', [&](auto& it) { return Cell{LabelOf(trace, *it.transform)}; }},
       {"work area", 'r', [](auto& it) { return Cell{FormatBytes(it.record->bytes())}; }},
       {"calls", 'r', [](auto& it) { return CountCell(it.record->calls()); }},
       {"made", 'r', [&](auto& it) { return at(true, it.record->made_ns()); }},
       {"last call", 'r',
        [&](auto& it) { return at(it.record->has_last_called_ns(), it.record->last_called_ns()); }},
       {"destroyed", 'r',
        [&](auto& it) { return at(it.record->has_destroyed_ns(), it.record->destroyed_ns()); }},
       {"line", 'l',
        [](auto& it) { return Cell{it.line == nullptr ? "" : NameOfLine(*it.line)}; }}});
}

void AddTrace(const TraceResult& trace, const std::string& suffix, Document& document) {
  std::vector<Fact> facts;
  if (const std::optional<Fact> headline = HeadlineOf(trace)) facts.push_back(*headline);
  if (trace.has_fft()) {
    if (const std::optional<Fact> other = OtherProblemOf(trace)) facts.push_back(*other);
    std::vector<Fact> findings = FindingsOf(trace);
    for (size_t i = 0; i < findings.size(); ++i) {
      const std::string lines = ListLines(trace.findings[i].lines);
      facts.push_back(
          {findings[i].label, When(!lines.empty(), "At " + lines + ". ") + findings[i].text});
    }
    if (const std::optional<Fact> outlook = OutlookOf(trace)) facts.push_back(*outlook);
  }
  if (!trace.transforms.empty()) {
    for (Fact& verdict : VerdictsOf(trace.transforms[0])) {
      verdict.label = absl::StrCat(LabelOf(trace, trace.transforms[0]), ": ", verdict.label);
      facts.push_back(std::move(verdict));
    }
  }
  for (Fact& fact : SummaryOf(trace)) facts.push_back(std::move(fact));
  if (const std::optional<std::string> next = NextCommand(trace)) facts.push_back({"Next", *next});
  for (Fact& fact : facts) {
    fact.label += suffix;
    document.conclusions.push_back(std::move(fact));
  }
  AddLoops(trace, suffix, document);
  Section transforms{"Transforms" + suffix};
  transforms.Add(TransformSharesChart(trace));
  transforms.Add(TraceRoofline(trace, suffix));
  transforms.Add(TransformsTable(trace, document.details.size(), false));
  document.Add(std::move(transforms));
  if (!trace.held_plans.empty())
    document.Add({.title = "Memory of plans" + suffix, .tables = {HeldPlansTable(trace)}});
  Section others{"Other kernels" + suffix};
  others.Add(WorkTable(trace, {.caption = "The longest of those that no transform launched."},
                       trace.program->other_kernels()));
  document.Add(std::move(others));
  for (size_t i = 0; i < std::min(trace.transforms.size(), kMostDetailedTransforms); ++i) {
    const TransformResult& transform = trace.transforms[i];
    Section& detail = document.details.emplace_back(
        Section{LabelOf(trace, transform) + suffix, VerdictsOf(transform)});
    for (Fact& fact : FactsOf(trace, transform)) detail.facts.push_back(std::move(fact));
    if (transform.on_gpu()) detail.Add(WorkTable(trace, {}, transform.record->work()));
  }
}

Section TraceMethodSection() {
  return {
      "Method of a trace",
      {{"Steps",
        "A loop is found from the repetition of the program's calls. Each moment of a step counts "
        "once: for "
        "the work that the GPU runs, or while it is idle, for what the host is doing."},
       {"Gains",
        "They are estimates. Some of the loop's steps are replayed on paper, with their order, "
        "streams and waits, once as they ran and once with the fix. A gain is at most so much "
        "where it assumes that work vanishes."},
       {"Data checks",
        "At a few calls, the tracer sums a transform's whole buffer on the GPU. The capture keeps "
        "only facts, such as that the input was real. Other calls may have had other data."},
       {"A call's time",
        "Its kernels, the making of its plan, the copies into its input and out of its output, "
        "and the time that the GPU idles up to a closely following call, with overlap counted "
        "once. It is not the time in the cuFFT function, which returns before the GPU is done."},
       {"Tracing",
        "It adds a few microseconds to each call on the host. That is taken out of the steps, but "
        "shows as idle time in a transform's own figures. It can also slow short kernels by a "
        "tenth."},
       {"Bytes",
        "Where counters were sampled, the samples of many steps are divided among the kernels that "
        "ran during them. "
        "Otherwise bytes are modelled: each of cuFFT's kernels reads and writes the data once, and "
        "a declared transform makes one pass at least. Roofs are the most that "
        "this GPU reached in plain copies, and are never measured while the program runs."},
       {"Neighbours",
        "Kernels that regularly run next to a call. Only their names tell a shift, "
        "a scaling or a copy from the program's real work."}}};
}

}  // namespace fftprof
