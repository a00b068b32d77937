#include "workloads/gpu/replica_rig.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/stopwatch.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"
#include "workloads/cuda/device_check.h"
#include "workloads/cuda/pass_kernels.h"
#include "workloads/cuda/runtime.h"
#include "workloads/cuda/streams.h"
#include "workloads/gpu/make_plan.h"
#include "workloads/host/host_info.h"
#include "workloads/host/output_check.h"

namespace fftprof {
namespace {

using ReplicaPiece = pb::Replica::Piece;

// What starting and ending a kernel adds to its own clock.
constexpr double kKernelFrameUs = 1.3;

void BusyUntil(const Stopwatch& stopwatch, double time_us) {
  while (stopwatch.Microseconds() < time_us) {
  }
}

// Each piece reads the array that the one before it wrote, so that L2 holds what it would in a
// program. Copies have an array of their own on the GPU, which lets them overlap anything.
class ReplicaRig : public Rig {
 public:
  ReplicaRig(pb::Variant variant, const pb::Gpu& gpu)
      : variant_(std::move(variant)), multiprocessors_(gpu.multiprocessors()) {}

  absl::Status SetUp() {
    RETURN_IF_ERROR(MakePlans());
    RETURN_IF_ERROR(Allocate());
    for (const auto& [key, planned] : plans_) RETURN_IF_ERROR(CheckPlan(planned));
    for (const ReplicaPiece& piece : pieces()) {
      if (streams_.contains(StreamOf(piece))) continue;
      ASSIGN_OR_RETURN(streams_[StreamOf(piece)], Stream::Create(blocking_));
    }
    if (!variant_.graph()) return absl::OkStatus();
    ASSIGN_OR_RETURN(graph_, Graph::Capture(streams_.begin()->second, [&] {
                       absl::Status status;
                       for (size_t i = 0; i < kits_.size(); ++i) status.Update(Enqueue(i));
                       return status;
                     }));
    return absl::OkStatus();
  }

  pb::Footprint footprint() const override { return footprint_; }
  bool destroys_input() const override { return false; }
  absl::Status RestoreInput() override { return absl::OkStatus(); }
  absl::StatusOr<double> Check() override { return error_; }

  absl::StatusOr<double> Run() override {
    const Stopwatch stopwatch;
    for (int repeat = 0; repeat < variant_.replica().repeats(); ++repeat) {
      if (graph_) RETURN_IF_ERROR(graph_->Launch(streams_.begin()->second));
      for (size_t i = 0; i < kits_.size(); ++i) RETURN_IF_ERROR(Play(i, stopwatch));
    }
    RETURN_IF_ERROR(WaitForStreams());
    return stopwatch.Microseconds() / variant_.replica().repeats() / variant_.replica().steps();
  }

 private:
  struct Planned {
    Problem problem;
    std::unique_ptr<GpuPlan> plan;
    cudaStream_t stream = nullptr;
  };

  const google::protobuf::RepeatedPtrField<ReplicaPiece>& pieces() const {
    return variant_.replica().pieces();
  }

  // With overlap, each direction of copies has a stream, and all kernels share a third.
  int64_t StreamOf(const ReplicaPiece& piece) const {
    return variant_.overlapped() && IsCopy(piece) ? piece.kind() : 0;
  }

  absl::Status WaitForStreams() const {
    for (const auto& [key, stream] : streams_) RETURN_IF_ERROR(stream.Wait());
    return absl::OkStatus();
  }

  absl::Status MakePlans() {
    const Stopwatch stopwatch;
    for (const ReplicaPiece& piece : pieces()) {
      kits_.push_back(nullptr);
      if (piece.kind() != ReplicaPiece::KIND_TRANSFORM) continue;
      Planned& planned = *(kits_.back() = &plans_[{piece.backend(), piece.problem()}]);
      if (planned.plan != nullptr) continue;
      ASSIGN_OR_RETURN(planned.problem, ParseProblem(piece.problem()));
      ASSIGN_OR_RETURN(planned.plan, MakeGpuPlan(piece.backend(), planned.problem));
      blocking_ |= NeedsBlockingStream(piece.backend());
    }
    footprint_.set_plan_us(stopwatch.Microseconds());
    return absl::OkStatus();
  }

  absl::Status Allocate() {
    // Stand-ins go round their arrays, and smaller ones would stay in L2.
    constexpr int64_t kAmpleBytes = int64_t{256} << 20;
    int64_t work_bytes = 0;
    int64_t copy_bytes = 0;
    for (const auto& [key, it] : plans_) {
      room_bytes_ = std::max({room_bytes_, BufferBytes(it.problem, Side::kInput),
                              BufferBytes(it.problem, Side::kOutput)});
      work_bytes = std::max(work_bytes, it.plan->work_bytes());
      footprint_.set_memory_bytes(footprint_.memory_bytes() + it.plan->own_work_bytes());
    }
    footprint_.set_memory_bytes(footprint_.memory_bytes() + 2 * room_bytes_ + work_bytes);
    for (const ReplicaPiece& piece : pieces()) {
      if (!IsCopy(piece)) {
        room_bytes_ = std::max(room_bytes_, std::min(kAmpleBytes, piece.bytes() / 2));
        continue;
      }
      copy_bytes = std::max(copy_bytes, piece.bytes());
      int64_t& host_bytes = host_[{piece.kind(), piece.pageable()}].first;
      host_bytes = std::max({int64_t{1}, host_bytes, piece.bytes()});
    }
    for (const auto& [buffer, bytes] : {std::pair(&from_, room_bytes_),
                                        {&to_, room_bytes_},
                                        {&work_, work_bytes},
                                        {&copied_, copy_bytes}}) {
      ASSIGN_OR_RETURN(*buffer, DeviceBuffer::Allocate(bytes));
    }
    for (auto& [use, memory] : host_) {
      auto& [bytes, buffer] = memory;
      RETURN_IF_ERROR(CheckHostRoom(bytes));
      ASSIGN_OR_RETURN(buffer, HostBuffer::Allocate(bytes));
      buffer.Poison(UsableCpus());
      if (use.second) continue;
      ASSIGN_OR_RETURN(Pin pin, Pin::Create(buffer));
      pins_.push_back(std::move(pin));
      footprint_.set_pinned_bytes(footprint_.pinned_bytes() + bytes);
    }
    return absl::OkStatus();
  }

