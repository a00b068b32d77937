#include "profiler/cpu/cpu_rig.h"

#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/capture/variant.h"
#include "profiler/cpu/convolution.h"
#include "profiler/cpu/cpu_planning.h"
#include "profiler/cpu/cpu_timing.h"
#include "workloads/host/host_info.h"
#include "workloads/host/output_check.h"

namespace fftprof {
namespace {

class CpuRig : public Rig {
 public:
  CpuRig(Schedule schedule, HostData data, bool replans)
      : schedule_(std::move(schedule)), data_(std::move(data)), replans_(replans) {}

  absl::Status SetUp(const pb::Variant& variant, double plan_limit_s, int usable_cpus) {
    ASSIGN_OR_RETURN(packed_input_, HostBuffer::Allocate(schedule_.ScratchBytes(Side::kInput)));
    ASSIGN_OR_RETURN(packed_output_, HostBuffer::Allocate(schedule_.ScratchBytes(Side::kOutput)));
    options_ = {.threads = variant.cpu_threads()};
    if (variant.effort() == pb::FftwPlan::EFFORT_MEASURE) options_.time_limit_s = plan_limit_s;
    for (const Side side : {Side::kInput, Side::kOutput})
      options_.unaligned |=
          schedule_.calls > 1 && schedule_.OffsetBytes(1, side) % kPlanAlignment != 0;
    if (!variant.has_cpu_threads()) {
      data_.RestoreInput();
      ASSIGN_OR_RETURN(options_.threads,
                       FastestThreadCount(schedule_.usual.part, data_, usable_cpus));
    }
    RETURN_IF_ERROR(AddPlans(schedule_.usual));
    if (schedule_.last) RETURN_IF_ERROR(AddPlans(*schedule_.last));
    expected_ = ComputeBinsOnHost(schedule_.problem, usable_cpus);
    data_.PoisonOutput();
    return RestoreInput();
  }

  pb::Footprint footprint() const override {
    pb::Footprint footprint;
    footprint.set_memory_bytes(DataBytes(schedule_.problem) + packed_input_.size() +
                               packed_output_.size());
    *footprint.mutable_fftw_plan() = plans_.front().transform.description;
    return footprint;
  }

  bool destroys_input() const override { return schedule_.destroys_input(); }

  absl::Status RestoreInput() override {
    data_.RestoreInput();
    restored_ = true;
    return absl::OkStatus();
  }

  absl::StatusOr<double> Run() override {
    const int repeats = std::exchange(restored_, false) ? 1 : RepeatsOfCall(last_us_);
    absl::Status status;
    if (replans_) PrepareFor(Replanning(plans_.front()));
    last_us_ = TimeRepeated(repeats, [&] {
      for (int64_t call = 0; call < schedule_.calls && status.ok(); ++call) Call(call, status);
    });
    RETURN_IF_ERROR(status);
    return last_us_;
  }

  absl::StatusOr<double> Check() override {
    return CheckHostOutput(schedule_.problem, expected_, data_.output());
  }

 private:
  struct Plans {
    const CallShape* shape;
    BestPlan transform;
    std::optional<CpuPlan> gather;
    std::optional<CpuPlan> scatter;
  };

  // Neither way touches the buffers.
  static Planning Replanning(const Plans& plans) {
    const bool measured = plans.transform.description.effort() == pb::FftwPlan::EFFORT_MEASURE;
    return measured ? Planning::kFromWisdom : Planning::kEstimate;
  }

  std::byte* packed_result() const {
    return schedule_.usual.planned.in_place ? packed_input_.data() : packed_output_.data();
  }

  std::byte* InputOf(const CallShape& shape) const {
    return shape.gathers ? packed_input_.data() : data_.input();
  }
  std::byte* OutputOf(const CallShape& shape) const {
    return shape.scatters ? packed_result() : data_.output();
  }

  absl::StatusOr<CpuPlan> PlanTransform(const CallShape& shape, const PlanOptions& options) const {
    return MakeCpuPlan(shape.planned, InputOf(shape), OutputOf(shape), options);
  }

  absl::StatusOr<CpuPlan> PlanCopy(const Problem& from, const Problem& to, Side side,
                                   std::byte* input, std::byte* output) const {
    const auto make = [&](const PlanOptions& options) {
      return CpuPlan::CreateCopy(from, to, side, input, output, options);
    };
    ASSIGN_OR_RETURN(BestPlan best, PlanWithin(make, options_));
    return std::move(best.plan);
  }

  absl::Status AddPlans(const CallShape& shape) {
    const auto make = [&](const PlanOptions& options) { return PlanTransform(shape, options); };
    // Planning again from wisdom needs one whole plan.
    ASSIGN_OR_RETURN(BestPlan transform, replans_ ? PlanWithin(make, options_)
                                                  : PlanWithin(shape.planned, InputOf(shape),
                                                               OutputOf(shape), options_));
    Plans& plans = plans_.emplace_back(Plans{&shape, std::move(transform)});
    if (shape.gathers) {
      ASSIGN_OR_RETURN(plans.gather, PlanCopy(shape.part, shape.planned, Side::kInput,
                                              data_.input(), packed_input_.data()));
    }
    if (shape.scatters) {
      ASSIGN_OR_RETURN(plans.scatter, PlanCopy(shape.planned, shape.part, Side::kOutput,
                                               packed_result(), data_.output()));
    }
    return absl::OkStatus();
  }

  void Call(int64_t call, absl::Status& status) const {
    const Plans& plans = call + 1 == schedule_.calls ? plans_.back() : plans_.front();
    std::byte* const from = data_.input() + schedule_.OffsetBytes(call, Side::kInput);
    std::byte* const to = data_.output() + schedule_.OffsetBytes(call, Side::kOutput);
    const auto execute = [&](const CpuPlan& plan) {
      plan.ExecuteOn(plans.gather ? packed_input_.data() : from,
                     plans.scatter ? packed_result() : to);
    };
    if (plans.gather) plans.gather->ExecuteOn(from, packed_input_.data());
    if (replans_) {
      PlanOptions again = options_;
      again.planning = Replanning(plans);
      const absl::StatusOr<CpuPlan> fresh = PlanTransform(*plans.shape, again);
      status = fresh.status();
      if (fresh.ok()) execute(*fresh);
    } else {
      execute(plans.transform.plan);
    }
    if (plans.scatter) plans.scatter->ExecuteOn(packed_result(), to);
  }

  Schedule schedule_;
  HostData data_;
  bool replans_;
  HostBuffer packed_input_;
  HostBuffer packed_output_;
  PlanOptions options_;
  std::vector<Plans> plans_;
  std::vector<Complex> expected_;
  bool restored_ = false;
  double last_us_ = 0;  // Known once a run has followed a restoring.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Rig>> MakeCpuRig(const pb::Variant& variant, double plan_limit_s,
                                                int usable_cpus) {
  ASSIGN_OR_RETURN(Schedule schedule, ScheduleOf(variant));
  RETURN_IF_ERROR(CheckHostRoom(DataBytes(schedule.problem) + schedule.ScratchBytes(Side::kInput) +
                                schedule.ScratchBytes(Side::kOutput)));
  ASSIGN_OR_RETURN(HostData data, HostData::Allocate(schedule.problem, usable_cpus));
  auto rig = std::make_unique<CpuRig>(std::move(schedule), std::move(data), variant.replans());
  const absl::Status status = rig->SetUp(variant, plan_limit_s, usable_cpus);
  if (absl::IsNotFound(status)) return BadInput(status.message());
  RETURN_IF_ERROR(status);
  return rig;
}

}  // namespace fftprof
