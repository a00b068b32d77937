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
};

struct CuptiFault {
  enum Kind : uint8_t { kFailed, kDenied, kBusy, kAttached, kUnsupported };

  Kind kind = kFailed;
  std::string detail;
};

}  // namespace fftprof
