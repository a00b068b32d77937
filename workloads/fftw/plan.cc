// The CPU's plans, by FFTW.
#include <malloc.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fftw3.h>

#include "core/base/status.h"
#include "core/problem/spelling.h"
#include "workloads/host/cpu_plan.h"

namespace fftprof {
namespace {

// FFTW is one library a precision, each with its own prefix and its own state.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FFTPROF_FFTW_API(Name, RealType, prefix)                        \
  struct Name {                                                         \
    using Real = RealType;                                              \
    using Pair = prefix##_complex;                                      \
    using Plan = prefix##_plan;                                         \
    static constexpr auto kInitThreads = prefix##_init_threads;         \
    static constexpr auto kSetThreads = prefix##_plan_with_nthreads;    \
    static constexpr auto kSetTimeLimit = prefix##_set_timelimit;       \
    static constexpr auto kPlanC2C = prefix##_plan_guru64_dft;          \
    static constexpr auto kPlanR2C = prefix##_plan_guru64_dft_r2c;      \
    static constexpr auto kPlanC2R = prefix##_plan_guru64_dft_c2r;      \
    static constexpr auto kPlanR2R = prefix##_plan_guru64_r2r;          \
    static constexpr auto kRunC2C = prefix##_execute_dft;               \
    static constexpr auto kRunR2C = prefix##_execute_dft_r2c;           \
    static constexpr auto kRunC2R = prefix##_execute_dft_c2r;           \
    static constexpr auto kRunR2R = prefix##_execute_r2r;               \
    static constexpr auto kExport = prefix##_export_wisdom_to_string;   \
    static constexpr auto kImport = prefix##_import_wisdom_from_string; \
    static constexpr auto kForget = prefix##_forget_wisdom;             \
    static constexpr auto kDestroy = prefix##_destroy_plan;             \
  }
// NOLINTEND(bugprone-macro-parentheses)
FFTPROF_FFTW_API(Single, float, fftwf);
FFTPROF_FFTW_API(Double, double, fftw);

// Must precede wisdom too, which is only accepted by a planner with the same solvers.
bool ThreadsAreReady() {
  static const bool ready = Single::kInitThreads() != 0 && Double::kInitThreads() != 0;
  return ready;
}

template <typename Api>
std::string WisdomOf() {
  const std::unique_ptr<char, void (*)(void*)> text(Api::kExport(), std::free);
  return text ? text.get() : "";
}

template <typename Api>
void SetWisdomAside(bool aside) {
  static auto& shelf = *new std::optional<std::string>;
  if (aside == shelf.has_value() || !ThreadsAreReady()) return;
  const std::string next = shelf.value_or("");
  shelf = aside ? std::optional(WisdomOf<Api>()) : std::nullopt;
  Api::kForget();
  Api::kImport(next.c_str());
}

unsigned Flags(Planning planning) {
  if (planning == Planning::kEstimate) return FFTW_ESTIMATE;
  return planning == Planning::kMeasure ? FFTW_MEASURE : FFTW_MEASURE | FFTW_WISDOM_ONLY;
}

// Indirect plans rearrange the data first. For a contiguous 1-D transform they take two fifths of a
// search, so one that is short of time leaves them out and finishes more often. On strided data,
// and so in several dimensions, they can be three times as fast as any other plan.
bool IsSearchNarrowed(const Problem& problem, const PlanOptions& options) {
  constexpr double kAmpleTimeS = 30;
  return options.planning != Planning::kEstimate && options.time_limit_s < kAmpleTimeS &&
         problem.shape.size() == 1 && problem.input.stride == 1 && problem.output.stride == 1;
}

// In elements. The batch comes first.
std::vector<fftw_iodim64> DimsOf(const Shape& shape, int64_t batch, const Layout& input,
                                 const Layout& output) {
  const Shape input_pitches = Pitches(input);
  const Shape output_pitches = Pitches(output);
  std::vector<fftw_iodim64> dims = {{batch, input.dist, output.dist}};
  for (size_t axis = 0; axis < shape.size(); ++axis)
    dims.push_back({shape[axis], input_pitches[axis], output_pitches[axis]});
  return dims;
}

// Many plans allocate scratch memory in each call. Where the heap's layout happens to make glibc
// return it to the system each time, page faults double a call's time. These are the highest
// thresholds that glibc reaches by itself.
void KeepScratchMemory() {
  constexpr int kLargestKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestKeptBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestKeptBytes);
}

// Calls `make` with the precision's API.
template <typename Make>
absl::StatusOr<CpuPlan> InPrecision(const Problem& problem, Make make) {
  if (IsHalf(problem.precision)) return BadInput("FFTW has no ", Spell(problem.precision));
  if (!ThreadsAreReady()) return Failed("fftw_init_threads failed");
  static std::once_flag once;
  std::call_once(once, KeepScratchMemory);
  absl::StatusOr<CpuPlan> plan =
      problem.precision == Precision::kF32 ? make(Single()) : make(Double());
  if (!plan.ok()) return absl::NotFoundError(absl::StrCat("FFTW has no plan for ", Spell(problem)));
  return plan;
}

// Plans with `make`, whose plans `kExecute` runs on elements of these types.
template <typename Api, typename In, typename Out, auto kExecute, typename Make>
absl::StatusOr<CpuPlan> Adopt(std::byte* input, std::byte* output, const PlanOptions& options,
                              Make make) {
  using Plan = typename Api::Plan;
  PrepareFor(options.planning);
  Api::kSetThreads(options.threads);
  Api::kSetTimeLimit(options.planning == Planning::kMeasure ? options.time_limit_s
                                                            : FFTW_NO_TIMELIMIT);
  const std::shared_ptr<std::remove_pointer_t<Plan>> plan(
      make(reinterpret_cast<In*>(input), reinterpret_cast<Out*>(output),
           Flags(options.planning) | (options.unaligned ? FFTW_UNALIGNED : 0)),
      Api::kDestroy);
  if (!plan) return absl::NotFoundError("");
  return CpuPlan(
      [plan](std::byte* from, std::byte* to) {
        kExecute(plan.get(), reinterpret_cast<In*>(from), reinterpret_cast<Out*>(to));
      },
      input, output);
}

}  // namespace

