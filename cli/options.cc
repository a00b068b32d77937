#include "cli/options.h"

#include <algorithm>
#include <filesystem>
#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "cli/console.h"
#include "core/base/status.h"
#include "core/capture/library.h"
#include "core/capture/names.h"
#include "core/capture/sweep_plan.h"
#include "core/problem/ranges.h"
#include "core/problem/spelling.h"
#include "profiler/worker/launcher.h"

namespace fftprof {
namespace {

absl::Status ApplyLayout(const LayoutFlags& flags, const std::string& side, LayoutSpec& layout) {
  if (flags.stride) {
    ASSIGN_OR_RETURN(layout.stride, ParseCount(*flags.stride, "--" + side + "stride"));
  }
  if (flags.dist) {
    ASSIGN_OR_RETURN(layout.dist, ParseCount(*flags.dist, "--" + side + "dist"));
  }
  if (flags.embed) {
    ASSIGN_OR_RETURN(layout.embed,
                     ParseShape(*flags.embed, side == "i" ? "--inembed" : "--onembed"));
  }
  return absl::OkStatus();
}

absl::Status ApplyArrangement(const ProblemFlags& flags, ProblemSpec& spec) {
  spec.in_place |= flags.in_place;
  spec.inverse |= flags.inverse;
  spec.convolves |= flags.convolve;
  RETURN_IF_ERROR(ApplyLayout(flags.input, "i", spec.input));
  return ApplyLayout(flags.output, "o", spec.output);
}

// Leaves `values` as they are without the flag.
template <typename Value>
absl::Status ParseList(const Flag& flag, absl::StatusOr<Value> (*parse)(absl::string_view),
                       std::vector<Value>& values) {
  if (!flag) return absl::OkStatus();
  values.clear();
  for (const absl::string_view item : absl::StrSplit(*flag, ',')) {
    ASSIGN_OR_RETURN(values.emplace_back(), parse(absl::StripAsciiWhitespace(item)));
  }
  return absl::OkStatus();
}

absl::StatusOr<double> ParseAmount(absl::string_view text, const char* flag, const char* unit,
                                   int most) {
  double amount = 0;
  if (absl::SimpleAtod(text, &amount) && amount >= 0 && amount <= most) return amount;
  return BadInput(flag, " '", text, "' is not a number of ", unit, " from 0 to ", most);
}

absl::StatusOr<double> ParseSeconds(const std::string& text, const char* flag) {
  return ParseAmount(text, flag, "seconds", 86400);
}

// Yields a share.
absl::StatusOr<double> ParsePercent(const std::string& text, const char* flag) {
  ASSIGN_OR_RETURN(const double percent,
                   ParseAmount(absl::StripSuffix(text, "%"), flag, "percent", 10'000));
  return percent / 100;
}

}  // namespace

absl::StatusOr<Problem> ProblemFrom(const ProblemFlags& flags, ProblemSpec spec) {
  if (flags.size) {
    ASSIGN_OR_RETURN(spec.shape, ParseShape(*flags.size, "--size"));
  }
  if (flags.batch) {
    ASSIGN_OR_RETURN(spec.batch, ParseCount(*flags.batch, "--batch"));
  }
  if (flags.type) {
    ASSIGN_OR_RETURN(spec.type, ParseTransformType(*flags.type));
  }
  if (flags.precision) {
    ASSIGN_OR_RETURN(spec.precision, ParsePrecision(*flags.precision));
  }
  RETURN_IF_ERROR(ApplyArrangement(flags, spec));
  if (spec.shape.empty()) {
    return BadInput(
        "give a size, as in --size 1048576 --batch 64, or a problem, as in c2c-f32-1048576-b64");
  }
  return MakeProblem(spec);
}

absl::StatusOr<pb::Sweep> PlanFrom(const SelectionFlags& flags) {
  const ProblemFlags& transform = flags.transform;
  SweepRequest request;
  std::vector<std::vector<Shape>> shape_lists;
  RETURN_IF_ERROR(ParseList(flags.presets, PresetShapes, shape_lists));
  if (transform.size) {
    ASSIGN_OR_RETURN(shape_lists.emplace_back(), ParseShapeList(*transform.size, "--size"));
  }
  if (flags.from) {
    ASSIGN_OR_RETURN(request.entries, ReadProblemList(*flags.from));
  }
  for (const std::vector<Shape>& shapes : shape_lists) {
    request.entries.insert(request.entries.end(), shapes.begin(), shapes.end());
  }
  if (transform.batch) {
    ASSIGN_OR_RETURN(request.batches, ParseCountList(*transform.batch, "--batch"));
  }
  if (flags.elements) {
    ASSIGN_OR_RETURN(request.total_elements, ParseCount(*flags.elements, "--elements"));
  }
  RETURN_IF_ERROR(ParseList(transform.type, ParseTransformType, request.types));
  RETURN_IF_ERROR(ParseList(transform.precision, ParsePrecision, request.precisions));
  RETURN_IF_ERROR(ApplyArrangement(transform, request.common));
  return PlanSweep(request);
}

absl::StatusOr<pb::Sweep> ShardFrom(const std::string& shard, const pb::Sweep& plan) {
  if (shard == "auto") {
    const std::optional<pb::Rank> rank = RankHere();
    if (rank) return ShardOf(plan, rank->index(), rank->count());
    PrintWarning("--shard auto sees no mpirun or srun, so this process measures every problem.");
    return plan;
  }
  const std::pair<std::string, std::string> parts = absl::StrSplit(shard, absl::MaxSplits('/', 1));
  int index = 0;
  int count = 0;
  if (!absl::SimpleAtoi(parts.first, &index) || !absl::SimpleAtoi(parts.second, &count) ||
      index < 0 || index >= count)
    return BadInput("--shard '", shard, "' is neither auto nor K/N, with K from 0 to N - 1");
  return ShardOf(plan, index, count);
}

absl::StatusOr<std::optional<GateRule>> GateFrom(const GateFlags& flags) {
  if (!flags.threshold) {
    if (flags.relative_floor || flags.absolute_floor || flags.strict)
      return BadInput(
          "noise floors and --strict belong to the gate; add --fail-on-regression PERCENT");
    return std::nullopt;
  }
  GateRule rule{.strict = flags.strict};
  ASSIGN_OR_RETURN(rule.threshold, ParsePercent(*flags.threshold, "--fail-on-regression"));
  if (flags.relative_floor) {
    ASSIGN_OR_RETURN(rule.relative_floor, ParsePercent(*flags.relative_floor, "--noise-floor"));
  }
  if (flags.absolute_floor) {
    ASSIGN_OR_RETURN(rule.absolute_floor_us, ParseAmount(*flags.absolute_floor, "--noise-floor-us",
                                                         "microseconds", 1'000'000));
  }
  return rule;
}

absl::Status AddBudget(const BudgetFlags& flags, pb::Settings& settings) {
  ASSIGN_OR_RETURN(const double budget_s,
                   ParseSeconds(std::string(absl::StripSuffix(flags.seconds, "s")), "--budget"));
  if (budget_s == 0) return BadInput("--budget 0 leaves no time for any experiment");
  settings.set_advice_budget_s(budget_s);
  if (!flags.memory_limit) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t bytes, ParseBytes(*flags.memory_limit, "--memory-limit"));
  settings.set_memory_limit_bytes(bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<pb::Selection>> SelectionFrom(const PartFlags& flags) {
  constexpr size_t kLongestRange = 87;
  constexpr int kMonthS = 2'592'000;
  const auto nanoseconds = [](std::string text, const char* flag) -> absl::StatusOr<int64_t> {
    const char unit = text.empty() ? 's' : text.back();
    const int scale = unit == 'h' ? 3600 : unit == 'm' ? 60 : 1;
    if (text.size() > 1 && (scale > 1 || unit == 's') && !absl::EndsWith(text, "ms"))
      text.pop_back();
    ASSIGN_OR_RETURN(const double amount, ParseAmount(text, flag,
                                                      scale == 1    ? "seconds"
                                                      : scale == 60 ? "minutes"
                                                                    : "hours",
                                                      kMonthS / scale));
    return static_cast<int64_t>(amount * scale * 1e9);
  };
  pb::Selection selection;
  if (flags.range && (flags.range->empty() || flags.range->size() > kLongestRange))
    return BadInput("--range needs a name of 1 to ", kLongestRange,
                    " bytes; a * stands for any text");
  if (flags.range) selection.set_range(*flags.range);
  if (flags.profiler_api) selection.set_profiler_api(true);
  if (flags.delay) {
    ASSIGN_OR_RETURN(const int64_t delay_ns, nanoseconds(*flags.delay, "--delay"));
    selection.set_delay_ns(delay_ns);
  }
  if (flags.duration) {
    ASSIGN_OR_RETURN(const int64_t duration_ns, nanoseconds(*flags.duration, "--duration"));
    if (duration_ns == 0) return BadInput("--duration 0 leaves nothing to trace");
    selection.set_duration_ns(duration_ns);
  }
  return selection.ByteSizeLong() == 0 ? std::nullopt : std::optional(selection);
}

bool IsPath(const std::string& name) {
  std::error_code error;
  return absl::StrContains(name, '/') || absl::EndsWith(name, ".fftprof") ||
         (std::filesystem::exists(name, error) && !std::filesystem::is_directory(name, error));
}

absl::StatusOr<ProblemSpec> ProblemInPlaceOfFile(const std::string& name) {
  if (!absl::StrContains(name, '-')) {
    return BadInput("there is no file ", name,
                    ", and it is no problem either; one is written like c2c-f32-1024-b64");
  }
  absl::StatusOr<ProblemSpec> spec = ParseProblemSpec(name);
  RETURN_IF_ERROR(WithContext(absl::StrCat("there is no file ", name), spec.status()));
  return spec;
}

absl::StatusOr<int> ParseDevice(const std::string& text) {
  int device = 0;
  if (!absl::SimpleAtoi(text, &device) || device < 0) {
    return BadInput("there is no device '", text, "'; --device takes a GPU's number, from 0");
  }
  return device;
}

pb::CounterMode CounterModeOf(const std::string& name) {
  if (name == Name(pb::COUNTERS_OFF)) return pb::COUNTERS_OFF;
  return name == Name(pb::COUNTERS_ON) ? pb::COUNTERS_ON : pb::COUNTERS_AUTO;
}

absl::StatusOr<pb::Settings> SettingsFrom(const MeasureFlags& flags) {
  pb::Settings settings;
  for (const Library& library : kLibraries) {
    if (flags.backend == library.name) settings.set_backend(BackendOf(library));
  }
  if (flags.backend == "both") settings.set_all_gpu_libraries(true);
  settings.set_counters(CounterModeOf(flags.counters));
  if (flags.device) {
    ASSIGN_OR_RETURN(const int device, ParseDevice(*flags.device));
    settings.set_device(device);
  }
  ASSIGN_OR_RETURN(const std::vector<pb::Scenario> scenarios, ParseScenarios(flags.scenarios));
  for (const pb::Scenario scenario : scenarios) settings.add_scenarios(scenario);
  if (flags.cpu_threads) {
    ASSIGN_OR_RETURN(const int64_t threads, ParseCount(*flags.cpu_threads, "--cpu-threads"));
    settings.set_cpu_threads(
        static_cast<int>(std::min<int64_t>(threads, std::numeric_limits<int>::max())));
  }
  ASSIGN_OR_RETURN(const double plan_s, ParseSeconds(flags.cpu_plan_seconds, "--cpu-plan-seconds"));
  settings.set_cpu_plan_limit_s(plan_s);
  if (flags.cpu_budget) {
    ASSIGN_OR_RETURN(const double budget_s, ParseSeconds(*flags.cpu_budget, "--cpu-budget"));
    settings.set_cpu_budget_s(budget_s);
  }
  if (flags.energy) settings.set_energy(true);
  settings.set_cpu_baseline(!flags.no_cpu);
  settings.set_headroom(!flags.no_headroom);
  settings.set_recalibrate(flags.recalibrate);
  settings.set_anonymous(flags.anonymous);
  return settings;
}

}  // namespace fftprof
