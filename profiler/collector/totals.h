// What all of a program's processes add to, and the record that it becomes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/capture/library.h"
#include "profiler/collector/kept_bursts.h"
#include "profiler/collector/sequences.h"

namespace fftprof::collector {

inline void Widen(std::optional<Span>& span, Span more) {
  const Span before = span.value_or(more);
  span = {std::min(before.start_ns, more.start_ns), std::max(before.end_ns, more.end_ns)};
}

class Totals {
 public:
  explicit Totals(int64_t origin_ns) : origin_ns_(origin_ns) {}

  // Processes number their GPUs differently, so these go by UUID.
  uint32_t GpuIndex(const wire::Device& device, absl::string_view name);
  void NoteCufftVersion(uint32_t gpu, int version);
  // It lives as long as this. Only a declared transform has a label.
  Row& RowOf(std::optional<uint32_t> gpu, const std::string& problem,
             const std::optional<std::string>& label = std::nullopt);
  Row& RowOnCpu(const std::string& problem, const pb::CpuPlanning& planning);

  int64_t SinceStart(int64_t time_ns) const { return time_ns - origin_ns_; }

  void AddOtherKernel(NameId name, int64_t time_ns) { AddWork(time_ns, other_kernels_[name]); }
  void AddBlindness(pb::Blindness::Cause cause, const std::string& detail);

  // The run is cut into short periods, and in each the process and GPU with most FFT time counts.
  // So does the thread with most on the CPU.
  size_t PeriodOf(int64_t time_ns) const;
  int64_t EndOfPeriod(size_t period) const;
  void OfferFftTime(DeviceKind device, size_t period, int64_t time_ns);
  // From one process's first FFT time to its last.
  void AddFftSpan(Span span) { Widen(fft_span_, span); }
  // The same for its transforms' kernels on one GPU.
  void AddKernelSpan(uint32_t gpu, Span span) { kernel_spans_[gpu].push_back(span); }

  // The times between which the user chose to trace.
  Span Limits() const;
  // For how long one process was selected.
  void OfferSelectedTime(int64_t time_ns) { selected_ns_ = std::max(selected_ns_, time_ns); }

  pb::Program Finish() const;

  Names names;
  Stacks stacks;
  Sequences sequences;
  pb::Program program;  // Its plain figures.
  KeptBursts bursts;
  int watched_processes = 0;        // That live, and whose work on the GPU is seen.
  bool has_other_profiler = false;  // Some process has one that wants the counters.
  wire::CounterState counters = wire::CounterState::kFree;

 private:
  void FinishOtherKernels(pb::Program& finished) const;

  int64_t origin_ns_;
  int64_t selected_ns_ = 0;
  std::deque<Row> rows_;
  std::map<std::tuple<std::optional<uint32_t>, std::string, std::optional<std::string>>, Row*>
      row_index_;
  std::map<std::pair<std::string, std::string>, Row*> cpu_row_index_;
  std::map<NameId, pb::WorkTotal> other_kernels_;
  std::map<DeviceKind, std::vector<int64_t>> periods_;
  std::optional<Span> fft_span_;
  std::map<uint32_t, std::vector<Span>> kernel_spans_;
};

}  // namespace fftprof::collector
