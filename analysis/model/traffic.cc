#include "analysis/model/traffic.h"

#include <algorithm>

#include "analysis/model/thresholds.h"

namespace fftprof {
namespace {

double Real(int64_t count) { return static_cast<double>(count); }

// Memory is read in 32-byte sectors, so a stride costs the gaps between elements too.
double TouchedBytes(const Problem& problem, Side side) {
  const int64_t element = ElementBytes(problem, side);
  const double waste = std::min(Real(problem.layout(side).stride), 32.0 / Real(element));
  return std::min(Real(UsedBytes(problem, side)) * waste, Real(SpanBytes(problem, side)));
}

// A sector that is written only in part has to be read first.
double OutputBytes(const Problem& problem) {
  const double touched = TouchedBytes(problem, Side::kOutput);
  return touched > Real(UsedBytes(problem, Side::kOutput)) && !problem.in_place ? 2 * touched
                                                                                : touched;
}

// The array that multi-kernel Bluestein passes over is padded to at least twice the length, and
// the work area holds two of them; for real data, also the data packed as complex.
double PaddedBytes(const Observation& result, double data_bytes) {
  const double packed = result.problem.type == TransformType::kC2C ? 0 : data_bytes;
  return std::clamp((Real(result.work_area_bytes.value_or(0)) - packed) / 2, 2 * data_bytes,
                    8 * data_bytes);
}

// Each kernel reads what the one before it wrote.
double ModelKernels(Observation& result) {
  const Problem& problem = result.problem;
  std::vector<KernelResult>& kernels = *result.kernels;
  const double between =
      Real(std::max(UsedBytes(problem, Side::kInput), UsedBytes(problem, Side::kOutput)));
  const double padded = PaddedBytes(result, between);
  // Bluestein's chirp and filter are one transform long, and come from L2 only while they are
  // small.
  const bool tables_stream =
      problem.shape.size() == 1 && padded / Real(problem.batch) > Real(result.gpu->l2_bytes()) / 4;
  const auto is_padded = [&](size_t i) {
    return i < kernels.size() && kernels[i].algorithm == Algorithm::kBluesteinInPasses;
  };
  // Real data of odd length cannot be packed into half as many complex points. Where cuFFT widens
  // it to complex instead, the work area holds two such arrays.
  const bool widened = problem.type != TransformType::kC2C && problem.shape.size() == 1 &&
                       problem.shape[0] % 2 == 1 &&
                       Real(result.work_area_bytes.value_or(0)) > 3 * between &&
                       std::none_of(kernels.begin(), kernels.end(), [](const KernelResult& kernel) {
                         return kernel.algorithm == Algorithm::kBluesteinInPasses;
                       });
  double total = 0;
  double read = TouchedBytes(problem, Side::kInput);
  for (size_t i = 0; i < kernels.size(); ++i) {
    double written = is_padded(i) && is_padded(i + 1) ? padded : widened ? 2 * between : between;
    if (i + 1 == kernels.size()) written = OutputBytes(problem);
    const bool ends_bluestein = is_padded(i) && !is_padded(i + 1);
    kernels[i].model_bytes = read + written + kernels[i].spill_bytes +
                             (ends_bluestein && tables_stream ? padded + 2 * between : 0);
    kernels[i].model_bytes /= static_cast<double>(result.chunks);
    total += kernels[i].model_bytes;
    read = written;
  }
  return total;
}

// Every output depends on every input, so a transform that is far larger than all memory on the
// chip must be written out half-done at least once.
double FewestPasses(const Observation& result) {
  if (!result.on_gpu() || result.gpu->l2_bytes() == 0) return 1;
  const int64_t one_transform = UsedBytes(result.problem, Side::kInput) / result.problem.batch;
  return one_transform > 16 * result.gpu->l2_bytes() ? 2 : 1;
}

void ModelBytes(Observation& result) {
  const Problem& problem = result.problem;
  Traffic& traffic = result.traffic;
  const double one_pass = OnePassBytes(problem);
  const bool traced =
      result.kernels && !result.kernels->empty() && result.library->has_known_kernels;
  traffic.moved_bytes = traced ? ModelKernels(result) : FewestPasses(result) * one_pass;
  if (!traced && result.kernels) {
    for (KernelResult& kernel : *result.kernels)
      kernel.model_bytes = traffic.moved_bytes * kernel.time_us / result.resident.kernel_us;
  }
  // Whether neighbouring transforms share the sectors of a stride is up to the kernel.
  traffic.lower_bound =
      !traced || result.chunks > 1 || std::max(problem.input.stride, problem.output.stride) > 1;

  const double cache_bytes =
      Real(result.on_gpu() ? result.gpu->l2_bytes() : result.host->all_last_caches_bytes());
  const double working_set =
      std::min(one_pass, Real(DataBytes(problem))) + Real(result.work_area_bytes.value_or(0));
  const bool has_gpu_roofs = result.on_gpu() && result.roofs != nullptr;
  const double held_bytes = std::max(threshold::kFitsCache * cache_bytes,
                                     has_gpu_roofs ? Real(result.roofs->cache_holds_bytes()) : 0);
  traffic.partly_cached = working_set > threshold::kSurelyCached * cache_bytes &&
                          working_set < threshold::kSurelyStreamed * cache_bytes;
  // DRAM cannot have served more than its roof allows in that time.
  const bool outruns_dram =
      has_gpu_roofs && traffic.partly_cached && result.origin != Origin::kPredicted &&
      result.roofs->dram_gbs() * result.resident.kernel_us * result.stretch * 1e3 <
          threshold::kMostlyCached * traffic.moved_bytes;
  traffic.in_cache = working_set <= held_bytes || outruns_dram;
  // Chunks are meant to stay in L2 from one kernel to the next.
  traffic.dram_bytes = traffic.in_cache ? 0 : result.chunks > 1 ? one_pass : traffic.moved_bytes;
}

void UseCountedBytes(Observation& result) {
  const pb::Counters& counters = *result.counters;
  Traffic& traffic = result.traffic;
  traffic.source = ByteSource::kCounters;
  traffic.partly_cached = false;
  traffic.dram_bytes = counters.dram_read_bytes() + counters.dram_write_bytes();
  traffic.in_cache = traffic.dram_bytes < threshold::kMostlyCached * traffic.moved_bytes &&
                     traffic.dram_bytes < threshold::kMostCachedPasses * traffic.minimum_bytes;
  // Even a tiny call shows some DRAM traffic, from the profiler itself.
  const double held = Real(DataBytes(result.problem) + result.work_area_bytes.value_or(0));
  const double l2_bytes = Real(result.gpu->l2_bytes());
  if (held <= l2_bytes / 8) traffic.in_cache = true;
  // Few bytes may also mean that the kernels do less than was declared.
  if (result.is_declared() && held > threshold::kSurelyStreamed * l2_bytes)
    traffic.in_cache = false;
}

void FindBusiestUnit(Observation& result) {
  const pb::Counters& counters = *result.counters;
  if (!counters.has_range_ns() || result.resident.kernel_us <= 0) return;
  // The counters' shares are of the whole range, which includes the gaps around the kernels.
  const double undilute =
      std::max(1.0, counters.range_ns() / 1e3 / result.resident.kernel_us) / 100;
  for (const BusiestUnit& unit : {BusiestUnit{kIssueUnit, counters.issue_percent()},
                                  {kL1Unit, counters.l1_percent()},
                                  {kFp64Unit, counters.fp64_percent()}}) {
    const double share = std::min(1.0, unit.share * undilute);
    if (share > (result.busiest_unit ? result.busiest_unit->share : 0)) {
      result.busiest_unit = {unit.name, share};
    }
  }
}

void PlaceOnRoofline(Observation& result) {
  Traffic& traffic = result.traffic;
  const auto per_ns = [&](double amount) {
    return result.resident.kernel_us > 0
               ? amount / (result.resident.kernel_us * result.stretch) / 1e3
               : 0;
  };
  if (!traffic.in_cache || traffic.dram_bytes < threshold::kMostlyCached * traffic.moved_bytes) {
    traffic.passes = traffic.dram_bytes / traffic.minimum_bytes;
  }
  traffic.dram_gbs = per_ns(traffic.dram_bytes);
  traffic.level_bytes = traffic.in_cache ? traffic.moved_bytes : traffic.dram_bytes;
  traffic.level_gbs = per_ns(traffic.level_bytes);
  traffic.gflops = per_ns(NominalFlops(result.problem));
  traffic.flops_per_byte = NominalFlops(result.problem) / traffic.level_bytes;
  if (result.on_gpu() && result.is_imported() && !traffic.in_cache &&
      result.gpu->datasheet_dram_gbs() > 0) {
    traffic.level_roof_gbs = result.gpu->datasheet_dram_gbs();
    traffic.roof_share = traffic.level_gbs / *traffic.level_roof_gbs;
    traffic.datasheet_roof = true;
  }
  if (result.roofs == nullptr) return;
  const pb::Roofs& roofs = *result.roofs;
  traffic.level_roof_gbs = traffic.in_cache ? roofs.cache_gbs() : roofs.dram_gbs();
  traffic.roof_share = traffic.level_gbs / *traffic.level_roof_gbs;
  // Half precision has no roof of its own here; the FP32 one stands in.
  traffic.roof_gflops =
      result.problem.precision == Precision::kF64 ? roofs.fp64_gflops() : roofs.fp32_gflops();
  traffic.ridge_flops_per_byte = *traffic.roof_gflops / *traffic.level_roof_gbs;
}

}  // namespace

double OnePassBytes(const Problem& problem) {
  return TouchedBytes(problem, Side::kInput) + TouchedBytes(problem, Side::kOutput);
}

void AddTraffic(Observation& result) {
  result.traffic.minimum_bytes = Real(MinimumBytes(result.problem));
  ModelBytes(result);
  // A process that takes turns on the GPU empties L2, and the counts are then not the transform's
  // own.
  if (result.counters != nullptr && !WasPreempted(result)) {
    if (result.counters->has_dram_read_bytes()) UseCountedBytes(result);
    FindBusiestUnit(result);
  }
  PlaceOnRoofline(result);
}

double SpillBytes(const pb::Gpu& gpu, const pb::Trace& empty, const pb::Kernel& kernel) {
  const double resident_threads = Real(gpu.multiprocessors()) * gpu.threads_per_multiprocessor();
  if (empty.kernels().empty() || resident_threads == 0) return 0;
  const int64_t extra =
      kernel.local_memory_total_bytes() - empty.kernels(0).local_memory_total_bytes();
  return std::max(0.0, Real(extra)) / resident_threads * Real(kernel.blocks()) *
         kernel.threads_per_block();
}

}  // namespace fftprof
