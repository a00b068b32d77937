#include "workloads/gpu/gpu_rig.h"

#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/variant.h"
#include "workloads/cuda/device_check.h"
#include "workloads/cuda/repack_kernels.h"
#include "workloads/cuda/runtime.h"
#include "workloads/cuda/streams.h"
#include "workloads/gpu/make_plan.h"
#include "workloads/host/host_buffer.h"
#include "workloads/host/host_info.h"
#include "workloads/host/output_check.h"

namespace fftprof {
namespace {

// A plan on a stream, with its work area.
struct ReadyPlan {
  DeviceBuffer work;
  std::unique_ptr<GpuPlan> plan;
};

absl::StatusOr<ReadyPlan> PlanOn(pb::Backend backend, const Problem& problem,
                                 const Stream& stream) {
  ASSIGN_OR_RETURN(std::unique_ptr<GpuPlan> plan, MakeGpuPlan(backend, problem));
  ASSIGN_OR_RETURN(DeviceBuffer work, DeviceBuffer::Allocate(plan->work_bytes()));
  RETURN_IF_ERROR(plan->SetWorkArea(work.data()));
  RETURN_IF_ERROR(plan->SetStream(stream.get()));
  return ReadyPlan{std::move(work), std::move(plan)};
}

// What the calls of one size share, worked out beforehand so that it is not timed.
struct CallKit {
  const CallShape* shape = nullptr;
  StridedArray input{};
  StridedArray output{};
  int64_t input_bytes = 0;
  int64_t output_bytes = 0;
  std::optional<ReadyPlan> kept;  // Empty when each call plans.
};

class GpuRig : public Rig {
 public:
  GpuRig(pb::Variant variant, Schedule schedule)
      : variant_(std::move(variant)), schedule_(std::move(schedule)) {}

  absl::Status SetUp() {
    ASSIGN_OR_RETURN(compute_, Stream::Create(NeedsBlockingStream(variant_.backend())));
    if (variant_.overlapped()) {
      ASSIGN_OR_RETURN(upload_, Stream::Create());
      ASSIGN_OR_RETURN(download_, Stream::Create());
    }
    RETURN_IF_ERROR(AllocateOnDevice());
    RETURN_IF_ERROR(AddKit(schedule_.usual));
    if (schedule_.last) RETURN_IF_ERROR(AddKit(*schedule_.last));
    ASSIGN_OR_RETURN(expected_, ComputeBinsOnDevice(problem()));
    RETURN_IF_ERROR(RestoreInput());
    RETURN_IF_ERROR(SetUpHost());
    if (!variant_.graph()) return absl::OkStatus();
    ASSIGN_OR_RETURN(graph_, Graph::Capture(compute_, [&] { return EnqueueCalls(); }));
    return absl::OkStatus();
  }

  pb::Footprint footprint() const override { return footprint_; }

  bool destroys_input() const override {
    return schedule_.destroys_input() && !variant_.has_source();
  }

  absl::Status RestoreInput() override {
    // Each run then brings its own.
    if (host_input_.data() != nullptr) return absl::OkStatus();
    return FillOnDevice(MakeSignal(problem()), problem().precision, input_.data());
  }

  absl::StatusOr<double> Run() override {
    const Stopwatch stopwatch;
    RETURN_IF_ERROR(graph_ ? graph_->Launch(compute_) : EnqueueCalls());
    RETURN_IF_ERROR((download_ && variant_.has_destination() ? *download_ : compute_).Wait());
    return stopwatch.Microseconds();
  }

  absl::StatusOr<double> Check() override {
    return variant_.has_destination() ? CheckHostOutput(problem(), expected_, host_output_.data())
                                      : CheckOnDevice(problem(), expected_, output());
  }

 private:
  const Problem& problem() const { return schedule_.problem; }
  std::byte* output() const { return problem().in_place ? input_.data() : output_.data(); }

  absl::Status AllocateOnDevice() {
    const int64_t output_bytes = problem().in_place ? 0 : BufferBytes(problem(), Side::kOutput);
    for (const auto& [buffer, bytes] : {std::pair{&input_, BufferBytes(problem(), Side::kInput)},
                                        {&output_, output_bytes},
                                        {&packed_input_, schedule_.ScratchBytes(Side::kInput)},
                                        {&packed_output_, schedule_.ScratchBytes(Side::kOutput)}}) {
      ASSIGN_OR_RETURN(*buffer, DeviceBuffer::Allocate(bytes));
      RETURN_IF_ERROR(buffer->Poison());
      footprint_.set_memory_bytes(footprint_.memory_bytes() + bytes);
    }
    return absl::OkStatus();
  }

  absl::Status AddKit(const CallShape& shape) {
    CallKit& kit = kits_.emplace_back(CallKit{
        &shape, StridedArrayOf(shape.part, Side::kInput), StridedArrayOf(shape.part, Side::kOutput),
        SpanBytes(shape.part, Side::kInput), SpanBytes(shape.part, Side::kOutput)});
    const Stopwatch planning;
    ASSIGN_OR_RETURN(ReadyPlan ready, PlanOn(variant_.backend(), shape.planned, compute_));
    footprint_.set_memory_bytes(footprint_.memory_bytes() + ready.plan->work_bytes() +
                                ready.plan->own_work_bytes());
    footprint_.set_plan_us(footprint_.plan_us() + planning.Microseconds());
    if (!variant_.replans()) kit.kept.emplace(std::move(ready));
    return absl::OkStatus();
  }

