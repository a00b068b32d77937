// Changes a capture as a faulty writer would, and not as a faulty disk.
#pragma once

#include <random>
#include <string>

#include <absl/strings/string_view.h>

namespace fftprof {

// Drops, repeats or alters one record or one field at any depth. Lengths and checksums stay right.
std::string MutateCapture(absl::string_view bytes, std::mt19937_64& random);

}  // namespace fftprof
