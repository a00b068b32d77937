// Flags as typed, and their meaning. Values stay text here so that errors are in fftprof's words.
#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "analysis/compare/gate.h"
#include "core/capture/capture.pb.h"
#include "core/problem/problem_spec.h"

namespace fftprof {

using Flag = std::optional<std::string>;

struct LayoutFlags {
  Flag stride;
  Flag dist;
  Flag embed;
};

struct ProblemFlags {
  Flag size;
  Flag batch;
  Flag type;
  Flag precision;
  bool in_place = false;
  bool inverse = false;
  bool convolve = false;
  LayoutFlags input;
  LayoutFlags output;
};

// In `transform`, the size, batch, type and precision are lists.
struct SelectionFlags {
  ProblemFlags transform;
  Flag elements;
  Flag presets;
  Flag from;
};

struct MeasureFlags {
  std::string backend = "auto";
  Flag device;
  std::string scenarios = "first_call,resident,round_trip,round_trip_pinned";
  std::string counters = "auto";
  bool no_cpu = false;
  bool no_headroom = false;
  Flag cpu_threads;
  std::string cpu_plan_seconds = "3";
  Flag cpu_budget;
  bool energy = false;
  bool recalibrate = false;
  bool anonymous = false;
};

struct BudgetFlags {
  std::string seconds = "20";
  Flag memory_limit;
};

// Which part of a program to trace.
struct PartFlags {
  Flag range;
  bool profiler_api = false;
  Flag delay;
  Flag duration;
};

struct GateFlags {
  Flag threshold;
  Flag relative_floor;
  Flag absolute_floor;
  bool strict = false;
};

// The flags that were given, laid over `spec`.
absl::StatusOr<Problem> ProblemFrom(const ProblemFlags& flags, ProblemSpec spec);

absl::StatusOr<pb::Sweep> PlanFrom(const SelectionFlags& flags);

// `shard` is `auto` or `K/N`.
absl::StatusOr<pb::Sweep> ShardFrom(const std::string& shard, const pb::Sweep& plan);

pb::CounterMode CounterModeOf(const std::string& name);
absl::StatusOr<pb::Settings> SettingsFrom(const MeasureFlags& flags);

// Empty for the whole program.
absl::StatusOr<std::optional<pb::Selection>> SelectionFrom(const PartFlags& flags);

absl::Status AddBudget(const BudgetFlags& flags, pb::Settings& settings);

// A name that is neither a file nor meant as one is read as a problem or as a GPU.
bool IsPath(const std::string& name);
// Of a name that is no path. Errors allow for a capture having been meant.
absl::StatusOr<ProblemSpec> ProblemInPlaceOfFile(const std::string& name);

// Empty when no gate was asked for.
absl::StatusOr<std::optional<GateRule>> GateFrom(const GateFlags& flags);

absl::StatusOr<int> ParseDevice(const std::string& text);

}  // namespace fftprof