  absl::Status AllocateOnHost(Side side, pb::Variant::Memory memory, HostBuffer& buffer) {
    const int64_t bytes = SpanBytes(problem(), side);
    RETURN_IF_ERROR(CheckHostRoom(bytes));
    ASSIGN_OR_RETURN(buffer, HostBuffer::Allocate(bytes));
    buffer.Poison(UsableCpus());
    if (memory != pb::Variant::MEMORY_PINNED) return absl::OkStatus();
    absl::StatusOr<Pin> pin = Pin::Create(buffer);
    if (!pin.ok()) return absl::ResourceExhaustedError(Message(pin.status()));
    pins_.push_back(*std::move(pin));
    footprint_.set_pinned_bytes(footprint_.pinned_bytes() + bytes);
    return absl::OkStatus();
  }

  // The input leaves the device, so that a transform that outruns its copy fails the check.
  absl::Status SetUpHost() {
    if (variant_.has_destination())
      RETURN_IF_ERROR(AllocateOnHost(Side::kOutput, variant_.destination(), host_output_));
    if (!variant_.has_source()) return absl::OkStatus();
    RETURN_IF_ERROR(AllocateOnHost(Side::kInput, variant_.source(), host_input_));
    RETURN_IF_ERROR(
        CopyAsync(host_input_.data(), input_.data(), host_input_.size(), cudaMemcpyDeviceToHost));
    RETURN_IF_ERROR(input_.Poison());
    return WaitForDevice();
  }

  absl::Status EnqueueCalls() {
    for (int64_t call = 0; call < schedule_.calls; ++call) {
      const CallKit& kit = call + 1 == schedule_.calls ? kits_.back() : kits_.front();
      if (kit.kept) {
        RETURN_IF_ERROR(EnqueueCall(call, kit, *kit.kept->plan));
        continue;
      }
      ASSIGN_OR_RETURN(const ReadyPlan fresh,
                       PlanOn(variant_.backend(), kit.shape->planned, compute_));
      RETURN_IF_ERROR(EnqueueCall(call, kit, *fresh.plan));
      RETURN_IF_ERROR(compute_.Wait());
    }
    return absl::OkStatus();
  }

  absl::Status EnqueueCall(int64_t call, const CallKit& kit, const GpuPlan& plan) {
    const int64_t input_offset = schedule_.OffsetBytes(call, Side::kInput);
    const int64_t output_offset = schedule_.OffsetBytes(call, Side::kOutput);
    std::byte* const from = input_.data() + input_offset;
    std::byte* const to = output() + output_offset;
    if (variant_.has_source()) {
      RETURN_IF_ERROR(CopyAsync(from, host_input_.data() + input_offset, kit.input_bytes,
                                cudaMemcpyHostToDevice, (upload_ ? *upload_ : compute_).get()));
      if (upload_) RETURN_IF_ERROR(compute_.Follow(*upload_));
    }
    RETURN_IF_ERROR(EnqueueTransform(kit, plan, from, to));
    if (!variant_.has_destination()) return absl::OkStatus();
    if (download_) RETURN_IF_ERROR(download_->Follow(compute_));
    return CopyAsync(host_output_.data() + output_offset, to, kit.output_bytes,
                     cudaMemcpyDeviceToHost, (download_ ? *download_ : compute_).get());
  }

  absl::Status EnqueueTransform(const CallKit& kit, const GpuPlan& plan, std::byte* from,
                                std::byte* to) {
    const CallShape& shape = *kit.shape;
    std::byte* const packed = shape.planned.in_place ? packed_input_.data() : packed_output_.data();
    if (shape.gathers) {
      RETURN_IF_ERROR(CudaStatus(
          LaunchRepack(kit.input, Repack::kGather, from, packed_input_.data(), compute_.get()),
          "launching the kernel that packs the input"));
    }
    RETURN_IF_ERROR(
        plan.Execute(shape.gathers ? packed_input_.data() : from, shape.scatters ? packed : to));
    if (!shape.scatters) return absl::OkStatus();
    return CudaStatus(LaunchRepack(kit.output, Repack::kScatter, to, packed, compute_.get()),
                      "launching the kernel that unpacks the output");
  }

  // Each member may depend on those before it.
  pb::Variant variant_;
  Schedule schedule_;
  pb::Footprint footprint_;
  std::vector<Complex> expected_;
  Stream compute_;
  std::optional<Stream> upload_;
  std::optional<Stream> download_;
  DeviceBuffer input_;
  DeviceBuffer output_;
  DeviceBuffer packed_input_;
  DeviceBuffer packed_output_;
  HostBuffer host_input_;
  HostBuffer host_output_;
  std::vector<Pin> pins_;
  std::vector<CallKit> kits_;
  std::optional<Graph> graph_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Rig>> MakeGpuRig(const pb::Variant& variant) {
  ASSIGN_OR_RETURN(Schedule schedule, ScheduleOf(variant));
  auto rig = std::make_unique<GpuRig>(variant, std::move(schedule));
  RETURN_IF_ERROR(rig->SetUp());
  return rig;
}

}  // namespace fftprof
