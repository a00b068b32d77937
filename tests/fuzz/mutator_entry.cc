// Most of libFuzzer's own changes to a capture would end at a checksum.
#include "tests/fuzz/capture_mutator.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t most, unsigned seed) {
  std::mt19937_64 random(seed);
  if (random() % 16 == 0) return LLVMFuzzerMutate(data, size, most);
  return fftprof::MutateCapture({data, size}, random).copy(data, most);
}
