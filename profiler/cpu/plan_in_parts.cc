#include "profiler/cpu/plan_in_parts.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "core/base/status.h"
#include "core/problem/problem_edits.h"
#include "workloads/host/parallel.h"

namespace fftprof {
namespace {

// A transform of several axes is searched as a whole up to this size.
constexpr int64_t kMostWholePoints = int64_t{1} << 16;
// Short transforms share a plan up to this size, and strided ones as many as fill cache lines.
constexpr int64_t kPointsOfAPart = 2048;
constexpr int64_t kStridedTogether = 16;

// In bytes.
struct Repeat {
  int64_t count;
  int64_t input_step;
  int64_t output_step;
};

// One plan, at each combination of the repeats. The first of them varies fastest.
struct Sweep {
  CpuPlan plan;
  std::vector<Repeat> repeats;
  int64_t input_offset;
  int64_t output_offset;

  int64_t count() const {
    int64_t product = 1;
    for (const Repeat& repeat : repeats) product *= repeat.count;
    return product;
  }

  void Run(std::byte* input, std::byte* output, int member, int members) const {
    const int64_t end = count() * (member + 1) / members;
    for (int64_t index = count() * member / members; index < end; ++index) {
      std::byte* from = input + input_offset;
      std::byte* to = output + output_offset;
      int64_t rest = index;
      for (const Repeat& repeat : repeats) {
        from += rest % repeat.count * repeat.input_step;
        to += rest % repeat.count * repeat.output_step;
        rest /= repeat.count;
      }
      plan.ExecuteOn(from, to);
    }
  }
};

// One pass over all the data.
struct Stage {
  Side from = Side::kInput;
  Side to = Side::kOutput;
  bool divided = true;  // Among the team. Otherwise its plans have threads of their own.
  std::vector<Sweep> sweeps;
};

std::byte* BufferOf(Side side, std::byte* input, std::byte* output) {
  return side == Side::kInput ? input : output;
}

bool IsAligned(const Repeat& it) {
  return it.count == 1 ||
         (it.input_step % kPlanAlignment == 0 && it.output_step % kPlanAlignment == 0);
}

class Stager {
 public:
  Stager(const Problem& problem, std::byte* input, std::byte* output, const PlanOptions& options,
         const Search& search)
      : problem_(problem), input_(input), output_(output), options_(options), search_(search) {}

  absl::StatusOr<std::vector<Stage>> Stages() {
    const size_t last = problem_.shape.size() - 1;
    if (last == 0 || (Points(problem_) <= kMostWholePoints && problem_.batch >= options_.threads)) {
      RETURN_IF_ERROR(Add({}, problem_, {BatchOf({})}));
      return std::move(stages_);
    }
    // The halved axis of a real transform comes last on the way to real data, and otherwise first.
    const bool to_real = problem_.type == TransformType::kC2R;
    const Side complex = to_real ? Side::kInput : Side::kOutput;
    if (!to_real) RETURN_IF_ERROR(AddAxis(last, {}));
    for (size_t axis = last; axis-- > 0;) RETURN_IF_ERROR(AddAxis(axis, {complex, complex}));
    if (to_real) RETURN_IF_ERROR(AddAxis(last, {}));
    return std::move(stages_);
  }

 private:
  Repeat BatchOf(const Stage& stage) const {
    return {problem_.batch, problem_.layout(stage.from).dist * ElementBytes(problem_, stage.from),
            problem_.layout(stage.to).dist * ElementBytes(problem_, stage.to)};
  }

  absl::Status AddAxis(size_t axis, const Stage& stage) {
    const Shape from = Pitches(problem_.layout(stage.from));
    const Shape to = Pitches(problem_.layout(stage.to));
    const Shape counts = SideShape(problem_, stage.to);
    std::vector<Repeat> repeats;
    for (size_t other = counts.size(); other-- > 0;) {
      if (other == axis) continue;
      repeats.push_back({counts[other], from[other] * ElementBytes(problem_, stage.from),
                         to[other] * ElementBytes(problem_, stage.to)});
    }
    repeats.push_back(BatchOf(stage));
    const bool is_last = stage.from != stage.to;
    const int64_t length = problem_.shape[axis];
    const Problem line{.type = is_last ? problem_.type : TransformType::kC2C,
                       .precision = problem_.precision,
                       .shape = {length},
                       .inverse = IsBackward(problem_),
                       .in_place = problem_.in_place || !is_last,
                       .input = {from[axis], 0, {length}},
                       .output = {to[axis], 0, {length}}};
    return Add(stage, line, repeats);
  }

