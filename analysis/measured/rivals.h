// The same problems under two libraries on one GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/measured/series.h"

namespace fftprof {

// After so many calls, each of which saves `saved_us`, planning that took longer is made up for.
int64_t CallsToRepay(double longer_us, double saved_us);

struct Rivalry {
  const ProblemResult* usual = nullptr;  // With the GPU's default library.
  const ProblemResult* rival = nullptr;

  double speedup() const { return usual->resident.wall_us / rival->resident.wall_us; }
  // Of the rival's planning. Needs a real gain, and a first call of each.
  std::optional<int64_t> RepaidAfter() const;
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
