// What a traced program calls cuFFT through, so that remedies can be put in its terms.
#pragma once

#include <cstdint>
#include <string>

namespace fftprof {

enum class Framework : uint8_t { kCufft, kPyTorch, kCupy, kJax };

// One text in the terms of each.
struct InTermsOf {
  std::string pytorch;
  std::string cupy;
  std::string jax;
  std::string cufft;

  std::string For(Framework framework) const {
    if (framework == Framework::kPyTorch) return pytorch;
    if (framework == Framework::kCupy) return cupy;
    return framework == Framework::kJax ? jax : cufft;
  }
};

inline std::string Title(Framework framework) {
  return InTermsOf{"PyTorch", "CuPy", "JAX", "cuFFT"}.For(framework);
}

// `torch.fft.`, before the name of a function. Empty for cuFFT itself.
inline std::string FftModule(Framework framework) {
  return InTermsOf{"torch.fft.", "cupy.fft.", "jax.numpy.fft.", ""}.For(framework);
}

}  // namespace fftprof