  int64_t HowManyTogether(const Problem& part, const Repeat& nearest) const {
    const bool strided = part.input.stride > 1 || part.output.stride > 1;
    int64_t count =
        strided ? kStridedTogether : std::max<int64_t>(1, kPointsOfAPart / Points(part));
    while (!IsAligned({2, count * nearest.input_step, count * nearest.output_step})) ++count;
    return std::min(count, nearest.count);
  }

  // A plan takes several of the nearest repeats, and another takes those that are left over.
  absl::Status Add(Stage stage, Problem part, std::vector<Repeat> repeats) {
    const auto nearest = std::ranges::min_element(
        repeats, {}, [](const Repeat& it) { return std::pair(it.count == 1, it.input_step); });
    std::rotate(repeats.begin(), nearest, nearest + 1);
    const Repeat first = repeats[0];
    const int64_t together = HowManyTogether(part, first);
    part.input.dist = first.input_step / ElementBytes(part, Side::kInput);
    part.output.dist = first.output_step / ElementBytes(part, Side::kOutput);
    repeats[0] = {first.count / together, together * first.input_step,
                  together * first.output_step};
    int64_t parts = 1;
    for (const Repeat& repeat : repeats) parts *= repeat.count;
    stage.divided = parts >= options_.threads;
    PlanOptions options = options_;
    if (stage.divided) options.threads = 1;
    options.unaligned |= !std::ranges::all_of(repeats, IsAligned);
    for (int64_t done = 0; done < first.count; repeats[0].count = 1) {
      part.batch = std::min(together, first.count - done);
      const int64_t from = done * first.input_step;
      const int64_t to = done * first.output_step;
      ASSIGN_OR_RETURN(CpuPlan plan, search_(part, BufferOf(stage.from, input_, output_) + from,
                                             BufferOf(stage.to, input_, output_) + to, options));
      stage.sweeps.push_back({std::move(plan), repeats, from, to});
      done += part.batch * repeats[0].count;
    }
    stages_.push_back(std::move(stage));
    return absl::OkStatus();
  }

  const Problem& problem_;
  std::byte* input_;
  std::byte* output_;
  const PlanOptions& options_;
  const Search& search_;
  std::vector<Stage> stages_;
};

absl::StatusOr<CpuPlan> CopyAndTransform(const Problem& problem, std::byte* input,
                                         std::byte* output, const PlanOptions& options) {
  ASSIGN_OR_RETURN(const Problem in_place, WithPlacement(problem, true));
  ASSIGN_OR_RETURN(const CpuPlan plan, CpuPlan::Create(in_place, output, output, options));
  return CpuPlan(
      [plan, bytes = SpanBytes(problem, Side::kInput)](std::byte* from, std::byte* to) {
        std::memcpy(to, from, bytes);
        plan.ExecuteOn(to, to);
      },
      input, output);
}

}  // namespace

absl::StatusOr<CpuPlan> PlanInParts(const Problem& problem, std::byte* input, std::byte* output,
                                    const PlanOptions& options, const Search& search) {
  ASSIGN_OR_RETURN(std::vector<Stage> all,
                   Stager(problem, input, output, options, search).Stages());
  const auto execute = [stages = std::move(all),
                        team = std::make_shared<ThreadTeam>(options.threads)](std::byte* from,
                                                                              std::byte* to) {
    for (const Stage& stage : stages) {
      const auto work = [&](int member) {
        for (const Sweep& sweep : stage.sweeps)
          sweep.Run(BufferOf(stage.from, from, to), BufferOf(stage.to, from, to), member,
                    stage.divided ? team->size() : 1);
      };
      stage.divided ? team->Run(work) : work(0);
    }
  };
  return CpuPlan(execute, input, output);
}

absl::StatusOr<CpuPlan> PlanInPlaceAfterCopy(const Problem& problem, std::byte* input,
                                             std::byte* output, PlanOptions options) {
  if (problem.in_place || problem.type != TransformType::kC2C || !IsPacked(problem))
    return absl::NotFoundError("the output has no room for the input as it is");
  options.planning = Planning::kEstimate;
  // Part by part, the copy is still in the cache when the transform starts.
  if (problem.shape.size() == 1 && problem.batch > 1)
    return PlanInParts(problem, input, output, options, CopyAndTransform);
  return CopyAndTransform(problem, input, output, options);
}

}  // namespace fftprof
