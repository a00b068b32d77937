// What the counters' samples say about some of a program's work.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "analysis/model/observation.h"

namespace fftprof {

// Bytes, and for each unit on the chip, the nanoseconds that its work would take at its peak.
enum CountedQuantity : uint8_t {
  kReadBytes,
  kWriteBytes,
  kIssueNs,
  kL1Ns,
  kFp64Ns,
  kTensorNs,
  kQuantities
};
using Amounts = std::array<double, kQuantities>;

// Why work has no counted bytes of its own.
enum class Uncounted : uint8_t {
  kNotSampled,
  kTooShort,
  kOverlapped,
  kUnclear,  // It was sampled too seldom, or always together with the same other work.
  kShared,   // Another process had the GPU open, or something else moved data.
};

// `too_short`, as in JSON.
const char* Name(Uncounted why);

struct Counted {
  Amounts amounts{};  // They are a guess, and not to be shown, if there is a doubt.
  std::optional<Uncounted> doubt;

  double dram_bytes() const { return amounts[kReadBytes] + amounts[kWriteBytes]; }
  // Of work that takes this long.
  BusiestUnit Busiest(double time_us) const;
  Bound BoundOf(double time_us, double roof_gbs) const;
  pb::Counters AsCounters(double time_us) const;
};

}  // namespace fftprof
