#pragma once

namespace fftprof {

// Makes NVTX ranges reach the CUPTI that this process loaded, unless another profiler injected
// itself and so receives them. NVTX reads this setting once, so call it before any range.
void RouteNvtxToCupti();

class NvtxRange {
 public:
  explicit NvtxRange(const char* name);
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange();
};

}  // namespace fftprof
