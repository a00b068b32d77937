// libFuzzer's way into the target that FFTPROF_FUZZ_TARGET names.
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  fftprof::FFTPROF_FUZZ_TARGET({data, size});
  return 0;
}
