#include "profiler/collector/totals.h"

#include <algorithm>
#include <numeric>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "core/capture/catalogue.h"
#include "core/capture/names.h"
#include "profiler/collector/limits.h"

namespace fftprof::collector {
namespace {

constexpr int64_t kPeriodNs = 250'000'000;

pb::Gpu GpuOf(const wire::Device& device, absl::string_view name) {
  pb::Gpu gpu;
  gpu.set_name(std::string(name));
  gpu.set_uuid(UuidText({device.uuid.data(), device.uuid.size()}));
  gpu.set_index(device.ordinal);
  gpu.set_compute_major(device.compute_major);
  gpu.set_compute_minor(device.compute_minor);
  gpu.set_multiprocessors(device.multiprocessors);
  gpu.set_threads_per_multiprocessor(device.threads_per_multiprocessor);
  gpu.set_shared_memory_per_block_bytes(device.shared_memory_per_block_bytes);
  gpu.set_l2_bytes(device.l2_bytes);
  gpu.set_memory_bytes(device.memory_bytes);
  if (device.memory_khz > 0 && device.memory_bus_bits > 0)
    gpu.set_datasheet_dram_gbs(DatasheetGbs(device.memory_khz, device.memory_bus_bits));
  gpu.set_cuda_driver_version(CudaVersionText(device.cuda_driver_version));
  return gpu;
}

bool Overlap(std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.start_ns < b.start_ns; });
  return std::adjacent_find(spans.begin(), spans.end(),
                            [](Span a, Span b) { return b.start_ns < a.end_ns; }) != spans.end();
}

// Turns NameIds into indices of the program's own table, which gets only those that are used.
class NameWriter {
 public:
  NameWriter(const Names& names, pb::Program& program) : names_(names), program_(program) {}

  template <typename Items>
  void Rename(Items* items) {
    for (auto& item : *items) {
      if (!item.has_name()) continue;
      const std::string& text = names_.Text(item.name());
      const auto [entry, is_new] = indices_.try_emplace(text, program_.names_size());
      if (is_new) program_.add_names(text);
      item.set_name(entry->second);
    }
  }

 private:
  const Names& names_;
  pb::Program& program_;
  absl::flat_hash_map<absl::string_view, uint32_t> indices_;
};

void MergeEqualRanges(pb::Transform& transform) {
  std::map<uint32_t, int64_t> calls;
  for (const pb::RangeTotal& range : transform.ranges()) calls[range.name()] += range.calls();
  transform.clear_ranges();
  for (const auto& [name, count] : calls) {
    pb::RangeTotal& range = *transform.add_ranges();
    range.set_name(name);
    range.set_calls(count);
  }
}

}  // namespace

uint32_t Totals::GpuIndex(const wire::Device& device, absl::string_view name) {
  pb::Gpu gpu = GpuOf(device, name);
  for (int index = 0; index < program.gpus_size(); ++index) {
    if (program.gpus(index).gpu().uuid() == gpu.uuid()) return index;
  }
  *program.add_gpus()->mutable_gpu() = std::move(gpu);
  return program.gpus_size() - 1;
}

void Totals::NoteCufftVersion(uint32_t gpu, int version) {
  if (version <= 0) return;
  program.mutable_gpus(static_cast<int>(gpu))
      ->mutable_gpu()
      ->set_cufft_version(
          absl::StrCat(version / 1000, ".", version % 1000 / 100, ".", version % 100));
}

Row& Totals::RowOf(std::optional<uint32_t> gpu, const std::string& problem,
                   const std::optional<std::string>& label) {
  std::tuple key(gpu, problem, label);
  if (rows_.size() >= limit::kTransforms && !row_index_.contains(key))
    key = {gpu, kOtherTransforms, std::nullopt};
  Row*& row = row_index_[key];
  if (row != nullptr) return *row;
  row = &rows_.emplace_back(rows_.size(), gpu, std::get<1>(key));
  if (std::get<2>(key)) row->totals.mutable_declared()->set_label(*label);
  return *row;
}

