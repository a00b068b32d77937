#include "profiler/collector/sampling.h"

#include <utility>

#include "core/base/status.h"

namespace fftprof::collector {
namespace {

constexpr int64_t kDrainEveryNs = 200'000'000;
constexpr int kLastSamplesMs = 500;
constexpr const char* kAskTheDoctor = "`fftprof doctor` checks this installation.";

}  // namespace

Sampling::Sampling(Totals& totals, bool wanted) : totals_(totals) {
  if (!wanted) return;
  absl::StatusOr<std::unique_ptr<WorkerProcess>> worker =
      WorkerProcess::Start(WorkerPath(DefaultBackend(DeviceKind::kGpu)));
  if (!worker.ok()) {
    GiveUp(Message(worker.status()), kAskTheDoctor);
    return;
  }
  worker_ = *std::move(worker);
  totals_.counters = wire::CounterState::kSettingUp;
  Ask({});
}

std::vector<int> Sampling::UsableGpus() const {
  std::vector<int> gpus;
  for (int index = 0; index < totals_.program.gpus_size(); ++index) {
    const pb::TracedGpu& gpu = totals_.program.gpus(index);
    if (!gpu.users().empty() && !gpu.has_counters_unavailable()) gpus.push_back(index);
  }
  return gpus;
}

void Sampling::Ask(Wish wish) {
  pb::Request request;
  pb::Sampling& sampling = *request.mutable_sample();
  sampling.set_on(wish.on);
  sampling.set_guess(wish.is_needed && totals_.program.gpus().empty());
  for (const int gpu : wish.gpus) sampling.add_uuids(totals_.program.gpus(gpu).gpu().uuid());
  worker_->Send(request);
  totals_.sequences.SetSampled(wish.on);
  if (!wish.is_needed) totals_.counters = wire::CounterState::kSettingUp;
  asked_ = std::move(wish);
  asked_ns_ = wire::Now();
  awaits_reply_ = true;
}

void Sampling::Take(int wait_ms) {
  if (worker_ == nullptr || !awaits_reply_) return;
  std::optional<absl::StatusOr<pb::Reply>> reply = worker_->Receive(wait_ms);
  if (!reply) return;
  awaits_reply_ = false;
  if (!reply->ok()) return GiveUp(Message(reply->status()), kAskTheDoctor);
  if (asked_.is_needed) totals_.counters = wire::CounterState::kReady;
  pb::Samples& samples = *(*reply)->mutable_samples();
  schedule_.Charge(samples.cpu_ns() - std::exchange(cpu_ns_, samples.cpu_ns()));
  for (int i = 0; i < samples.gpus_size(); ++i) {
    const int gpu = asked_.gpus.at(i);
    pb::TracedGpu& sampled = *samples.mutable_gpus(i);
    for (pb::Burst& burst : *sampled.mutable_bursts())
      totals_.bursts.Add(gpu, std::move(burst), totals_.sequences);
    sampled.clear_bursts();
    totals_.program.mutable_gpus(gpu)->MergeFrom(sampled);
  }
}

void Sampling::GiveUp(const std::string& cause, const char* remedy) {
  worker_.reset();
  totals_.counters = wire::CounterState::kFree;
  totals_.sequences.SetSampled(false);
  given_up_.emplace().set_cause(cause);
  given_up_->set_remedy(remedy);
}

void Sampling::Poll() {
  Take(0);
  if (worker_ != nullptr && totals_.has_other_profiler) {
    Finish();
    GiveUp("the program has a profiler of its own, which was given them",
           "Trace again without it.");
  }
  if (given_up_) {
    for (const int gpu : UsableGpus())
      *totals_.program.mutable_gpus(gpu)->mutable_counters_unavailable() = *given_up_;
  }
  if (worker_ == nullptr) return;
  const int64_t now_ns = wire::Now();
  const bool is_on = schedule_.IsOn(now_ns, totals_.sequences.progress());
  if (awaits_reply_) return;
  Wish wish{.is_needed = totals_.watched_processes > 0};
  // The last samples are taken before the counters are let go.
  if (wish.is_needed || asked_.on) wish.gpus = UsableGpus();
  wish.on = is_on && wish.is_needed && !wish.gpus.empty();
  if (wish != asked_ || (wish.on && now_ns - asked_ns_ >= kDrainEveryNs)) Ask(std::move(wish));
}

void Sampling::Finish() {
  if (!asked_.gpus.empty()) Take(kLastSamplesMs);
  if (worker_ != nullptr && !awaits_reply_ && asked_.on) {
    Ask({.gpus = asked_.gpus});
    Take(kLastSamplesMs);
  }
  worker_.reset();
}

}  // namespace fftprof::collector
