// One process's windows, decoded into calls and work at their true times.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "analysis/counted/work_rates.h"
#include "analysis/loops/loop.h"

namespace fftprof {

struct HostCall : TimeSpan {
  int64_t tracer_ns = 0;
  uint64_t input = 0;
  uint64_t output = 0;
  uint32_t action = 0;
  uint32_t thread = 0;
  // Threads that take over from each other share a lane, as a backward pass does with its caller.
  uint32_t lane = 0;
  uint32_t first_work = 0;
  uint32_t works = 0;
  bool follows_gap = false;  // Calls before it were skipped.
  bool on_cpu = false;       // It is a transform, and its own work.
  // Of threads that transform on the CPU at once, only the busiest stands for the time.
  bool is_shadowed = false;
};

struct GpuWork : TimeSpan {
  int64_t bytes = 0;
  uint32_t action = 0;
  uint32_t call = 0;
  uint32_t device = 0;
  uint32_t stream = 0;
};

struct ProcessTimeline {
  const pb::Program* program = nullptr;
  uint32_t process = 0;
  const WorkRates* rates = nullptr;
  std::vector<HostCall> calls;
  std::vector<std::vector<uint32_t>> lanes;  // Their calls.
  std::vector<GpuWork> works;                // By call.
  std::vector<TimeSpan> checks;              // The tracer's own kernels, by their end.
  std::vector<bool> fft_kernels;             // IsFftKernel, by action.
  // By the kept call that they come before, and then by action.
  std::map<size_t, std::map<uint32_t, double>> skipped;

  template <typename Item>
  const pb::Action& ActionOf(const Item& item) const {
    return program->actions(static_cast<int>(item.action));
  }
  const pb::Site& SiteOf(const pb::Action& action) const;
  std::span<const GpuWork> WorksOf(const HostCall& call) const {
    return {works.data() + call.first_work, call.works};
  }
  // While the GPU does that work, or idles during that call.
  StepPart PartOf(const GpuWork& work) const;
  StepPart PartOf(const HostCall& call) const;

  // For how much of the span the GPU ran the tracer's checks.
  int64_t CheckedNs(TimeSpan span) const;

  // Of that one run. Absent where it is in doubt.
  std::optional<Counted> CountedOf(const GpuWork& work) const;

  Event EventOf(const HostCall& call) const;
  Event EventOf(const GpuWork& work) const;
};

// The windows are those of one process, in order.
ProcessTimeline DecodeWindows(const pb::Program& program,
                              const std::vector<const pb::Window*>& windows,
                              const WorkRates& rates);

}  // namespace fftprof
