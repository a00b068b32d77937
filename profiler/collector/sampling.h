// Has a worker sample the counters of the GPUs that a traced program uses. They are held only while
// a process lives whose work is seen. Nothing here waits for the worker while the program runs.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "profiler/collector/burst_schedule.h"
#include "profiler/collector/totals.h"
#include "profiler/worker/worker_process.h"

namespace fftprof::collector {

class Sampling {
 public:
  // The worker gets ready while the program starts.
  Sampling(Totals& totals, bool wanted);

  // To be called every few milliseconds.
  void Poll();
  // Takes the last samples, and lets the counters go for good.
  void Finish();

 private:
  struct Wish {
    std::vector<int> gpus;
    bool on = false;
    bool is_needed = false;  // Some process is watched, even if its GPU is not known yet.

    bool operator==(const Wish&) const = default;
  };

  std::vector<int> UsableGpus() const;
  void Ask(Wish wish);
  void Take(int wait_ms);
  void GiveUp(const std::string& cause, const char* remedy);

  Totals& totals_;
  std::unique_ptr<WorkerProcess> worker_;
  std::optional<pb::Unavailable> given_up_;
  BurstSchedule schedule_;
  Wish asked_;
  bool awaits_reply_ = false;
  int64_t asked_ns_ = 0;
  int64_t cpu_ns_ = 0;
};

}  // namespace fftprof::collector
