#include "workloads/fftw/plan.h"

#include <cstdlib>
#include <vector>

#include <fftw3.h>

#include "core/spelling.h"
#include "core/status.h"

namespace fftprof {
namespace {

// FFTW is one library a precision, each with its own prefix and its own state.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FFTPROF_FFTW_API(Name, RealType, prefix)                     \
  struct Name {                                                      \
    using Real = RealType;                                           \
    using Pair = prefix##_complex;                                   \
    using Plan = prefix##_plan;                                      \
    static constexpr auto kInitThreads = prefix##_init_threads;      \
    static constexpr auto kSetThreads = prefix##_plan_with_nthreads; \
    static constexpr auto kSetTimeLimit = prefix##_set_timelimit;    \
    static constexpr auto kPlanC2C = prefix##_plan_guru64_dft;       \
    static constexpr auto kPlanR2C = prefix##_plan_guru64_dft_r2c;   \
    static constexpr auto kPlanC2R = prefix##_plan_guru64_dft_c2r;   \
    static constexpr auto kExecute = prefix##_execute;               \
    static constexpr auto kDestroy = prefix##_destroy_plan;          \
  }
// NOLINTEND(bugprone-macro-parentheses)
FFTPROF_FFTW_API(Single, float, fftwf);
FFTPROF_FFTW_API(Double, double, fftw);

// Must precede wisdom too, which is only accepted by a planner with the same solvers.
bool ThreadsAreReady() {
  static const bool ready = Single::kInitThreads() != 0 && Double::kInitThreads() != 0;
  return ready;
}

unsigned Flags(Planning planning) {
  if (planning == Planning::kEstimate) return FFTW_ESTIMATE;
  return planning == Planning::kMeasure ? FFTW_MEASURE : FFTW_MEASURE | FFTW_WISDOM_ONLY;
}

}  // namespace

template <typename Api>
absl::StatusOr<FftwPlan> FftwPlan::CreateWith(const Problem& problem, std::byte* input,
                                              std::byte* output, const FftwOptions& options) {
  const Shape input_pitches = Pitches(problem.input);
  const Shape output_pitches = Pitches(problem.output);
  std::vector<fftw_iodim64> axes;
  for (size_t axis = 0; axis < problem.shape.size(); ++axis) {
    axes.push_back({problem.shape[axis], input_pitches[axis], output_pitches[axis]});
  }
  const fftw_iodim64 batch{problem.batch, problem.input.dist, problem.output.dist};
  const int rank = static_cast<int>(axes.size());
  const unsigned flags = Flags(options.planning);
  const auto real = [](std::byte* data) { return reinterpret_cast<typename Api::Real*>(data); };
  const auto pair = [](std::byte* data) { return reinterpret_cast<typename Api::Pair*>(data); };

  Api::kSetThreads(options.threads);
  Api::kSetTimeLimit(options.planning == Planning::kMeasure ? options.time_limit_s
                                                            : FFTW_NO_TIMELIMIT);
  typename Api::Plan plan = nullptr;
  if (problem.type == TransformType::kC2C) {
    plan = Api::kPlanC2C(rank, axes.data(), 1, &batch, pair(input), pair(output),
                         problem.inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
  } else if (problem.type == TransformType::kR2C) {
    plan = Api::kPlanR2C(rank, axes.data(), 1, &batch, real(input), pair(output), flags);
  } else {
    plan = Api::kPlanC2R(rank, axes.data(), 1, &batch, pair(input), real(output), flags);
  }
  if (plan == nullptr) {
    return absl::NotFoundError(absl::StrCat("FFTW has no plan for ", Spell(problem)));
  }
  return FftwPlan(
      plan, [](void* made) { Api::kExecute(static_cast<typename Api::Plan>(made)); },
      [](void* made) { Api::kDestroy(static_cast<typename Api::Plan>(made)); });
}

absl::StatusOr<FftwPlan> FftwPlan::Create(const Problem& problem, std::byte* input,
                                          std::byte* output, const FftwOptions& options) {
  if (IsHalf(problem.precision)) return BadInput("FFTW has no ", Spell(problem.precision));
  if (!ThreadsAreReady()) return Failed("fftw_init_threads failed");
  return problem.precision == Precision::kF32 ? CreateWith<Single>(problem, input, output, options)
                                              : CreateWith<Double>(problem, input, output, options);
}

std::string FftwVersion() { return fftwf_version; }

std::string ExportWisdom(Precision precision) {
  const std::unique_ptr<char, void (*)(void*)> text(precision == Precision::kF32
                                                        ? fftwf_export_wisdom_to_string()
                                                        : fftw_export_wisdom_to_string(),
                                                    std::free);
  return text ? text.get() : "";
}

void ImportWisdom(Precision precision, const std::string& wisdom) {
  if (!ThreadsAreReady()) return;
  const auto import = precision == Precision::kF32 ? fftwf_import_wisdom_from_string
                                                   : fftw_import_wisdom_from_string;
  import(wisdom.c_str());
}

}  // namespace fftprof
