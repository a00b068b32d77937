// The constants were fitted to the timings that docs/figures.md names, and hold to about a fifth.
#include "analysis/model/plan_model.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "analysis/model/traffic.h"
#include "core/problem/problem_edits.h"

namespace fftprof {
namespace {

// Larger factors take Bluestein's algorithm, and those between the two a kernel each.
constexpr int64_t kLargestDirectPrime = 127;
constexpr int64_t kLargestFusedPrime = 7;
// A short axis takes these in its stride too.
constexpr int64_t kLargestPrimeInOneKernel = 19;

// Bits of an axis's length that one of several passes covers, at least, and with odd factors.
constexpr double kBitsPerPowerOfTwoPass = 11;
constexpr double kBitsPerSmoothPass = 7.5;
// A block that works across rows takes so many at once, to use whole sectors.
constexpr int kRowsOfAStridedBlock = 8;
// Two transforms of twice the length, and the products between them.
constexpr double kBluesteinPasses = 12;
constexpr double kBluesteinArithmetic = 5;

// Cycles for each complex f32 element.
constexpr double kPowerOfTwoPassCycles = 0.9;
constexpr double kSmoothPassCycles = 1.0;
constexpr double kPrimePassCycles = 1.2;
constexpr double kCyclesPerUnitOfPrime = 0.058;
constexpr double kOneKernelBluesteinCycles = 5;
// Few large blocks fit a multiprocessor, and hide each other's waits less well. The cycles grow
// with the root of a block's data, and are 1 at this size.
constexpr double kLargeBlockBytes = 64 << 10;

constexpr double kElementsPerBlock = 2048;

struct Work {
  double passes = 0;
  double cycles = 0;

