#include "profiler/cuda/activity_tracer.h"

#include <array>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include <cupti.h>

#include "profiler/counters/cupti_fault.h"

namespace fftprof {
namespace {

// cuFFT launches through the driver and the copies come through the runtime, so both are needed
// to tie work to its range.
constexpr std::array kKinds = {CUPTI_ACTIVITY_KIND_MARKER,  CUPTI_ACTIVITY_KIND_DRIVER,
                               CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                               CUPTI_ACTIVITY_KIND_MEMCPY,  CUPTI_ACTIVITY_KIND_MEMSET};

constexpr std::array kLaunchCalls = {
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel};

// CUPTI's buffer callbacks carry no user pointer, and may run on its own thread.
struct Collector {
  CUpti_SubscriberHandle subscriber = nullptr;
  std::mutex mutex;
  ActivityLog log;
};

Collector& TheCollector() {
  static auto* const collector = new Collector;
  return *collector;
}

// The library fills its own newest layouts, of which those read here are prefixes.
template <typename Layout>
const Layout& As(const CUpti_Activity& record) {
  return reinterpret_cast<const Layout&>(record);
}

template <typename Layout>
DeviceWork WorkOf(const Layout& record, pb::Operation::Kind kind) {
  return {.kind = kind,
          .correlation = record.correlationId,
          .start_ns = static_cast<int64_t>(record.start),
          .end_ns = static_cast<int64_t>(record.end)};
}

DeviceWork KernelOf(const CUpti_ActivityKernel9& record) {
  DeviceWork work = WorkOf(record, pb::Operation::KIND_KERNEL);
  if (record.name != nullptr) work.kernel.set_name(record.name);
  work.kernel.set_blocks(int64_t{record.gridX} * record.gridY * record.gridZ);
  work.kernel.set_threads_per_block(record.blockX * record.blockY * record.blockZ);
  work.kernel.set_registers_per_thread(record.registersPerThread);
  work.kernel.set_shared_memory_bytes(record.staticSharedMemory + record.dynamicSharedMemory);
  work.kernel.set_local_memory_total_bytes(static_cast<int64_t>(record.localMemoryTotal_v2));
  return work;
}

template <typename Layout>
DeviceWork BytesOf(const Layout& record, pb::Operation::Kind kind) {
  DeviceWork work = WorkOf(record, kind);
  work.bytes = static_cast<int64_t>(record.bytes);
  return work;
}

pb::Operation::Kind CopyKind(uint8_t kind) {
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) return pb::Operation::KIND_COPY_TO_DEVICE;
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) return pb::Operation::KIND_COPY_TO_HOST;
  return pb::Operation::KIND_DEVICE_MEMORY;
}

void Add(const CUpti_Activity& record, ActivityLog& log) {
  switch (record.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      log.work.push_back(KernelOf(As<CUpti_ActivityKernel9>(record)));
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = As<CUpti_ActivityMemcpy5>(record);
      log.work.push_back(BytesOf(copy, CopyKind(copy.copyKind)));
      break;
    }
    case CUPTI_ACTIVITY_KIND_MEMSET:
      log.work.push_back(
          BytesOf(As<CUpti_ActivityMemset4>(record), pb::Operation::KIND_DEVICE_MEMORY));
      break;
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_RUNTIME: {
      const auto& call = As<CUpti_ActivityAPI>(record);
      log.api_calls.push_back({call.correlationId, call.threadId, static_cast<int64_t>(call.start),
                               static_cast<int64_t>(call.end)});
      break;
    }
    case CUPTI_ACTIVITY_KIND_MARKER: {
      const auto& marker = As<CUpti_ActivityMarker2>(record);
      log.markers.push_back({marker.id, marker.objectId.pt.threadId,
                             static_cast<int64_t>(marker.timestamp),
                             (marker.flags & CUPTI_ACTIVITY_FLAG_MARKER_START) != 0,
                             marker.name == nullptr ? "" : marker.name});
      break;
    }
    default:
      break;
  }
}

void CUPTIAPI OnBufferRequested(uint8_t** buffer, size_t* size, size_t* most_records) noexcept {
  constexpr size_t kBufferBytes = size_t{1} << 20;
  *buffer = static_cast<uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer == nullptr ? 0 : kBufferBytes;
  *most_records = 0;
}

void CUPTIAPI OnBufferCompleted(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                                size_t /*size*/, size_t valid_bytes) noexcept {
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS) {
    try {
      Add(*record, collector.log);
    } catch (const std::bad_alloc&) {
      ++collector.log.dropped_records;
    }
  }
  std::free(buffer);
}

void CUPTIAPI OnLaunch(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                       const void* data) noexcept {
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite != CUPTI_API_ENTER || call.symbolName == nullptr) return;
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  try {
    collector.log.launched_names[call.correlationId] = call.symbolName;
  } catch (const std::bad_alloc&) {
    ++collector.log.dropped_records;
  }
}

// Keeps the first fault.
void Note(CUptiResult result, const char* call, std::optional<CuptiFault>& fault) {
  if (result != CUPTI_SUCCESS && !fault) fault = FaultOf(RTLD_DEFAULT, result, call);
}

void WatchLaunches(bool enable, std::optional<CuptiFault>& fault) {
  for (const CUpti_CallbackId id : kLaunchCalls) {
    Note(cuptiEnableCallback(enable ? 1 : 0, TheCollector().subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                             id),
         "cuptiEnableCallback", fault);
  }
}

std::optional<CuptiFault> Claim() {
  std::optional<CuptiFault> fault;
  Note(cuptiSubscribe(&TheCollector().subscriber, OnLaunch, nullptr), "cuptiSubscribe", fault);
  if (fault) return fault;
  Note(cuptiActivityRegisterCallbacks(OnBufferRequested, OnBufferCompleted),
       "cuptiActivityRegisterCallbacks", fault);
  return fault;
}

}  // namespace

std::optional<uint32_t> CuptiApiVersion() {
  uint32_t version = 0;
  if (cuptiGetVersion(&version) != CUPTI_SUCCESS) return std::nullopt;
  return version;
}

std::optional<CuptiFault> ClaimCupti() {
  static const auto* const fault = new std::optional<CuptiFault>(Claim());
  return *fault;
}

std::variant<ActivityLog, CuptiFault> TraceActivity(absl::FunctionRef<void()> work) {
  std::optional<CuptiFault> fault = ClaimCupti();
  if (fault) return *fault;
  WatchLaunches(true, fault);
  for (const CUpti_ActivityKind kind : kKinds)
    Note(cuptiActivityEnable(kind), "cuptiActivityEnable", fault);
  if (!fault) work();
  Note(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll", fault);
  for (const CUpti_ActivityKind kind : kKinds) cuptiActivityDisable(kind);
  WatchLaunches(false, fault);

  size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);

  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  ActivityLog log = std::exchange(collector.log, {});
  if (fault) return *fault;
  log.dropped_records += static_cast<int64_t>(dropped);
  return log;
}

}  // namespace fftprof
