#include "profiler/cuda/cufft_profiler.h"
#include "profiler/cuda/nvtx.h"

int main() {
  fftprof::RouteNvtxToCupti();
  fftprof::CufftProfiler profiler;
  return fftprof::Serve(profiler);
}
