#include "profiler/fftw/fftw_profiler.h"

int main() {
  fftprof::FftwProfiler profiler;
  return fftprof::Serve(profiler);
}
