// A loop of a traced program, and the account of its step. Pointers lead into the capture and its
// transforms.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/counted/counted.h"
#include "analysis/loops/replay.h"

namespace fftprof {

// What each moment counts as. In the first three the GPU works, and up to the last it is idle.
enum class StepPart : uint8_t {
  kFft,
  kOtherKernels,
  kCopies,
  kGaps,  // Work is queued, and has not started.
  kLaunching,
  kPlanning,
  kAllocating,
  kLoading,
  kCpuFft,
  kWaking,
  kHostWork,
  kUnsampled,  // Between the windows of a long run, and unlike what they hold.
};
inline constexpr size_t kPartCount = 12;

// `other_kernels`, as in JSON.
const char* Name(StepPart part);

// Innermost first.
using Frames = std::vector<const pb::Frame*>;

// Empty for an action without a site.
Frames FramesOf(const pb::Program& program, const pb::Action& action);

// Whether it is a kernel of no call that the tracer saw, and an FFT by its name or its callers.
bool IsFftKernel(const pb::Program& program, const pb::Action& action);

// What the counters show of an operation or of a whole step.
struct DramUse {
  double bytes = 0;
  double gbs = 0;
  std::optional<double> roof_share;
  BusiestUnit busiest_unit;
};

// Like calls from one line, with their work. Figures are means for one step.
struct StepOperation {
  std::optional<pb::Action::Kind> kind;  // Absent for what is no call, such as host work.
  std::string name;
  Observations transforms;           // Costliest first.
  Frames frames;                     // Its line, and the callers of that.
  const pb::Frame* after = nullptr;  // Of host work: the call before it. The frames are the next.
  bool backward = false;
  bool borrowed = false;
  bool other_thread = false;
  bool is_fft_kernel = false;           // It has no transforms, so its size is unknown.
  bool between_calls = false;           // Of host work: it is many short stretches.
  StepPart part = StepPart::kHostWork;  // That most of its time counts as.
  double count = 0;
  double gpu_us = 0;
  double idle_us = 0;  // Of the GPU, because of it.
  // For which it holds the host up while the GPU finishes earlier work. That is no part of its
  // time.
  double waits_us = 0;
  std::string waits_for;
  std::optional<double> bytes;
  std::optional<double> roof_share;
  std::optional<Bound> bound;
  // For work on the GPU, a trace with samples has one of these.
  std::optional<DramUse> dram;
  std::optional<Uncounted> uncounted;

  double time_us() const { return gpu_us + idle_us; }
  bool is_fft() const { return is_fft_kernel || !transforms.empty(); }
  void Absorb(const StepOperation& other);
};

struct LineTime {
  const pb::Frame* frame = nullptr;
  double gpu_us = 0;
  double idle_us = 0;
  double waits_us = 0;

  double time_us() const { return gpu_us + idle_us; }
};

// A call on the host or a piece of work on the GPU, at its traced time.
struct Event {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  const pb::Action* action = nullptr;
  StepPart part = StepPart::kLaunching;
  bool on_gpu = false;
  uint32_t device = 0;
  uint32_t lane = 0;  // Its thread or its stream.
  int64_t bytes = 0;
  uint64_t input = 0;
  uint64_t output = 0;
  std::optional<double> dram_gbs;  // Counted, over all of its runs.
};

struct TimeSpan {
  int64_t start_ns = 0;
  int64_t end_ns = 0;

  int64_t length_ns() const { return end_ns - start_ns; }
};

struct DramSample : TimeSpan {
  uint32_t gpu = 0;
  double read_gbs = 0;
  double write_gbs = 0;
};

// Some whole steps, for a timeline.
struct Excerpt {
  std::vector<TimeSpan> steps;
  std::vector<Event> events;
  std::vector<DramSample> samples;
};

// What lies outside of all loops is accounted for in the same way, as a single step.
struct ProgramLoop {
  uint32_t process = 0;
  int threads = 1;
  int64_t steps = 0;           // Without warm-up.
  int64_t measured_steps = 0;  // That the means are of.
  int64_t warm_up_steps = 0;
  double warm_up_us = 0;
  double start_us = 0;
  double time_us = 0;    // Of all steps, as traced.
  double median_us = 0;  // Of the measured steps, as traced.
  double tracer_us = 0;  // That was taken out of a step.
  bool sampled = false;  // The capture holds only some of its steps.
  std::array<double, kPartCount> parts{};
  // The mean step in each of up to ten stretches of the loop, over that of all. Neighbouring steps
  // are too alike to count as samples of their own.
  std::vector<double> paces;
  std::vector<StepOperation> operations;  // In the order of a step.
  // Of the whole step. Where counters were sampled, there is either `dram` or `uncounted`.
  std::optional<DramUse> dram;
  std::optional<Bound> bound;
  std::optional<double> roof_gbs;
  std::optional<Uncounted> uncounted;
  std::optional<double> needed_bytes;  // To read and write the data of each of its transforms once.
  Excerpt first_steps;
  Excerpt typical_step;  // With all that happened during it.
  StepSample sample;     // Empty for what lies outside of all loops.

  double step_us() const;
  double part_us(StepPart part) const { return parts[static_cast<size_t>(part)]; }
  double gpu_us() const;
  bool has_fft() const { return part_us(StepPart::kFft) + part_us(StepPart::kCpuFft) > 0; }
  bool uses_gpu() const {
    return gpu_us() + part_us(StepPart::kLaunching) + part_us(StepPart::kAllocating) +
               part_us(StepPart::kLoading) >
           0;
  }
  // Of its own threads, if they have any. There must be some operation.
  const StepOperation& Costliest() const;
  // Longest first.
  std::vector<LineTime> Lines() const;
  // At most so many rows that still add up to the step. The costliest stay as they are.
  std::vector<StepOperation> Condensed(size_t most) const;
};

}  // namespace fftprof