  absl::Status CheckPlan(const Planned& it) {
    std::byte* const output = it.problem.in_place ? from_.data() : to_.data();
    RETURN_IF_ERROR(it.plan->SetWorkArea(work_.data()));
    RETURN_IF_ERROR(FillOnDevice(MakeSignal(it.problem), it.problem.precision, from_.data()));
    RETURN_IF_ERROR(it.plan->Execute(from_.data(), output));
    ASSIGN_OR_RETURN(const double error, CheckOnDevice(it.problem, output));
    error_ = std::max(error_, error);
    return absl::OkStatus();
  }

  absl::Status Enqueue(size_t index) {
    const ReplicaPiece& piece = pieces()[static_cast<int>(index)];
    if (piece.kind() == ReplicaPiece::KIND_HOST) return absl::OkStatus();
    const Stream& stream = streams_.at(StreamOf(piece));
    // An upload waits for nothing, and nothing waits for a download.
    if (const Stream* before = std::exchange(last_stream_, &stream);
        variant_.overlapped() && before != nullptr && before != &stream &&
        piece.kind() != ReplicaPiece::KIND_COPY_TO_DEVICE && !was_download_)
      RETURN_IF_ERROR(stream.Follow(*before));
    was_download_ = piece.kind() == ReplicaPiece::KIND_COPY_TO_HOST;
    if (IsCopy(piece)) {
      std::byte* const host = host_.at({piece.kind(), piece.pageable()}).second.data();
      return was_download_ ? CopyAsync(host, copied_.data(), piece.bytes(), cudaMemcpyDeviceToHost,
                                       stream.get())
                           : CopyAsync(copied_.data(), host, piece.bytes(), cudaMemcpyHostToDevice,
                                       stream.get());
    }
    Planned* const planned = kits_[index];
    std::byte* const input = from_.data();
    if (planned == nullptr || !planned->problem.in_place) std::swap(from_, to_);
    if (planned == nullptr) {
      const StandIn work{piece.bytes(),
                         static_cast<int64_t>((piece.gpu_us() - kKernelFrameUs) * 1e3), room_bytes_,
                         multiprocessors_};
      return CudaStatus(LaunchStandIn(work, input, from_.data(), stream.get()),
                        "launching a stand-in");
    }
    if (std::exchange(planned->stream, stream.get()) != stream.get())
      RETURN_IF_ERROR(planned->plan->SetStream(stream.get()));
    return planned->plan->Execute(input, from_.data());
  }

  // The host keeps busy for as long as the program's did.
  absl::Status Play(size_t index, const Stopwatch& stopwatch) {
    const ReplicaPiece& piece = pieces()[static_cast<int>(index)];
    const double call_at_us = stopwatch.Microseconds() + piece.gap_us();
    if (piece.gap_us() > 0) BusyUntil(stopwatch, call_at_us);
    if (graph_) return absl::OkStatus();
    RETURN_IF_ERROR(Enqueue(index));
    BusyUntil(stopwatch, call_at_us + piece.call_us());
    if (!piece.has_wake_us()) return absl::OkStatus();
    RETURN_IF_ERROR(WaitForStreams());
    // The wait has had its own share of that.
    constexpr double kUsualWakeUs = 3;
    BusyUntil(stopwatch, stopwatch.Microseconds() + piece.wake_us() - kUsualWakeUs);
    return absl::OkStatus();
  }

  // Each member may depend on those before it.
  pb::Variant variant_;
  int multiprocessors_;
  pb::Footprint footprint_;
  double error_ = 0;
  bool blocking_ = false;
  int64_t room_bytes_ = 4096;
  DeviceBuffer from_;
  DeviceBuffer to_;
  DeviceBuffer work_;
  DeviceBuffer copied_;
  std::map<std::pair<int, bool>, std::pair<int64_t, HostBuffer>> host_;  // By direction and paging.
  std::vector<Pin> pins_;
  std::map<int64_t, Stream> streams_;
  std::map<std::pair<int, std::string>, Planned> plans_;
  std::vector<Planned*> kits_;  // For each piece. Null for what is no transform.
  std::optional<Graph> graph_;
  const Stream* last_stream_ = nullptr;
  bool was_download_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Rig>> MakeReplicaRig(const pb::Variant& variant,
                                                    const pb::Gpu& gpu) {
  auto rig = std::make_unique<ReplicaRig>(variant, gpu);
  RETURN_IF_ERROR(rig->SetUp());
  return rig;
}

}  // namespace fftprof
