// What analysis makes of a traced program. Pointers lead into its capture.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "analysis/loops/loops.h"
#include "analysis/measured/series.h"

namespace fftprof {

// What a kernel's name says that it does. Anything else may be the program's real work.
enum class Chore { kNone, kShift, kScale, kMirror, kCopy };

// Other work that regularly runs next to a transform's calls.
struct Neighbour {
  std::string name;
  Chore chore = Chore::kNone;
  int64_t count = 0;
  double time_us = 0;
};

// Over all calls, with overlap counted once.
struct TransformTotals {
  double setup_us = 0;   // The first plan in each process.
  double replan_us = 0;  // Further ones.
  double kernel_us = 0;
  double to_device_us = 0;
  double to_host_us = 0;
  double idle_us = 0;

  double planning_us() const { return setup_us + replan_us; }
  double memcpy_us() const { return to_device_us + to_host_us; }
  double recurring_us() const { return replan_us + kernel_us + memcpy_us() + idle_us; }
  double wall_us() const { return setup_us + recurring_us(); }
};

// An observation of a program's calls. Its resident call is their kernels alone.
struct TransformResult : Observation {
  const pb::Transform* record = nullptr;
  int64_t plans = 0;
  // Where only some calls were timed, the GPU's part is scaled up from those.
  TransformTotals totals;

  // These need a timed call.
  std::optional<TimeBreakdown> time;  // The mean call, with its share of the planning.
  double kernels_per_call = 0;        // In a call.
  std::vector<Neighbour> neighbours;  // Longest first.

  std::shared_ptr<const pb::Counters> sampled;  // Of the mean call. `counters` leads to it.

  std::optional<Verdict> verdict;         // Needs a call.
  std::optional<Verdict> steady_verdict;  // Without the set-up. Needs a timed call.

  std::vector<std::string> finding_codes;
  Frames lines;           // That call it, most often first.
  Frames backward_lines;  // That start a backward pass which calls it.

  // The name, and what tells a declared transform from others of its problem.
  std::string title() const;
  bool is_extrapolated() const { return time && record->timed_calls() < record->calls(); }
  bool has_other_steady_bound() const {
    return steady_verdict && calls > 1 && steady_verdict->bound != verdict->bound;
  }
  // Calls for each one that was timed.
  double scale() const { return time ? calls / static_cast<double>(record->timed_calls()) : 0; }
  // The mean time on the host, of the calls after the first if there are any.
  std::optional<double> host_us() const;
  // Whether that time is spent waiting for room in the GPU's queue.
  bool WaitsForGpu() const;
};

// A plan with a large work area of its own.
struct PlanMemory {
  const pb::HeldPlan* record = nullptr;
  const TransformResult* transform = nullptr;
  const pb::Frame* line = nullptr;  // That made it.
};

// Of a loop's step, estimated by a replay.
struct Gain {
  const ProgramLoop* loop = nullptr;
  double speedup = 1;
  bool at_most = false;  // It assumes that work vanishes which may be needed.
};

// Its time at stake is that of the whole run.
struct TraceFinding {
  Finding finding;
  std::vector<const TransformResult*> transforms;  // Most at stake first.
  Frames lines;                                    // To change, the most telling first.
  std::optional<Gain> gain;
  bool is_failure = false;  // It comes before all others.
  // With a gain: what the remedy does to the calls of that loop's sample, and those at fault.
  Fix fix;
  std::vector<size_t> culprits;
  std::vector<size_t> subjects;
};

struct TraceResult : FoundLoops {
  const Capture* capture = nullptr;
  const pb::Program* program = nullptr;
  std::vector<TransformResult> transforms;  // By recurring time, longest first.
  std::vector<TraceFinding> findings;       // Failures first, then most at stake.
  std::optional<Gain> together;             // Of all findings about one loop, if there are several.
  std::vector<PlanMemory> held_plans;       // Largest first.
  std::vector<std::string> warnings;

  int64_t calls = 0;
  int64_t timed_calls = 0;
  int64_t paused_calls = 0;  // Counted instead of timed.
  int64_t plans = 0;
  int64_t unattributed_records = 0;  // Kernels of no call that are FFTs by their names.
  bool has_fft_kernels = false;      // There are such, or others that their callers give away.
  double run_us = 0;                 // Without the reading of counters.
  double fft_us = 0;     // On the run's clock, so work on several GPUs at once counts once.
  double wall_us = 0;    // Of all transforms together.
  double chores_us = 0;  // Of a neighbour_kernels finding, on the run's clock.

  // Whether it holds only the ranges that a program declared through the library.
  bool is_of_ranges() const { return program->has_recording() && !program->attached(); }
  bool has_fft() const { return has_fft_kernels || !transforms.empty(); }
  bool has_only_cpu() const {
    return program->has_cpu() && program->gpus().empty() &&
           std::ranges::none_of(transforms, &Observation::on_gpu);
  }
  // Whether fft_us holds all of the FFT time, or nearly.
  bool is_whole() const;
  double fft_share() const { return fft_us / run_us; }
  // The speed-up of the run if all FFT time and the chores vanished. Unknown unless it is whole.
  std::optional<double> most_gain() const;
  std::vector<std::string> finding_codes() const;
  // The longest loop, unless one with FFTs is nearly as long. Null if there is none.
  const ProgramLoop* main_loop() const;
  // The costliest that ran and that `run` accepts, or null.
  const TransformResult* costliest() const;
  const std::string& NameOf(uint32_t index) const {
    return program->names(static_cast<int>(index));
  }
};

inline double Microseconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

// Whether that many of the timed calls are a regular share of them.
bool IsRegular(const TransformResult& transform, int64_t calls);

// Of two amounts from a capture, which may be made up.
inline int64_t SaturatedSum(int64_t a, int64_t b) { return std::min(a + b, int64_t{1} << 61); }

// The packed problem that cuFFT would run for a transform on the CPU, or as a clause, why there is
// none.
absl::StatusOr<Problem> GpuProblemOf(const TransformResult& transform);

// On the host, overlap and all.
double HostMicroseconds(const pb::Planning& planning);

// Of a kernel, or of a copy or fill without one.
std::string ShortNameOf(const TraceResult& trace, const pb::WorkTotal& work);

}  // namespace fftprof
