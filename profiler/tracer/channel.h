// Sends events to the collector. The first one connects; without a collector all are dropped.
#pragma once

#include <cstdint>
#include <string_view>

#include "profiler/tracer/events.h"

namespace fftprof::tracer {

// Whether this process was started under `fftprof trace`, or was given a collector since.
bool IsTraced();

// Whether the limit on the size of files leaves room for the memory that events go through.
bool MayMakeRing();

// From now on, to the collector with that socket. An empty name ends the sending.
void SendTo(std::string_view socket);

// Whether the collector has said that it reads no more.
bool HasCollectorLeft();

// Waits until the collector has come that far with the GPUs' counters, but not for long.
void AwaitCounters(wire::CounterState state);

// Changes when the collector has heard nothing of what was sent, as in a forked child. Never 0.
uint32_t Generation();

uint32_t ThreadId();

template <typename Plain>
std::string_view BytesOf(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void SendBytes(wire::Kind kind, std::string_view event, std::string_view text);

template <typename Event>
void Send(const Event& event, std::string_view text = "") {
  SendBytes(Event::kKind, BytesOf(event), text);
}

// Sends many events at once, so that it seldom holds up the program's threads.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() {
    if (events_ > 0) Flush();
  }

  template <typename Event>
  void Add(const Event& event) {
    const wire::Header header{Event::kKind, sizeof event};
    if (used_ + sizeof header + sizeof event > bytes_.size()) Flush();
    for (const std::string_view part : {BytesOf(header), BytesOf(event)})
      used_ += part.copy(&bytes_[used_], part.size());
    ++events_;
  }

 private:
  void Flush();

  std::array<char, 4096> bytes_;
  size_t used_ = 0;
  int64_t events_ = 0;
};

// The id of a kernel's name, which is sent when it is new. 0 for null.
uint32_t NameId(const char* name);

}  // namespace fftprof::tracer