Row& Totals::RowOnCpu(const std::string& problem, const pb::CpuPlanning& planning) {
  std::pair key(problem, planning.SerializeAsString());
  if (rows_.size() >= limit::kTransforms && !cpu_row_index_.contains(key))
    key.first = kOtherTransforms;
  Row*& row = cpu_row_index_[key];
  if (row != nullptr) return *row;
  row = &rows_.emplace_back(rows_.size(), std::nullopt, key.first);
  *row->totals.mutable_cpu() = planning;
  return *row;
}

Span Totals::Limits() const {
  const pb::Selection& selection = program.selection();
  const int64_t from_ns = origin_ns_ + selection.delay_ns();
  return {from_ns, selection.has_duration_ns() ? from_ns + selection.duration_ns() : INT64_MAX};
}

void Totals::AddBlindness(pb::Blindness::Cause cause, const std::string& detail) {
  for (pb::Blindness& known : *program.mutable_blindness()) {
    if (known.cause() == cause && known.detail() == detail) return FFTPROF_ADD(known, processes, 1);
  }
  pb::Blindness& blindness = *program.add_blindness();
  blindness.set_cause(cause);
  if (!detail.empty()) blindness.set_detail(detail);
  blindness.set_processes(1);
}

size_t Totals::PeriodOf(int64_t time_ns) const {
  constexpr int64_t kLastPeriod = int64_t{1} << 22;
  return std::clamp<int64_t>(SinceStart(time_ns) / kPeriodNs, 0, kLastPeriod);
}

int64_t Totals::EndOfPeriod(size_t period) const {
  return origin_ns_ + static_cast<int64_t>(period + 1) * kPeriodNs;
}

void Totals::OfferFftTime(DeviceKind device, size_t period, int64_t time_ns) {
  std::vector<int64_t>& periods = periods_[device];
  if (period >= periods.size()) periods.resize(period + 1);
  periods[period] = std::max(periods[period], time_ns);
}

void Totals::FinishOtherKernels(pb::Program& finished) const {
  std::vector<pb::WorkTotal> kernels;
  for (const auto& [name, total] : other_kernels_) {
    kernels.push_back(total);
    kernels.back().set_name(name);
  }
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](const auto& a, const auto& b) { return a.time_ns() > b.time_ns(); });
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (i < limit::kOtherKernels ||
        absl::StrContains(absl::AsciiStrToLower(names.Text(kernels[i].name())), "fft"))
      *finished.add_other_kernels() = kernels[i];
  }
}

pb::Program Totals::Finish() const {
  pb::Program finished = program;
  NameWriter writer(names, finished);
  for (const Row& row : rows_) {
    pb::Transform& transform = *finished.add_transforms() = row.Finish();
    writer.Rename(transform.mutable_work());
    writer.Rename(transform.mutable_neighbours());
    writer.Rename(transform.mutable_ranges());
    MergeEqualRanges(transform);
  }
  FinishOtherKernels(finished);
  writer.Rename(finished.mutable_other_kernels());
  sequences.Finish(origin_ns_, finished);
  writer.Rename(finished.mutable_actions());
  stacks.Finish(finished);
  bursts.Finish(sequences, origin_ns_, finished);
  for (const auto& [gpu, spans] : kernel_spans_) {
    if (Overlap(spans)) finished.mutable_gpus(static_cast<int>(gpu))->set_shared(true);
  }
  if (fft_span_) {
    const int64_t span_ns = fft_span_->end_ns - fft_span_->start_ns;
    finished.set_fft_span_ns(span_ns);
    finished.set_fft_ns(0);
    for (const auto& [device, periods] : periods_) {
      const int64_t time_ns =
          std::min(span_ns, std::accumulate(periods.begin(), periods.end(), int64_t{0}));
      finished.set_fft_ns(std::min(span_ns, finished.fft_ns() + time_ns));
      if (device == DeviceKind::kCpu) finished.set_cpu_fft_ns(time_ns);
    }
  }
  if (finished.has_selection()) {
    // The GPU may go on with the selected work long after the host has left the range.
    const int64_t busy_ns = finished.fft_ns() + finished.other_work_ns();
    finished.mutable_selection()->set_run_ns(program.duration_ns());
    finished.set_duration_ns(std::min(program.duration_ns(), std::max(selected_ns_, busy_ns)));
    finished.set_fft_span_ns(std::min(finished.fft_span_ns(), finished.duration_ns()));
  }
  return finished;
}

}  // namespace fftprof::collector
