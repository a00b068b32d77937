#include "analysis/program/observe.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <absl/strings/str_cat.h>

#include "analysis/measured/time_breakdown.h"
#include "analysis/model/kernel_names.h"
#include "analysis/model/plan_model.h"
#include "analysis/model/thresholds.h"
#include "analysis/model/traffic.h"
#include "analysis/program/neighbours.h"
#include "core/base/text.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

constexpr double kMostModelledKernels = 2048;

std::optional<std::string> WhyNoRoofs(const TransformResult& transform) {
  const pb::Transform& record = *transform.record;
  if (!transform.gpu->integrated()) {
    if (record.managed_memory_calls() > 0) return "its buffers are in managed memory";
    if (record.host_memory_calls() > 0) return "its buffers are in host memory";
  }
  if (record.multi_gpu()) return "its plan spans several GPUs";
  if (record.has_callbacks()) return "its callbacks move bytes that cannot be modelled";
  if (!transform.has_problem())
    return record.has_declared() ? "its problem is not understood"
                                 : "fftprof cannot model its layout";
  if (!record.has_gpu()) return "its GPU is not known";
  return std::nullopt;
}

// Release 0.1 did not record it, and there the names of the other kernels tell.
Framework FrameworkOf(const pb::Program& program, const pb::Transform& record) {
  if (record.has_library() || record.has_declared() || record.has_cpu()) {
    if (record.library() == "pytorch") return Framework::kPyTorch;
    if (record.library() == "cupy") return Framework::kCupy;
    return record.library() == "jax" ? Framework::kJax : Framework::kCufft;
  }
  return FrameworkOfKernels(program);
}

double WorkNanoseconds(const pb::Transform& record) {
  double total_ns = 0;
  for (const pb::WorkTotal& work : record.work()) total_ns += static_cast<double>(work.time_ns());
  return total_ns;
}

double StretchOf(const pb::Program& program, const pb::Transform& record) {
  // Without the figure, only what no other call ran beside is sure to be the transform's own.
  int64_t own_ns = std::max<int64_t>(0, record.overlap_ns() - record.crowded_ns());
  if (program.transforms_size() == 1) own_ns = record.overlap_ns();
  if (record.has_own_overlap_ns()) own_ns = record.own_overlap_ns();
  const double work_ns = WorkNanoseconds(record);
  return std::max(1.0, (work_ns - static_cast<double>(own_ns)) /
                           (work_ns - static_cast<double>(record.overlap_ns())));
}

// Local memory may be reserved on another module's account, so it counts as spilled registers only
// for a kernel that has used nearly all that it can have.
bool MaySpill(const pb::Kernel& kernel) {
  constexpr int kThreadRegisters = 255;
  constexpr int64_t kBlockRegisters = 65536;
  return kernel.registers_per_thread() >= kThreadRegisters ||
         int64_t{kernel.registers_per_thread()} * kernel.threads_per_block() >
             kBlockRegisters * 3 / 4;
}

// The kernels of the mean call. Empty if calls differ too much to have one. Calls that launch the
// same kernels in different ways, as directly and from a graph, have one only without positions.
std::optional<std::vector<KernelResult>> KernelsOfACall(const pb::Program& program,
                                                        const TransformResult& transform,
                                                        bool by_position) {
  if (transform.kernels_per_call > kMostModelledKernels) return std::nullopt;
  const pb::Transform& record = *transform.record;
  struct Sum {
    const pb::WorkTotal* first;
    double count = 0;
    double time_ns = 0;
  };
  std::vector<Sum> sums;
  std::map<std::string, size_t> places;
  for (const pb::WorkTotal& work : record.work()) {
    if (by_position) places.clear();
    const size_t place =
        places.emplace(work.kernel().SerializeAsString(), sums.size()).first->second;
    Sum& sum = place == sums.size() ? sums.emplace_back(Sum{&work}) : sums[place];
    sum.count += static_cast<double>(work.count());
    sum.time_ns += static_cast<double>(work.time_ns());
  }
  const double work_ns = std::max(1.0, WorkNanoseconds(record));
  std::vector<KernelResult> kernels;
  for (const auto& [work, count, time_ns] : sums) {
    const double repeats = std::round(count / static_cast<double>(record.timed_calls()));
    if (!work->has_kernel() || repeats == 0) continue;
    KernelResult kernel{.record = &work->kernel(),
                        .time_us = transform.time->kernel_us * time_ns / work_ns / repeats};
    if (work->has_name()) kernel.name = program.names(static_cast<int>(work->name()));
    if (transform.library->has_known_kernels) kernel.algorithm = AlgorithmOf(kernel.name);
    if (MaySpill(work->kernel()) && transform.roofs != nullptr)
      kernel.spill_bytes =
          SpillBytes(*transform.gpu, transform.roofs->empty_kernel(), work->kernel());
    kernels.insert(kernels.end(), static_cast<size_t>(repeats), kernel);
  }
  if (kernels.empty() || std::ssize(kernels) != std::llround(transform.kernels_per_call))
    return std::nullopt;
  return kernels;
}

