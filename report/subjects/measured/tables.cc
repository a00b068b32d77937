#include "report/subjects/measured/tables.h"

#include <algorithm>
#include <functional>
#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "analysis/conclusions/measured.h"
#include "analysis/measured/rivals.h"
#include "analysis/model/kernel_names.h"
#include "analysis/model/thresholds.h"
#include "core/base/text.h"
#include "core/capture/names.h"
#include "report/format/table_builder.h"

namespace fftprof {
namespace {

Cell SpeedupCell(const ProblemResult& result, pb::Scenario scenario) {
  const Race* race = result.FindRace(scenario);
  if (race == nullptr) return {};
  return {FormatRatio(race->gpu_speedup) + (result.cpu->extrapolated_from ? "*" : ""),
          race->gpu_speedup};
}

struct NamedSeries {
  std::string name;
  const Series* series;
};

// `axis` empty: each family's main series.
std::vector<NamedSeries> SeriesOf(const std::vector<Family>& families, std::optional<Axis> axis) {
  std::vector<NamedSeries> all;
  for (const Family& family : families) {
    const std::vector<Series>& along = axis == Axis::kSize ? family.by_size : family.by_batch;
    for (const Series& series : axis ? along : family.main_series()) {
      all.push_back({NameOf(families, family, series), &series});
    }
  }
  return all;
}

constexpr const char* kGapNote = "A..B means somewhere between those two measured points.";

// A table's title names the axis: `between size 16 and 1024` becomes `16..1024`.
std::string Terse(const std::string& phrase) {
  return absl::StrReplaceAll(
      phrase,
      {{"size ", ""}, {"batch ", ""}, {"between ", ""}, {"except for ", "but "}, {" and ", ".."}});
}

std::string OnsetText(const Series& series, const ProblemResult* result) {
  return result == nullptr ? ""
                           : std::string(absl::StripPrefix(Terse(series.Onset(*result)), "at "));
}

Cell PositionCell(const Series& series, const ProblemResult* result) {
  return result == nullptr ? Cell{} : Cell{series.Position(*result), series.Coordinate(*result)};
}

}  // namespace

Table TimesTable(const ProblemResult& result) {
  std::vector<const ScenarioResult*> steady = Pointers(result.scenarios);
  std::erase_if(steady,
                [](auto* scenario) { return scenario->scenario == pb::SCENARIO_FIRST_CALL; });
  // The whole is shown where its parts are unknown.
  const bool whole = result.on_gpu() && !result.resident.launch_us;
  const auto time_if = [](bool shown, double time_us) {
    return shown ? TimeCell(time_us) : Cell{};
  };
  using S = const ScenarioResult&;
  return Tabulate<ScenarioResult>(
      {}, steady,
      {{"One call", 'l',
        [](S s) {
          return Cell{absl::StrCat(Name(s.scenario), s.extrapolated ? " (extrapolated)" : "")};
        }},
       {"wall", 'r', [](S s) { return TimeCell(s.time.wall_us); }},
       {"kernel", 'r', [&](S s) { return time_if(result.on_gpu(), s.time.kernel_us); }},
       {"memcpy", 'r',
        [&](S s) { return time_if(whole && s.time.memcpy_us > 0, s.time.memcpy_us); }},
       {"overhead", 'r',
        [&](S s) { return time_if(whole && !result.is_imported(), s.time.overhead_us); }},
       {"to GPU", 'r', [](S s) { return TimeCell(s.time.to_device_us); }},
       {"to host", 'r', [](S s) { return TimeCell(s.time.to_host_us); }},
       {"launch", 'r', [](S s) { return TimeCell(s.time.launch_us); }},
       {"wait", 'r', [](S s) { return TimeCell(s.time.wait_us); }},
       {"spread (n)", 'r', [](S s) {
          return Cell{absl::StrFormat("%.1f%% (%d)", 100 * s.samples.spread, s.samples.count)};
        }}});
}

Table KernelsTable(const ProblemResult& result) {
  if (!result.kernels) return {};
  using K = const KernelResult&;
  return Tabulate<KernelResult>(
      {}, Pointers(*result.kernels),
      {{"Kernel", 'l', [](K k) { return Cell{ShortKernelName(k.name)}; }},
       {"time", 'r', [](K k) { return TimeCell(k.time_us); }},
       {"blocks", 'r', [](K k) { return CountCell(k.record->blocks()); }},
       {"threads", 'r', [](K k) { return CountCell(k.record->threads_per_block()); }},
       {"registers", 'r', [](K k) { return CountCell(k.record->registers_per_thread()); }},
       {"shared", 'r', [](K k) { return Cell{FormatBytes(k.record->shared_memory_bytes())}; }}});
}

Table ProblemsTable(const DeviceResults& device, size_t first_detail, bool narrow) {
  using R = const ProblemResult&;
  const auto wide = [&](Cell cell) { return narrow ? Cell{} : std::move(cell); };
  const bool raced = !device.raced.empty();
  const bool modelled = std::any_of(device.results.begin(), device.results.end(), [](auto* result) {
    return result->traffic.source == ByteSource::kModel;
  });
  bool any_headroom = false;
  bool any_lower_bound = false;
  for (const ProblemResult* result : device.results) {
    const std::string headroom = narrow && raced ? "" : HeadroomCell(*result).text;
    any_headroom |= !headroom.empty();
    any_lower_bound |= absl::StrContains(headroom + PassesCell(*result).text, '+');
  }
  std::vector<TableColumn<ProblemResult>> columns = {
      {"Problem", 'l', [&](R r) { return Cell{.text = r.name(), .detail = first_detail++}; }},
      {"bound", 'l', [&](R r) { return BoundCell(&r.resident_verdict, narrow && raced); }},
      {"call", 'r', [](R r) { return TimeCell(r.resident.wall_us); }},
      {"kernels", 'r',
       [&](R r) {
         return r.kernels && !(narrow && raced) ? CountCell(std::ssize(*r.kernels)) : Cell{};
       }},
      {"passes", 'r', PassesCell},
      {"GB/s", 'r',
       [&](R r) {
         return narrow && raced ? Cell{} : Formatted(r.traffic.level_gbs, FormatNumber);
       }},
      {"of roof", 'r', RoofShareCell},
      {"headroom", 'r', [&](R r) { return narrow && raced ? Cell{} : HeadroomCell(r); }},
      {"from host", 'l',
       [&](R r) { return BoundCell(r.VerdictOf(pb::SCENARIO_ROUND_TRIP), narrow && raced); }},
      {"energy", 'r', [](R r) { return Formatted(r.joules(), FormatJoules); }},
      {"CPU", 'r', [&](R r) {
         return wide(r.cpu ? Cell{FormatTime(r.cpu->cpu_us) + (r.cpu->extrapolated_from ? "*" : ""),
                                  r.cpu->cpu_us}
                           : Cell{});
       }}};
  for (const pb::Scenario scenario : kRacedScenarios) {
    columns.push_back(
        {Whereabouts(scenario), 'r', [scenario](R r) { return SpeedupCell(r, scenario); }});
  }
  columns.push_back(
      {"findings", 'l', [&](R r) {
         const ScenarioResult* resident = r.Find(pb::SCENARIO_RESIDENT);
         return wide({resident == nullptr ? "" : absl::StrJoin(resident->finding_codes, " ")});
       }});
  return Tabulate(
      {.title = "Problems",
       .caption = absl::StrCat(
           device.results.front()->on_gpu() ? "With data on the GPU; " : "", "~ marks a close call",
           any_lower_bound ? ", and + a figure that may be far higher" : "", ". ",
           any_headroom ? "Headroom is the least that it would gain with DRAM out of the way. "
                        : "",
           modelled ? "Bytes are modelled where there were no counters."
                    : "DRAM bytes are counted, and those in L2 modelled.",
           When(raced, " Resident, pinned and pageable are the GPU's speed-ups over " +
                           RacedLibraries(device.results) +
                           "; * marks a CPU time extrapolated from a smaller batch.")),
       .interactive = true},
      device.results, columns);
}

Table RegimesTable(const std::vector<const DeviceResults*>& devices) {
  constexpr size_t kMostSeriesCompared = 8;
  struct RegimesRow : NamedSeries {
    Regimes regimes;
    std::string device;
  };
  if (devices.front()->results.empty()) return {};
  const bool several = devices.size() > 1;
  std::vector<RegimesRow> rows;
  std::map<std::string, size_t> order;
  for (const DeviceResults* device : devices) {
    for (const NamedSeries& named : SeriesOf(device->families, std::nullopt)) {
      const size_t place = order.emplace(named.name, order.size()).first->second;
      if (several && place >= kMostSeriesCompared) continue;
      rows.push_back({named, FindRegimes(*named.series), several ? device->name : ""});
    }
  }
  if (several) {
    std::stable_sort(rows.begin(), rows.end(), [&](const RegimesRow& a, const RegimesRow& b) {
      return order[a.name] < order[b.name];
    });
    std::erase_if(rows, [](const RegimesRow& row) {
      return row.regimes.last_latency == nullptr && row.regimes.leaves_cache == nullptr &&
             row.regimes.added_passes.empty();
    });
  }
  using R = const RegimesRow&;
  return Tabulate<RegimesRow>(
      {.title = "Where regimes change", .caption = kGapNote}, Pointers(rows),
      {{"Series", 'l', [](R r) { return Cell{r.name}; }},
       {"on", 'l', [](R r) { return Cell{r.device}; }},
       {"latency-bound up to", 'r',
        [](R r) { return PositionCell(*r.series, r.regimes.last_latency); }},
       {devices.front()->results.front()->on_gpu() ? "leaves L2 at"
                                                   : "leaves the cache at (modelled)",
        'r', [](R r) { return Cell{OnsetText(*r.series, r.regimes.leaves_cache)}; }},
       {"adds passes at", 'l', [](R r) {
          return Cell{
              absl::StrJoin(r.regimes.added_passes, ", ", [&](std::string* out, auto* result) {
                absl::StrAppend(out, OnsetText(*r.series, result), " (", result->stages(),
                                " kernels)");
              })};
        }}});
}

Table BreakEvenTable(const DeviceResults& device, Axis axis) {
  const std::vector<NamedSeries> all = SeriesOf(device.raced, axis);
  std::vector<TableColumn<NamedSeries>> columns = {
      {"Series", 'l', [](const NamedSeries& n) { return Cell{n.name}; }}};
  for (const pb::Scenario scenario : kRacedScenarios) {
    columns.push_back({Whereabouts(scenario), 'l', [scenario](const NamedSeries& n) {
                         const BreakEven break_even = FindBreakEven(*n.series, scenario);
                         const std::optional<int64_t> calls = break_even.calls_to_repay;
                         return Cell{Terse(DescribeBreakEven(
                             *n.series, break_even, calls ? absl::StrCat(" (", *calls, ")") : ""))};
                       }});
  }
  return Tabulate(
      {.title = axis == Axis::kSize ? "From which size the GPU beats the CPU"
                                    : "From which batch the GPU beats the CPU",
       .caption = absl::StrCat("The number in brackets is how many calls it takes there to make up "
                               "for the GPU's set-up. A tie is within ",
                               FormatRatio(threshold::kTie),
                               ". Where FFTW had no time for a full search, the GPU must lead by ",
                               FormatRatio(threshold::kPlanInPartsHandicap), " to ",
                               FormatRatio(threshold::kEstimatedPlanHandicapInSeveralAxes),
                               ", depending on the plan, and a smaller lead is called unproven. ",
                               kGapNote)},
      Pointers(all), columns);
}

Table BatchingTable(const DeviceResults& device) {
  const Results looped = Filter(device.results, [](const ProblemResult& result) {
    return result.BatchingGain().has_value();
  });
  using R = const ProblemResult&;
  const auto loop = [](R r) { return r.Find(pb::SCENARIO_LOOP); };
  return Tabulate<ProblemResult>(
      {.title = "What batching gains"}, looped,
      {{"Problem", 'l', [](R r) { return Cell{r.name()}; }},
       {"as a loop", 'r', [&](R r) { return TimeCell(loop(r)->time.wall_us); }},
       {"as one batch", 'r', [](R r) { return TimeCell(r.resident.wall_us); }},
       {"gain", 'r', [](R r) { return Formatted(r.BatchingGain(), FormatRatio); }},
       {"loop's bound", 'l', [](R r) { return BoundCell(r.VerdictOf(pb::SCENARIO_LOOP)); }},
       {"note", 'l', [&](R r) { return Cell{loop(r)->extrapolated ? "extrapolated" : ""}; }}});
}

Table FailuresTable(const std::vector<Capture>& captures) {
  std::vector<const pb::Failure*> failures;
  for (const Capture& capture : captures) {
    for (const pb::Failure& failure : capture.failures) failures.push_back(&failure);
  }
  using F = const pb::Failure&;
  return Tabulate<pb::Failure>(
      {.title = "Not measured"}, failures,
      {{"Problem", 'l', [](F f) { return Cell{f.problem()}; }},
       {"reason", 'l', [](F f) {
          return Cell{absl::StrCat(Name(f.backend()),
                                   f.skipped() ? " skipped: " : " failed: ", f.reason())};
        }}});
}

Table LibrariesTable(const std::vector<DeviceResults>& devices) {
  const std::vector<Rivalry> rivalries = FindRivalries(devices);
  if (rivalries.empty()) return {};
  const std::string usual = rivalries[0].usual->library->title;
  const std::string rival = rivalries[0].rival->library->title;
  const auto planning = [](const ProblemResult& it) {
    return it.measurement->has_first_call() ? TimeCell(it.measurement->first_call().plan_us())
                                            : Cell{};
  };
  return Tabulate<Rivalry>(
      {.title = absl::StrCat(rival, " against ", usual),
       .caption = absl::StrCat("Times are of a resident call. Where ", rival,
                               " is faster and the first call was timed, \"repaid after\" gives "
                               "the calls that make up for its longer planning.")},
      Pointers(rivalries),
      {{"problem", 'l', [](auto& it) { return Cell{it.rival->name()}; }},
       {usual.c_str(), 'r', [](auto& it) { return TimeCell(it.usual->resident.wall_us); }},
       {rival.c_str(), 'r', [](auto& it) { return TimeCell(it.rival->resident.wall_us); }},
       {"speed-up", 'r', [](auto& it) { return Formatted(it.speedup(), FormatSpeedup); }},
       {"its planning", 'r', [&](auto& it) { return planning(*it.rival); }},
       {"repaid after", 'r',
        [](auto& it) { return it.RepaidAfter() ? CountCell(*it.RepaidAfter()) : Cell{}; }}});
}

}  // namespace fftprof