  void Add(double more_passes, double cycles_a_pass) {
    passes += more_passes;
    cycles += more_passes * cycles_a_pass;
  }
};

// The most that one block may ask for, by the CUDA programming guide.
int64_t SharedBytesOfABlock(const pb::Gpu& gpu) {
  if (gpu.shared_memory_per_block_bytes() >= 48 << 10)
    return std::min<int64_t>(gpu.shared_memory_per_block_bytes(), 1 << 20);
  const int major = gpu.compute_major();
  const int minor = gpu.compute_minor();
  if (major == 7) return (minor == 5 ? 64 : 96) << 10;
  if (major == 8) return (minor == 0 || minor == 7 ? 163 : 99) << 10;
  return (major < 7 ? 48 : major < 12 ? 227 : 99) << 10;
}

// `longest` is the most points that one kernel takes along this axis, and `strided_bits` what one
// of several passes covers.
Work ModelAxis(int64_t length, int64_t longest, double strided_bits, bool strided,
               int64_t element_bytes) {
  Work axis;
  if (LargestFactor(length) > kLargestDirectPrime) {
    length* element_bytes <= 32 << 10 ? axis.Add(1, kOneKernelBluesteinCycles)
                                      : axis.Add(kBluesteinPasses, kPrimePassCycles);
    return axis;
  }
  const int64_t fused = length <= longest ? kLargestPrimeInOneKernel : kLargestFusedPrime;
  for (const int64_t factor : PrimeFactors(length)) {
    if (factor <= fused) continue;
    length /= factor;
    axis.Add(1, std::max(kPrimePassCycles, kCyclesPerUnitOfPrime * static_cast<double>(factor)));
  }
  if (length == 1) return axis;
  const bool power = IsPowerOfTwo(length);
  const double passes = length <= longest
                            ? 1
                            : std::max(2.0, std::ceil(std::log2(length) /
                                                      (power ? strided_bits : kBitsPerSmoothPass)));
  const double block_bytes = std::pow(length, 1 / passes) * static_cast<double>(element_bytes) *
                             (strided || passes > 1 ? kRowsOfAStridedBlock : 1);
  axis.Add(passes, std::max(power ? kPowerOfTwoPassCycles : kSmoothPassCycles,
                            std::sqrt(block_bytes / kLargeBlockBytes)));
  return axis;
}

// A kernel does a whole axis if the real parts of it leave some room in shared memory.
Work ModelKernels(const Problem& problem, const pb::Gpu& gpu) {
  const bool real = problem.type != TransformType::kC2C;
  const int64_t real_bytes = std::max<int64_t>(4, RealBytes(problem.precision));
  const auto longest_row = static_cast<int64_t>(
      std::bit_floor(static_cast<uint64_t>((SharedBytesOfABlock(gpu) - 1) / real_bytes)));
  const double strided_bits =
      std::max(kBitsPerPowerOfTwoPass, std::log2(longest_row / kRowsOfAStridedBlock));
  Work work;
  for (size_t i = 0; i < problem.shape.size(); ++i) {
    const bool last = i + 1 == problem.shape.size();
    const int64_t length = problem.shape[i];
    // Real data is packed into half as many complex points, and a kernel of its own unpacks them,
    // unless the axis is short and a power of two. Doing both in one takes as much room again.
    const int64_t packing = real && last && length % 2 == 0 ? 2 : 1;
    const Work axis = ModelAxis(
        length / packing, last ? longest_row / packing : std::llround(std::exp2(strided_bits)),
        strided_bits, !last, 2 * real_bytes);
    work = {work.passes + axis.passes, work.cycles + axis.cycles};
    if (real && last && (axis.passes > 1 || !IsPowerOfTwo(length))) work.Add(1, kSmoothPassCycles);
  }
  return work;
}

// cuFFT 8 has a kernel for each few bits of a length. It widens real data of odd length to complex,
// and transposes it between the axes.
Work ModelOldKernels(const Problem& problem) {
  constexpr double kBitsOfAPowerOfTwo = 6;
  constexpr double kBitsOfOtherLengths = 5;
  constexpr double kRadixCycles = 0.6;
  constexpr double kOldCyclesPerUnitOfPrime = 0.17;
  Work work;
  for (int64_t length : problem.shape) {
    if (LargestFactor(length) > kLargestDirectPrime) {
      work.Add(kBluesteinPasses, kPrimePassCycles);
      continue;
    }
    for (const int64_t factor : PrimeFactors(length)) {
      if (factor <= kLargestFusedPrime) continue;
      length /= factor;
      work.Add(1, kOldCyclesPerUnitOfPrime * static_cast<double>(factor));
    }
    const double bits = IsPowerOfTwo(length) ? kBitsOfAPowerOfTwo : kBitsOfOtherLengths;
    if (length > 1) work.Add(std::max(1.0, std::log2(length) / bits), kRadixCycles);
  }
  if (problem.type == TransformType::kC2C) return work;
  const bool widens = problem.shape.back() % 2 == 1;
  if (widens) work = {2 * work.passes, 2 * work.cycles};
  work.Add(widens ? std::exp2(problem.shape.size()) : 1, kSmoothPassCycles);
  return work;
}

}  // namespace

bool HasOldKernels(const pb::Gpu& gpu) {
  int release = 0;
  const std::string& version = gpu.cufft_version();
  std::from_chars(version.data(), version.data() + version.size(), release);
  return gpu.compute_major() > 0 && gpu.compute_major() < 7 && release < 10;
}

PlanModel ModelPlan(const Problem& problem, const pb::Gpu& gpu) {
  if (problem.convolves) {
    // Both transforms, and a pass for the product.
    const Problem forward = ForwardOf(problem);
    PlanModel chain = ModelPlan(forward, gpu);
    chain.passes = 2 * chain.passes + 1;
    chain.kernels = 2 * chain.kernels + 1;
    chain.moved_bytes = 2 * chain.moved_bytes + static_cast<double>(MinimumBytes(problem));
    chain.chip_cycles *= 2;
    if (problem.type == TransformType::kR2C)
      chain.work_bytes += static_cast<double>(UsedBytes(forward, Side::kOutput));
    return chain;
  }
  const bool is_old = HasOldKernels(gpu);
  auto [passes, cycles] = is_old ? ModelOldKernels(problem) : ModelKernels(problem, gpu);
  PlanModel plan;
  const bool has_bluestein = std::ranges::any_of(
      problem.shape, [](int64_t it) { return LargestFactor(it) > kLargestDirectPrime; });
  if (has_bluestein) plan.arithmetic_factor = kBluesteinArithmetic;
  if (is_old && problem.type != TransformType::kC2C && problem.shape.back() % 2 == 1)
    plan.arithmetic_factor *= 2;
  const auto pass_bytes = static_cast<double>(MinimumBytes(problem));
  const double elements = pass_bytes / 4 / static_cast<double>(RealBytes(problem.precision));
  passes = std::max(1.0, passes);
  plan.passes = static_cast<int>(std::lround(passes));
  plan.kernels = std::min(passes, 8.0);
  plan.moved_bytes = OnePassBytes(problem) + (passes - 1) * pass_bytes;
  plan.work_bytes = passes >= kBluesteinPasses                           ? 2 * pass_bytes
                    : passes > static_cast<double>(problem.shape.size()) ? pass_bytes / 2
                                                                         : 0;
  plan.chip_cycles = std::max(kPowerOfTwoPassCycles, cycles) * pass_bytes / 16;
  plan.blocks = std::ceil(elements / kElementsPerBlock);
  return plan;
}

double WellBehavedMicroseconds(const Observation& result, const Problem& problem) {
  constexpr double kGoodRoofShare = 0.9;
  const pb::Gpu& gpu = *result.gpu;
  const double roof_gbs = DataBytes(problem) <= gpu.l2_bytes() / 2 ? result.roofs->cache_gbs() / 2
                                                                   : result.roofs->dram_gbs();
  const double pass_us =
      static_cast<double>(MinimumBytes(problem)) / (kGoodRoofShare * roof_gbs) / 1e3;
  // However little data there is, a real kernel takes a few times as long as an empty one.
  return ModelPlan(problem, gpu).passes * std::max(pass_us, 4 * result.fixed_us.value_or(0));
}

}  // namespace fftprof
