#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/conclusions/measured.h"
#include "analysis/conclusions/porting.h"
#include "core/base/text.h"
#include "report/charts/charts.h"
#include "report/format/document.h"
#include "report/subjects/advice/advice_report.h"
#include "report/subjects/measured/machine.h"
#include "report/subjects/measured/tables.h"
#include "report/subjects/peers_report.h"
#include "report/subjects/port/port_report.h"
#include "report/subjects/report.h"
#include "report/subjects/trace/phrases.h"
#include "report/subjects/trace/trace_report.h"

namespace fftprof {
namespace {

// Beyond these a report keeps every problem but says less about each, to stay small.
constexpr size_t kMostChartedFamilies = 4;
constexpr size_t kMostProblemsInFull = 300;
constexpr size_t kFewestCharted = 4;

template <typename Item>
void Extend(std::vector<Item>& items, std::vector<Item> more) {
  std::move(more.begin(), more.end(), std::back_inserter(items));
}

Section DetailOf(const ProblemResult& result, bool in_full) {
  Section section{result.name(), VerdictsOf(result)};
  section.Add(TimelineChart(result, pb::SCENARIO_RESIDENT));
  if (in_full) {
    Extend(section.facts, FindingsOf(result));
    Extend(section.facts, FactsOf(result));
    section.Add(TimelineChart(result, pb::SCENARIO_ROUND_TRIP));
    section.Add(TimesTable(result));
  }
  section.Add(KernelsTable(result));
  return section;
}

// Measured advice leads in place of the findings.
void AddOneProblem(const DeviceResults& device, bool advised, Document& document) {
  const ProblemResult& result = *device.results.front();
  document.title = absl::StrCat(result.name(), " on ", device.name);
  Extend(document.conclusions, VerdictsOf(result));
  Section figures{"Figures", FactsOf(result)};
  Extend(advised ? figures.facts : document.conclusions, FindingsOf(result));
  figures.Add(RooflineChart({&result}));
  figures.Add(ScenarioSharesChart(result));
  figures.Add(RaceBarsChart(result));
  figures.Add(TimesTable(result));
  document.Add(std::move(figures));
  Section call{"Inside one call"};
  for (const pb::Scenario scenario : {pb::SCENARIO_RESIDENT, pb::SCENARIO_ROUND_TRIP,
                                      pb::SCENARIO_ROUND_TRIP_PINNED, pb::SCENARIO_LOOP}) {
    call.Add(TimelineChart(result, scenario));
  }
  call.Add(KernelsTable(result));
  document.Add(std::move(call));
}

// The largest family, and the next ones that have enough members to show a trend.
std::span<const Family> Charted(const std::vector<Family>& families) {
  size_t count = 0;
  while (count < std::min(kMostChartedFamilies, families.size()) &&
         (count == 0 || families[count].members.size() >= kFewestCharted))
    ++count;
  return {families.data(), count};
}

void AddSeriesCharts(const std::vector<Family>& families,
                     std::optional<Chart> (*draw)(const Family&, const Series&), Section& section) {
  for (const Family& family : Charted(families)) {
    for (const Series* series : family.KeySeries()) section.Add(draw(family, *series));
  }
}

void AddDevice(const DeviceResults& device, const std::string& suffix, bool in_full,
               Document& document) {
  for (Fact& fact : ConclusionsOf(device)) {
    fact.label += suffix;
    document.conclusions.push_back(std::move(fact));
  }
  Section bounds{"What bounds each size" + suffix};
  Section shares{"Where the time goes" + suffix};
  Section traffic{(device.results.front()->on_gpu() ? "Bandwidth and passes" : "Bandwidth") +
                  suffix};
  Section race{"CPU against GPU" + suffix};
  Section batching{"Batching" + suffix};
  bounds.Add(RooflineChart({device.results.begin(), device.results.end()}, suffix));
  const std::span<const Family> charted = Charted(device.families);
  for (const Family& family : charted) {
    for (const pb::Scenario scenario : {pb::SCENARIO_RESIDENT, pb::SCENARIO_ROUND_TRIP}) {
      bounds.Add(BoundMapChart(family, scenario));
      shares.Add(SharesChart(family, scenario));
    }
    traffic.Add(BandwidthChart(family));
    traffic.Add(PassesChart(family));
  }
  AddSeriesCharts(device.raced, BreakEvenChart, race);
  AddSeriesCharts(device.looped, BatchingChart, batching);
  if (charted.size() < device.families.size()) {
    bounds.facts.push_back(
        {"Charts", absl::StrCat("The roofline and the tables hold all ", device.families.size(),
                                " kinds of transform; the other charts show the ",
                                charted.size() == 1 ? "" : absl::StrCat(charted.size(), " "),
                                "most measured.")});
  }
  bounds.Add(RegimesTable({&device}));
  race.Add(BreakEvenTable(device, Axis::kSize));
  race.Add(BreakEvenTable(device, Axis::kBatch));
  batching.Add(BatchingTable(device));
  Section problems{"All problems" + suffix};
  problems.Add(ProblemsTable(device, document.details.size(), false));
  problems.tables.at(0).title.clear();
  for (Section* section : {&bounds, &shares, &traffic, &race, &batching, &problems})
    document.Add(std::move(*section));
  for (const ProblemResult* result : device.results) {
    document.details.push_back(DetailOf(*result, in_full));
    document.details.back().title += suffix;
  }
}

}  // namespace

Document MakeDocument(const Analysis& analysis) {
  Document document{.title = "No measurements", .warnings = analysis.warnings()};
  const bool any_gpu = std::any_of(analysis.captures().begin(), analysis.captures().end(),
                                   [](const Capture& capture) { return capture.gpu.has_value(); });
  if (const std::optional<std::string> notice = NoGpuNotice(analysis.captures());
      notice && !any_gpu)
    document.conclusions.push_back({"No GPU", *notice});
  for (const PeerGroup& group : analysis.peers()) {
    Extend(document.conclusions, ConclusionsOf(group));
    Table table = PeersTable(group, false);
    Section section{std::exchange(table.title, "") +
                    (analysis.peers().size() > 1 ? " - " + group.device : "")};
    section.Add(std::move(table));
    document.Add(std::move(section));
  }
  for (const Porting& porting : analysis.ports()) {
    for (Fact& fact : ConclusionsOf(porting)) document.conclusions.push_back(std::move(fact));
    document.Add(PortSection(porting));
  }
  for (const Advice& advice : analysis.advice())
    AddAdvice(advice, analysis.advice().size() > 1, document);
  const std::vector<DeviceResults>& devices = analysis.devices();
  Section libraries{"Libraries"};
  libraries.Add(LibrariesTable(devices));
  document.Add(std::move(libraries));
  const size_t count = analysis.problem_count();
  if (count == 1) {
    AddOneProblem(devices.front(), !analysis.advice().empty(), document);
  } else if (count > 1) {
    std::vector<std::string> names;
    for (const DeviceResults& device : devices) {
      names.push_back(device.name);
      AddDevice(device, devices.size() > 1 ? " - " + device.name : "", count <= kMostProblemsInFull,
                document);
    }
    document.title = absl::StrCat(count, " FFT problems on ", absl::StrJoin(names, " and "));
  }
  const std::vector<TraceResult>& traces = analysis.traces();
  const bool alone = count == 0 && traces.size() == 1;
  for (const TraceResult* trace : analysis.shown_traces())
    AddTrace(*trace, alone ? "" : " - " + trace->capture->path, document);
  if (count == 0 && !traces.empty())
    document.title = alone ? TitleOf(traces[0]) : FormatCount(std::ssize(traces), "trace");
  if (!analysis.advice().empty() && analysis.captures().size() == 1)
    document.title = "Advice for " + document.title;
  Section failures{"Not measured"};
  failures.Add(FailuresTable(analysis.captures()));
  if (!failures.tables.empty()) {
    failures.tables[0].title.clear();
    document.conclusions.push_back(
        {failures.title, FormatCount(std::ssize(failures.tables[0].rows), "measurement") +
                             " failed or had to be skipped; the reasons are listed below."});
  }
  document.Add(std::move(failures));
  document.appendices = MachineSections(analysis.captures());
  if (traces.size() < analysis.captures().size())
    document.appendices.push_back(MethodSection(any_gpu));
  if (!analysis.advice().empty()) document.appendices.push_back(AdviceMethodSection());
  if (!traces.empty()) document.appendices.push_back(TraceMethodSection());
  return document;
}

}  // namespace fftprof