absl::StatusOr<CpuPlan> CpuPlan::Create(const Problem& problem, std::byte* input, std::byte* output,
                                        const PlanOptions& options) {
  const std::vector<fftw_iodim64> dims =
      DimsOf(problem.shape, problem.batch, problem.input, problem.output);
  const int rank = static_cast<int>(problem.shape.size());
  const unsigned narrow = IsSearchNarrowed(problem, options) ? FFTW_NO_INDIRECT_OP : 0;
  const auto with = [&](auto planner, auto... sign) {
    return [&dims, rank, narrow, planner, sign...](auto* from, auto* to, unsigned flags) {
      return planner(rank, &dims[1], 1, dims.data(), from, to, sign..., flags | narrow);
    };
  };
  return InPrecision(problem, [&]<typename Api>(Api) {
    using Real = typename Api::Real;
    using Pair = typename Api::Pair;
    if (problem.type == TransformType::kR2C)
      return Adopt<Api, Real, Pair, Api::kRunR2C>(input, output, options, with(Api::kPlanR2C));
    if (problem.type == TransformType::kC2R)
      return Adopt<Api, Pair, Real, Api::kRunC2R>(input, output, options, with(Api::kPlanC2R));
    return Adopt<Api, Pair, Pair, Api::kRunC2C>(
        input, output, options,
        with(Api::kPlanC2C, problem.inverse ? FFTW_BACKWARD : FFTW_FORWARD));
  });
}

// A transform of rank 0 is a copy.
absl::StatusOr<CpuPlan> CpuPlan::CreateCopy(const Problem& from, const Problem& to, Side side,
                                            std::byte* input, std::byte* output,
                                            const PlanOptions& options) {
  std::vector<fftw_iodim64> dims =
      DimsOf(SideShape(from, side), from.batch, from.layout(side), to.layout(side));
  if (!IsReal(from, side)) {
    for (fftw_iodim64& dim : dims) dim = {dim.n, 2 * dim.is, 2 * dim.os};
    dims.push_back({2, 1, 1});
  }
  return InPrecision(from, [&]<typename Api>(Api) {
    using Real = typename Api::Real;
    return Adopt<Api, Real, Real, Api::kRunR2R>(
        input, output, options, [&](Real* source, Real* destination, unsigned flags) {
          return Api::kPlanR2R(0, nullptr, static_cast<int>(dims.size()), dims.data(), source,
                               destination, nullptr, flags);
        });
  });
}

bool LibraryTimesPlans(Planning planning) {
  constexpr int kLength = 4;
  // With wisdom set aside, so that the search is made and leaves nothing behind.
  PrepareFor(Planning::kEstimate);
  alignas(kPlanAlignment) std::array<double, 2 * kLength> data{};
  auto* pairs = reinterpret_cast<fftw_complex*>(data.data());
  fftw_plan_with_nthreads(1);
  fftw_set_timelimit(FFTW_NO_TIMELIMIT);
  fftw_plan plan = fftw_plan_dft_1d(kLength, pairs, pairs, FFTW_FORWARD, Flags(planning));
  // Where FFTW cannot time a plan, it gives it the estimate as its cost.
  const bool timed = fftw_cost(plan) != fftw_estimate_cost(plan);
  fftw_destroy_plan(plan);
  fftw_forget_wisdom();
  return timed;
}

pb::Backend LinkedCpuBackend() { return pb::BACKEND_FFTW; }

absl::Status OpenCpuLibrary(pb::Cpu& cpu) {
  cpu.set_fftw_version(fftwf_version);
  return absl::OkStatus();
}

void PrepareFor(Planning planning) {
  SetWisdomAside<Single>(planning == Planning::kEstimate);
  SetWisdomAside<Double>(planning == Planning::kEstimate);
}

std::string ExportWisdom(Precision precision) {
  PrepareFor(Planning::kMeasure);
  const std::string all = precision == Precision::kF32 ? WisdomOf<Single>() : WisdomOf<Double>();
  const auto is_kept = [](absl::string_view line) { return !absl::StrContains(line, "TIMEOUT"); };
  return absl::StrJoin(absl::StrSplit(all, '\n', is_kept), "\n");
}

void ImportWisdom(Precision precision, const std::string& wisdom) {
  if (!ThreadsAreReady()) return;
  PrepareFor(Planning::kMeasure);
  (precision == Precision::kF32 ? Single::kImport : Double::kImport)(wisdom.c_str());
}

}  // namespace fftprof