// cuFFT runs parts of a batch through a graph of its own. Outside one, kernels of one shape may as
// well be the passes of a long transform, so only far more of them than it needs show chunks.
size_t ChunksOf(const TransformResult& transform) {
  const std::vector<KernelResult>& kernels = *transform.kernels;
  std::set<std::tuple<int, int, int64_t>> shapes;
  for (const KernelResult& kernel : kernels) {
    shapes.emplace(kernel.record->threads_per_block(), kernel.record->registers_per_thread(),
                   kernel.record->shared_memory_bytes());
  }
  const size_t repeats = kernels.size() / shapes.size();
  const bool too_many =
      repeats > kMaxRank &&
      transform.kernels_per_call >= 2 * ModelPlan(transform.problem, *transform.gpu).kernels;
  return too_many || std::ranges::all_of(transform.record->work(), &pb::WorkTotal::in_own_graph)
             ? repeats
             : 1;
}

// The windows may hold only some of its calls.
void AddSampledCounters(TimesOfWork times, const WorkRates& rates, TransformResult& transform) {
  const double call_ns =
      WorkNanoseconds(*transform.record) / static_cast<double>(transform.record->timed_calls());
  double kept_ns = 0;
  for (const auto& [kind, time_ns] : times) kept_ns += time_ns;
  for (auto& entry : times) entry.second *= call_ns / kept_ns;
  const Counted counted = rates.Count(times, call_ns);
  if (counted.doubt) return;
  transform.sampled = std::make_shared<pb::Counters>(
      counted.AsCounters(transform.time->kernel_us * transform.stretch));
  transform.counters = transform.sampled.get();
}

}  // namespace

void ObserveTransform(const pb::Program& program, const TimesOfWork& times, const WorkRates& rates,
                      TransformResult& transform) {
  const pb::Transform& record = *transform.record;
  const pb::TracedGpu& gpu = record.has_gpu() ? program.gpus(static_cast<int>(record.gpu()))
                                              : pb::TracedGpu::default_instance();
  transform.origin = Origin::kProgram;
  transform.library = record.has_declared() ? &kOwnKernels : &LibraryOf(pb::BACKEND_CUFFT);
  transform.framework = FrameworkOf(program, record);
  transform.spelling = record.problem();
  transform.label = record.declared().label();
  transform.problem = ParseProblem(record.problem()).value_or(Problem());
  if (record.has_cpu()) {
    transform.library = &LibraryOf(record.cpu().backend());
    transform.host = &program.cpu();
    transform.threads = record.cpu().plan().threads();
    transform.roofs_withheld = "a trace does not measure the CPU's roofs";
    if (transform.time)
      transform.resident.wall_us = transform.resident.kernel_us = transform.time->kernel_us;
    return;
  }
  transform.gpu = &gpu.gpu();
  if (gpu.has_roofs()) {
    transform.roofs = &gpu.roofs();
    transform.peaks = PeaksOf(gpu.roofs());
  }
  transform.fixed_us = EmptyKernelMicroseconds(gpu.roofs().empty_kernel());
  if (record.has_work_area_bytes()) transform.work_area_bytes = record.work_area_bytes();
  if (static_cast<double>(record.crowded_ns()) > threshold::kCrowded * WorkNanoseconds(record))
    transform.crowded_by = "other streams";
  if (gpu.shared()) transform.crowded_by = "other processes";
  transform.roofs_withheld = WhyNoRoofs(transform);
  if (!transform.time) return;
  transform.resident.wall_us = transform.resident.kernel_us = transform.time->kernel_us;
  transform.stretch = StretchOf(program, record);
  if (!transform.has_problem()) return;

  transform.kernels = KernelsOfACall(program, transform, /*by_position=*/true);
  if (!transform.kernels) transform.kernels = KernelsOfACall(program, transform, false);
  if (transform.kernels && transform.library->has_known_kernels)
    transform.chunks = ChunksOf(transform);
  if (!record.declared().has_host_copies()) transform.counters = CountersIn(record.declared());
  if (transform.counters == nullptr) AddSampledCounters(times, rates, transform);
  AddTraffic(transform);
  if (const Traffic& traffic = transform.traffic;
      transform.is_declared() && traffic.source == ByteSource::kCounters && !traffic.in_cache &&
      traffic.dram_bytes <
          threshold::kMostCachedPasses * (traffic.minimum_bytes - 2.0 * gpu.gpu().l2_bytes())) {
    transform.roofs_withheld =
        absl::StrCat("they move ", FormatBytes(traffic.dram_bytes),
                     " where the declared problem needs ", FormatBytes(traffic.minimum_bytes));
  }
}

}  // namespace fftprof
