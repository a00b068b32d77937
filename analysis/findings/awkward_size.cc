#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "analysis/findings/rule.h"
#include "analysis/model/plan_model.h"
#include "core/base/text.h"
#include "core/problem/spelling.h"
namespace fftprof {
namespace {

// The largest factor for which cuFFT has dedicated code that is always fast.
constexpr int64_t kLargestFastFactor = 7;

int64_t NextPowerOfTwo(int64_t length) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)));
}

// The packed problem with each axis for which `awkward` holds replaced.
template <typename Predicate>
std::optional<Problem> Resized(const Problem& problem, Predicate awkward,
                               int64_t (*resize)(int64_t)) {
  ProblemSpec spec = SpecOf(problem);
  spec.input = spec.output = {};
  for (int64_t& length : spec.shape) {
    if (awkward(length)) length = resize(length);
  }
  const absl::StatusOr<Problem> resized = MakeProblem(spec);
  if (!resized.ok() || resized->shape == problem.shape) return std::nullopt;
  return *resized;
}

// `1048573 is prime`, `1000000 is 2^6 * 5^6`.
std::string DescribeAxes(const Shape& before, const Shape& after) {
  std::set<int64_t> seen;
  std::vector<std::string> clauses;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    const int64_t length = before[axis];
    if (length == after[axis] || !seen.insert(length).second) continue;
    clauses.push_back(absl::StrCat(
        length, " is ", LargestFactor(length) == length ? "prime" : SpellFactors(length)));
  }
  return absl::StrJoin(clauses, " and ");
}

Finding Describe(const Problem& problem, const Problem& better, const std::string& consequence) {
  return {
      .evidence = absl::StrCat(DescribeAxes(problem.shape, better.shape), ", ", consequence, "."),
      .remedy = absl::StrCat("If the size is yours to choose, try ", SpellShape(better.shape),
                             ". Padding is safe for a convolution that is already padded, and "
                             "otherwise it changes the result."),
      .modelled = true,
      .try_problem = Spell(better)};
}

MaybeFinding OnCpu(const Observation& result) {
  // FFTW pads such a length to over twice its size, and transforms that twice.
  constexpr double kLeastSlowdown = 3;
  if (!result.has_problem()) return std::nullopt;
  const Problem& problem = result.problem;
  const std::optional<Problem> better = Resized(
      problem, [](int64_t length) { return LargestFactor(length) > kLargestFftwCodelet; },
      NextSmooth);
  if (!better) return std::nullopt;
  Finding finding = Describe(
      problem, *better,
      absl::StrCat("so ", result.library->title, " falls back on a much slower general algorithm"));
  if (result.origin != Origin::kProgram) return finding;
  double awkward_share = 0;
  for (size_t axis = 0; axis < problem.shape.size(); ++axis) {
    if (problem.shape[axis] != better->shape[axis])
      awkward_share += std::log2(problem.shape[axis]) / std::log2(Points(problem));
  }
  finding.time_us = result.calls * result.resident.kernel_us *
                    (1 - 1 / std::lerp(1, kLeastSlowdown, awkward_share));
  return finding;
}

MaybeFinding OnGpu(const Observation& result) {
  const Problem& problem = result.problem;
  const std::vector<KernelResult>& kernels = *result.kernels;
  const auto uses = [&](Algorithm algorithm) {
    return std::any_of(kernels.begin(), kernels.end(),
                       [&](const KernelResult& kernel) { return kernel.algorithm == algorithm; });
  };
  const bool bluestein =
      uses(Algorithm::kBluesteinInOneKernel) || uses(Algorithm::kBluesteinInPasses);
  const bool slow_algorithm = bluestein || uses(Algorithm::kDirectPrime);
  const auto awkward = [&](int64_t length) {
    return slow_algorithm ? LargestFactor(length) > kLargestFastFactor : !IsPowerOfTwo(length);
  };

  std::optional<Problem> best;
  for (const auto resize : {NextPowerOfTwo, NextSmooth}) {
    const std::optional<Problem> candidate = Resized(problem, awkward, resize);
    if (candidate && (!best || WellBehavedMicroseconds(result, *candidate) <
                                   WellBehavedMicroseconds(result, *best))) {
      best = candidate;
    }
  }
  if (!best) return std::nullopt;
  const int better_passes = ModelPlan(*best, *result.gpu).passes;
  if (!slow_algorithm && std::cmp_less_equal(result.stages(), better_passes)) return std::nullopt;

  const std::string count = FormatCount(static_cast<int64_t>(result.stages()), "kernel");
  std::string consequence = absl::StrCat("for which cuFFT runs ", count,
                                         " where a power of two takes about ", better_passes);
  if (bluestein) {
    consequence =
        absl::StrCat("so cuFFT runs Bluestein's algorithm on twice the length, in ", count);
  } else if (slow_algorithm) {
    consequence = "so cuFFT runs a direct algorithm whose cost grows with the factor";
  }
  Finding finding = Describe(problem, *best, consequence);
  finding.time_us =
      result.calls * (result.resident.kernel_us - WellBehavedMicroseconds(result, *best));
  return finding;
}

std::string DescribeNearbyLengths(const Shape& shape) {
  std::vector<std::string> sentences;
  for (const int64_t length : std::set<int64_t>(shape.begin(), shape.end())) {
    if (IsPowerOfTwo(length)) continue;
    std::set<int64_t> longer = {NextSmooth(length), NextPowerOfTwo(length)};
    longer.erase(length);
    const int64_t shorter = PreviousSmooth(length);
    sentences.push_back(absl::StrCat(
        "In place of ", length, ", you can pad to ", absl::StrJoin(longer, " or "),
        When(shorter < length, absl::StrCat(", or cut to ", shorter, " if you can lose data")),
        "."));
  }
  return absl::StrJoin(sentences, " ");
}

MaybeFinding AwkwardSize(const Observation& result) {
  const Problem& problem = result.problem;
  if (!result.on_gpu()) return OnCpu(result);
  MaybeFinding finding = result.kernels && HasTellingKernels(result) ? OnGpu(result) : std::nullopt;
  if (!finding || result.origin != Origin::kProgram) return finding;
  absl::StrAppend(&finding->remedy, " ", DescribeNearbyLengths(problem.shape));
  if (const int64_t last = problem.shape.back();
      problem.type == TransformType::kC2R && last % 2 == 0 && NextSmooth(last) != last) {
    absl::StrAppend(&finding->remedy, " An irfft of ", last / 2 + 1,
                    " points takes this length unless it is given one.");
  }
  return finding;
}

}  // namespace

const Rule kAwkwardSize{.code = "awkward_size",
                        .title = "The transform's length has factors that make it slow",
                        .of_calls = AwkwardSize,
                        .mend = ShortenKernels,
                        .change = pb::Change::KIND_SIZE,
                        .is_also_for_cpu = true,
                        .summary = "The size's factors cost time",
                        .shows_in = InEveryBaseline};

}  // namespace fftprof
