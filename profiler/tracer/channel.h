// Sends events to the collector. The first one connects; without a collector all are dropped.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "profiler/tracer/events.h"

namespace fftprof::tracer {

// Whether this process was started under `fftprof trace`.
bool IsTraced();

// Changes in a forked child, whose collector has heard nothing of what the parent sent. Never 0.
uint32_t Generation();

uint32_t ThreadId();

void SendBytes(wire::Kind kind, std::span<const std::byte> event, std::string_view text);

template <typename Event>
void Send(const Event& event, std::string_view text = "") {
  SendBytes(Event::kKind, std::as_bytes(std::span(&event, 1)), text);
}

// The id of a kernel's name, which is sent when it is new. 0 for null.
uint32_t NameId(const char* name);

}  // namespace fftprof::tracer
