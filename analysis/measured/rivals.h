// The same problems under two libraries on one GPU.
#pragma once

#include <optional>
#include <vector>

#include "analysis/measured/series.h"

namespace fftprof {

struct Rivalry {
  const ProblemResult* usual = nullptr;  // With the GPU's default library.
  const ProblemResult* rival = nullptr;

  double speedup() const { return usual->resident.wall_us / rival->resident.wall_us; }
  // After so many calls the rival has made up for its slower planning. Needs a real gain, and a
  // first call of each.
  std::optional<double> CallsToRepay() const;
};

// Whether it was measured beside the default library. Comparisons and predictions leave it out, and
// then give this warning.
bool IsSecondOpinion(const ProblemResult& result);
inline constexpr char kOnlyUsualLibrary[] =
    "The capture has results of cuFFT and VkFFT, and only cuFFT's are used here. Measure with "
    "--backend vkfft for the others.";

// In the order of the rival's results.
std::vector<Rivalry> FindRivalries(const std::vector<DeviceResults>& devices);

}  // namespace fftprof
