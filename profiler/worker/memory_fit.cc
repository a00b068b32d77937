#include "profiler/worker/memory_fit.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

// An allowance for FFTW's twiddle tables, and for the padded convolution of a large prime.
int64_t FftwTableBytes(const Problem& problem) {
  int64_t bytes = 0;
  for (const int64_t length : problem.shape) {
    const bool convolves = LargestFactor(length) > 127;
    bytes += length * 2 * RealBytes(problem.precision) * (convolves ? 4 : 1);
  }
  return bytes;
}

absl::Status TooLarge(const Problem& problem, const pb::MemoryFit& fit, const char* memory,
                      absl::string_view other_remedy) {
  return absl::ResourceExhaustedError(absl::StrCat(
      Spell(problem), " needs ", FormatBytes(fit.needed_bytes()), " of ", memory, " and ",
      FormatBytes(fit.available_bytes()), " are available; ",
      fit.largest_batch() > 0 ? absl::StrCat("--batch ", fit.largest_batch(), " would fit")
                              : "not even --batch 1 would fit",
      other_remedy));
}

}  // namespace

Problem CpuBaselineOf(const Problem& problem) {
  Problem baseline = problem;
  if (IsHalf(problem.precision)) baseline.precision = Precision::kF32;
  return baseline;
}

pb::MemoryFit FitOnHost(const Problem& problem, HostUse use, int64_t available_bytes) {
  const int64_t tables =
      use.fftw ? FftwTableBytes(CpuBaselineOf(problem)) + FilterBytes(problem) : 0;
  const auto needed = [&](const Problem& trial) {
    return std::max(
        (use.round_trips ? SpanBytes(trial, Side::kInput) + SpanBytes(trial, Side::kOutput) : 0) +
            (use.integrated_gpu ? DataBytes(trial) : 0),
        use.fftw ? DataBytes(CpuBaselineOf(trial)) + tables : 0);
  };
  pb::MemoryFit fit;
  fit.set_needed_bytes(needed(problem));
  fit.set_available_bytes(available_bytes);
  // Free memory drifts, so the batch to suggest keeps a margin.
  fit.set_largest_batch(fit.needed_bytes() <= available_bytes
                            ? problem.batch
                            : LargestBatch(problem, [&](const Problem& trial) {
                                return needed(trial) <= available_bytes - available_bytes / 20;
                              }));
  return fit;
}

pb::MemoryLimit LargestWithin(
    const Problem& problem, int64_t limit_bytes,
    absl::FunctionRef<absl::StatusOr<int64_t>(const Problem&)> work_bytes) {
  pb::MemoryLimit limit;
  limit.set_limit_bytes(limit_bytes);
  limit.set_largest_batch(0);
  // Keeps the figures of the last batch that fits, which in a bisection is the largest.
  const auto fits = [&](const Problem& trial) {
    const absl::StatusOr<Problem> sized = WithBatch(problem, trial.batch);
    if (!sized.ok() || (trial.batch > 1 && DataBytes(*sized) > limit_bytes)) return false;
    const absl::StatusOr<int64_t> work = work_bytes(*sized);
    const bool within = work.ok() && DataBytes(*sized) + *work <= limit_bytes;
    if (within || trial.batch == 1) {
      limit.set_data_bytes(DataBytes(*sized));
      if (work.ok()) limit.set_work_area_bytes(*work);
    }
    return within;
  };
  Problem most = problem;
  most.batch = 1;
  most.batch = std::max<int64_t>(1, limit_bytes / UsedBytes(most, Side::kOutput));
  limit.set_largest_batch(LargestBatch(most, fits));
  return limit;
}

absl::Status CheckFits(const Problem& problem, const std::optional<pb::MemoryFit>& device,
                       const std::optional<pb::MemoryFit>& host) {
  const int64_t device_batch = device ? device->largest_batch() : problem.batch;
  const int64_t host_batch = host ? host->largest_batch() : problem.batch;
  if (host_batch < device_batch) {
    const bool gpu_suffices = device && device_batch == problem.batch;
    return TooLarge(problem, *host, "host memory",
                    gpu_suffices ? ", and --scenario resident --no-cpu needs no host memory" : "");
  }
  if (device_batch < problem.batch) return TooLarge(problem, *device, "GPU memory", "");
  return absl::OkStatus();
}

}  // namespace fftprof
