#include "profiler/tracer/cupti_records.h"

#include <algorithm>
#include <cstdlib>

#include "profiler/tracer/channel.h"
#include "profiler/tracer/guest.h"

namespace fftprof::tracer {
namespace {

// A buffer is held back until the GPU has run all that is in it, and is lost if the program dies
// first. So each is sized for a fraction of the records that come between two flushes.
constexpr size_t kSmallestBuffer = size_t{4} << 10;
constexpr size_t kLargestBuffer = size_t{256} << 10;
std::atomic<size_t> buffer_bytes = 4 * kSmallestBuffer;
std::atomic<size_t> delivered_bytes;

std::atomic<int64_t> clock_offset_ns;

// Buffers are used again, since the program's thread would pay for each fresh page. All have room
// for the largest, and what is never touched costs nothing.
std::array<std::atomic<uint8_t*>, 64> spare_buffers;

uint8_t* TakeBuffer() {
  for (std::atomic<uint8_t*>& spare : spare_buffers) {
    if (uint8_t* buffer = spare.exchange(nullptr)) return buffer;
  }
  return static_cast<uint8_t*>(std::malloc(kLargestBuffer));
}

void GiveBack(uint8_t* buffer) {
  for (std::atomic<uint8_t*>& spare : spare_buffers) {
    if ((buffer = spare.exchange(buffer)) == nullptr) return;
  }
  std::free(buffer);
}

template <typename Layout>
wire::Work WorkOf(const Layout& record, wire::WorkKind kind, int64_t amount) {
  wire::Work work{.node = record.graphNodeId,
                  .amount = amount,
                  .correlation = record.correlationId,
                  .device = record.deviceId,
                  .stream = record.streamId,
                  .kind = kind};
  if (record.start != 0 && record.end >= record.start) {
    work.start_ns = static_cast<int64_t>(record.start) + clock_offset_ns;
    work.end_ns = work.start_ns + static_cast<int64_t>(record.end - record.start);
  }
  return work;
}

wire::Work KernelWork(const CUpti_ActivityKernel9& kernel) {
  wire::Work work =
      WorkOf(kernel, wire::WorkKind::kKernel, int64_t{kernel.gridX} * kernel.gridY * kernel.gridZ);
  work.name = NameId(kernel.name);
  work.local_memory_total_bytes = static_cast<int64_t>(kernel.localMemoryTotal_v2);
  work.shared_memory_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
  work.threads_per_block = kernel.blockX * kernel.blockY * kernel.blockZ;
  work.registers_per_thread = kernel.registersPerThread;
  return work;
}

wire::Work CopyWork(const CUpti_ActivityMemcpy5& copy) {
  wire::WorkKind kind = wire::WorkKind::kDeviceCopy;
  if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) kind = wire::WorkKind::kToDevice;
  if (copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) kind = wire::WorkKind::kToHost;
  wire::Work work = WorkOf(copy, kind, static_cast<int64_t>(copy.bytes));
  work.pageable = copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                  copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  return work;
}

// The library fills its own newest layouts, of which those read here are prefixes.
void SendRecord(const CUpti_Activity& record, Batch& batch) {
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    batch.Add(KernelWork(reinterpret_cast<const CUpti_ActivityKernel9&>(record)));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    batch.Add(CopyWork(reinterpret_cast<const CUpti_ActivityMemcpy5&>(record)));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
    batch.Add(WorkOf(fill, wire::WorkKind::kFill, static_cast<int64_t>(fill.bytes)));
  }
}

}  // namespace

void CUPTIAPI OnBufferRequested(uint8_t** buffer, size_t* size, size_t* most_records) noexcept {
  const size_t bytes = buffer_bytes;
  *buffer = TakeBuffer();
  *size = *buffer == nullptr ? 0 : bytes;
  *most_records = 0;
}

void CUPTIAPI OnBufferCompleted(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                                size_t /*size*/, size_t valid_bytes) noexcept {
  CUpti_Activity* record = nullptr;
  Batch batch;
  while (Cupti().next_record(buffer, valid_bytes, &record) == CUPTI_SUCCESS)
    Quietly([&] { SendRecord(*record, batch); });
  delivered_bytes += valid_bytes;
  GiveBack(buffer);
}

// CUPTI keeps its own clock, which a profiler that comes later relies on. The offset moves only
// when that clock is set, since jitter would show as gaps and overlaps between kernels.
void AlignClocks() {
  constexpr int64_t kToleranceNs = 20'000;
  for (int attempt = 0; attempt < 10; ++attempt) {
    uint64_t theirs_ns = 0;
    const int64_t before_ns = wire::Now();
    if (Cupti().timestamp(&theirs_ns) != CUPTI_SUCCESS) return;
    if (wire::Now() - before_ns > kToleranceNs / 4 && clock_offset_ns != 0) continue;
    const int64_t offset_ns = wire::Now() - static_cast<int64_t>(theirs_ns);
    if (std::abs(offset_ns - clock_offset_ns) <= kToleranceNs) return;
    clock_offset_ns = offset_ns;
  }
}

void FlushRecords(bool forced) {
  AlignClocks();
  const CUptiResult result = Cupti().flush(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  if (result != CUPTI_SUCCESS) Send(wire::Cupti{result, wire::CuptiState::kFlushFailed});
  buffer_bytes = std::clamp(delivered_bytes.exchange(0) / 2 / kSmallestBuffer * kSmallestBuffer,
                            kSmallestBuffer, kLargestBuffer);
  size_t dropped = 0;
  Cupti().dropped_records(nullptr, 0, &dropped);
  if (dropped > 0) Send(wire::Cupti{static_cast<int64_t>(dropped), wire::CuptiState::kDropped});
}

}  // namespace fftprof::tracer
