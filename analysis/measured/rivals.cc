#include "analysis/measured/rivals.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/model/thresholds.h"

namespace fftprof {

int64_t CallsToRepay(double longer_us, double saved_us) {
  return static_cast<int64_t>(
      std::clamp(std::ceil(longer_us / std::max(1e-3, saved_us)), 1.0, 1e15));
}

std::optional<int64_t> Rivalry::RepaidAfter() const {
  if (speedup() <= threshold::kWorthwhileGain || !usual->measurement->has_first_call() ||
      !rival->measurement->has_first_call())
    return std::nullopt;
  const double longer_us =
      rival->measurement->first_call().plan_us() - usual->measurement->first_call().plan_us();
  return CallsToRepay(longer_us, usual->resident.wall_us - rival->resident.wall_us);
}

bool IsSecondOpinion(const ProblemResult& result) {
  return result.capture->run.settings().all_gpu_libraries() && IsRival(*result.library);
}

std::vector<Rivalry> FindRivalries(const std::vector<DeviceResults>& devices) {
  std::map<std::pair<std::string, std::string>, const ProblemResult*> usuals;
  std::vector<Rivalry> rivalries;
  for (const DeviceResults& device : devices) {
    for (const ProblemResult* it : device.results) {
      if (IsRival(*it->library)) {
        rivalries.push_back({.rival = it});
      } else if (it->on_gpu()) {
        usuals[{it->device(), it->name()}] = it;
      }
    }
  }
  for (Rivalry& it : rivalries) it.usual = usuals[{it.rival->device(), it.rival->name()}];
  std::erase_if(rivalries, [](const Rivalry& it) { return it.usual == nullptr; });
  return rivalries;
}

}  // namespace fftprof
