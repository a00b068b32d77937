#include "profiler/tracer/counting.h"

#include <map>
#include <mutex>

#include "profiler/counters/range_counter.h"
#include "profiler/tracer/activity.h"
#include "profiler/tracer/channel.h"
#include "profiler/tracer/cupti_library.h"
#include "profiler/tracer/driver.h"

namespace fftprof::tracer {
namespace {

// Counting takes some 30 ms a transform.
constexpr size_t kMostCounted = 256;
// Of calls that yield no counts, since they are early passes or another thread got in the way.
constexpr int kMostAttempts = 8;

struct Counting {
  struct Progress {
    int attempts = 0;
    bool done = false;
  };

  std::mutex mutex;
  std::map<std::string, Progress> transforms;
  std::map<void*, std::unique_ptr<RangeCounter>> counters;  // By context.
  RangeCounter* counter = nullptr;                          // Of the latest pass,
  Progress* progress = nullptr;                             // and its transform.
  int64_t open_ranges = 0;
  bool disturbed = false;
  int64_t spent_ns = 0;
};

Counting& TheCounting() {
  static auto* const counting = new Counting;
  return *counting;
}

}  // namespace

bool BeginCounting(const std::string& key, bool can_wait) {
  if (!IsTracing()) return false;
  Counting& state = TheCounting();
  const std::lock_guard lock(state.mutex);
  state.disturbed = true;
  const bool alone = state.open_ranges++ == 0;
  if (!can_wait || (state.transforms.size() >= kMostCounted && !state.transforms.contains(key)))
    return false;
  // The first call is timed, and leaves the caches as later ones find them.
  const auto [entry, is_first] = state.transforms.try_emplace(key);
  Counting::Progress& progress = entry->second;
  if (is_first || !alone || progress.done || progress.attempts == kMostAttempts) return false;

  if (!WaitForContext()) return false;
  const int64_t start_ns = wire::Now();
  ++progress.attempts;
  PauseTracing(true);
  std::unique_ptr<RangeCounter>& counter = state.counters[CurrentContext()];
  if (!counter) counter = RangeCounter::Create(Cupti().library);
  if (std::exchange(state.progress, &progress) != &progress) counter->Restart();
  state.counter = counter.get();
  counter->StartPass();
  counter->OpenRange();
  state.disturbed = false;
  state.spent_ns = wire::Now() - start_ns;
  return true;
}

void EndCounting(bool counted, uint64_t call) {
  if (!IsTracing()) return;
  Counting& state = TheCounting();
  const std::lock_guard lock(state.mutex);
  state.open_ranges = std::max<int64_t>(0, state.open_ranges - 1);
  if (!counted) return;
  const int64_t start_ns = wire::Now();
  const std::optional<Counts> counts = state.counter->EndPass();
  WaitForContext();
  PauseTracing(false);

  wire::Counted event{.call = call, .spent_ns = state.spent_ns + wire::Now() - start_ns};
  const std::optional<CuptiFault> fault = state.counter->fault();
  if (state.disturbed) state.counter->Restart();
  if (counts && !state.disturbed) event.counts = *counts;
  if (fault) event.fault = fault->kind;
  state.progress->done = fault || (counts && !state.disturbed);
  Send(event, fault ? fault->detail : "");
}

void StopCounting() {
  if (!IsTracing()) return;
  Counting& state = TheCounting();
  const std::lock_guard lock(state.mutex);
  state.counters.clear();
  state.transforms.clear();
  state.progress = nullptr;
  state.open_ranges = 0;
}

}  // namespace fftprof::tracer
