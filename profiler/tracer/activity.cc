#include "profiler/tracer/activity.h"

#include <cstdlib>
#include <mutex>

#include "profiler/tracer/channel.h"
#include "profiler/tracer/check_runner.h"
#include "profiler/tracer/cupti_callbacks.h"
#include "profiler/tracer/cupti_records.h"
#include "profiler/tracer/flusher.h"
#include "profiler/tracer/hook.h"
#include "profiler/tracer/selection.h"

namespace fftprof::tracer {
namespace {

using wire::CuptiState;

// The first with the record layouts that are read: that of CUDA 11.8.
constexpr uint32_t kOldestApi = 18;

constexpr std::array kKinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                               CUPTI_ACTIVITY_KIND_MEMSET};

std::atomic<CUpti_SubscriberHandle> subscription;
std::atomic<bool> program_wants_cupti;
std::atomic<bool> stopping;
// Keeps the flusher out of CUPTI while counters are read.
std::mutex pause_mutex;
bool paused = false;
bool delayed = false;

void Release() {
  for (const CUpti_ActivityKind kind : kKinds) Cupti().disable(kind);
  FlushRecords(true);
  Cupti().unsubscribe(subscription.exchange(nullptr));
  SetGate(Gate::kRecords, true);
}

void Report(CuptiState state, int64_t value = 0, const char* call = "") {
  Send(wire::Cupti{value, state}, call);
}

CUptiResult EnableRecords() {
  for (const CUpti_ActivityKind kind : kKinds) {
    if (const CUptiResult result = Cupti().enable(kind); result != CUPTI_SUCCESS) return result;
  }
  return CUPTI_SUCCESS;
}

void ResumeRecords() {
  if (const CUptiResult result = EnableRecords(); result != CUPTI_SUCCESS)
    Report(CuptiState::kFailed, result, "cuptiActivityEnable");
}

// A job that runs on after its trace gets its full speed back.
bool FlushOrRelease(bool last) {
  SendCheckResults();
  const std::lock_guard lock(pause_mutex);
  if (last ? program_wants_cupti || stopping : IsPastSelection() && HasCollectorLeft()) {
    Release();
    return false;
  }
  if (delayed && !last && !IsBeforeSelection()) {
    delayed = false;
    ResumeRecords();
    SetGate(Gate::kRecords, true);
  }
  if (!paused) FlushRecords(last);
  return true;
}

// The call that failed, or null.
const char* Enable(CUptiResult& result) {
  result = EnableCallbacks(subscription);
  if (result != CUPTI_SUCCESS) return "cuptiEnableCallback";
  result = Cupti().register_buffers(OnBufferRequested, OnBufferCompleted);
  if (result != CUPTI_SUCCESS) return "cuptiActivityRegisterCallbacks";
  delayed = IsBeforeSelection();
  SetGate(Gate::kRecords, !delayed);
  if (!delayed && (result = EnableRecords()) != CUPTI_SUCCESS) return "cuptiActivityEnable";
  return StartFlusher(FlushOrRelease) ? nullptr : "pthread_create";
}

// CUPTI serves one client. A profiler inside the program is part of the program, so it wins.
template <typename... Arguments>
int Yield(const char* /*name*/, Target real, Arguments... arguments) {
  if (!program_wants_cupti.exchange(true) && subscription != nullptr) {
    Quietly(FinishFlusher);
    Report(CuptiState::kYielded);
  }
  return real(arguments...);
}

// Every use of the counters through CUPTI begins with this call.
int HandOverCounters(const char* /*name*/, Target real, void* parameters) {
  Quietly([] {
    Report(CuptiState::kWantsCounters);
    AwaitCounters(wire::CounterState::kFree);
  });
  return real(parameters);
}

constexpr auto kYield1 = Yield<int>;
constexpr auto kYield2 = Yield<void*, void*>;
constexpr auto kYieldInContext = Yield<void*, int>;
constexpr auto kYield3 = Yield<void*, void*, void*>;
constexpr auto kYield4 = Yield<void*, void*, void*, void*>;

}  // namespace

FFTPROF_HOOK(cuptiActivityEnable, kYield1, (int kind), (kind))
FFTPROF_HOOK(cuptiActivityEnableContext, kYieldInContext, (void* c, int kind), (c, kind))
FFTPROF_HOOK(cuptiActivityRegisterCallbacks, kYield2, (void* a, void* b), (a, b))
FFTPROF_HOOK(cuptiProfilerInitialize, HandOverCounters, (void* a), (a))
FFTPROF_HOOK(cuptiSubscribe, kYield3, (void* a, void* b, void* c), (a, b, c))
FFTPROF_HOOK(cuptiSubscribe_v2, kYield4, (void* a, void* b, void* c, void* d), (a, b, c, d))

void StartTracing() {
  if (program_wants_cupti) return Report(CuptiState::kHeld);
  void* library = OpenCupti();
  if (library == nullptr) return Report(CuptiState::kNotFound);
  UseCupti(library);
  stopping = paused = false;
  uint32_t version = 0;
  if (Cupti().get_version != nullptr) Cupti().get_version(&version);
  if (version < kOldestApi) return Report(CuptiState::kTooOld, version);
  CUpti_SubscriberHandle handle = nullptr;
  CUptiResult result = Cupti().subscribe(&handle, OnCallback, nullptr);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return Report(CuptiState::kHeld);
  if (result != CUPTI_SUCCESS) return Report(CuptiState::kFailed, result, "cuptiSubscribe");
  subscription = handle;
  AlignClocks();
  if (const char* failed = Enable(result)) {
    Release();
    return Report(CuptiState::kFailed, result, failed);
  }
  std::atexit(FinishFlusher);
  Report(CuptiState::kTracing, version);
}

void StopTracing() {
  stopping = true;
  FinishFlusher();
}

bool IsTracing() { return subscription != nullptr && HasFlusher(); }

void PauseTracing(bool pause) {
  const std::lock_guard lock(pause_mutex);
  paused = pause;
  if (!pause) return ResumeRecords();
  FlushRecords(false);
  for (const CUpti_ActivityKind kind : kKinds) Cupti().disable(kind);
}

void FlushBeforeCudaExits() {
  static std::atomic<bool> registered;
  if (subscription != nullptr && !registered.exchange(true)) std::atexit(FinishFlusher);
}

FFTPROF_EXPORT int InitializeInjection() {
  static std::atomic<bool> started;
  if (IsTraced() && !IsPastSelection() && !started.exchange(true)) Quietly(StartTracing);
  return 1;
}

}  // namespace fftprof::tracer
