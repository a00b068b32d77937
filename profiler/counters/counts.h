// What reading counters yields, as plain data that needs no CUDA header.
#pragma once

#include <cstdint>
#include <string>

namespace fftprof {

// As in pb::Counters. What was not counted is negative.
struct Counts {
  double dram_read_bytes = -1;
  double dram_write_bytes = -1;
  double l2_bytes = -1;
  double range_ns = -1;
  double issue_percent = -1;
  double l1_percent = -1;
  double fp64_percent = -1;
  double tensor_percent = -1;  // Only in samples.

  bool has_dram() const { return dram_read_bytes >= 0 && dram_write_bytes >= 0; }
  bool has_any() const { return has_dram() || issue_percent >= 0; }
};

struct CuptiFault {
  enum Kind : uint8_t { kFailed, kDenied, kBusy, kAttached, kUnsupported, kDeniedByHost };

  Kind kind = kFailed;
  std::string detail;
};

}  // namespace fftprof
