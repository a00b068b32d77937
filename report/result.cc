#include "report/result.h"

#include <algorithm>
#include <array>

namespace fftprof {
namespace {

struct BoundWords {
  const char* name;
  const char* label;
  const char* adjective;
};

const BoundWords& WordsFor(Bound bound) {
  static constexpr std::array<BoundWords, kBoundCount> kWords = {{
      {"latency", "latency", "latency-bound"},
      {"transfer", "transfer", "transfer-bound"},
      {"memory_bandwidth", "memory bandwidth", "memory-bandwidth-bound"},
      {"compute", "compute", "compute-bound"},
      {"unknown", "unknown", "bound not established"},
  }};
  return kWords.at(static_cast<size_t>(bound));
}

template <typename Item>
const Item* FindIn(const std::vector<Item>& items, pb::Scenario scenario) {
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Item& item) { return item.scenario == scenario; });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const char* Name(Bound bound) { return WordsFor(bound).name; }
const char* Label(Bound bound) { return WordsFor(bound).label; }
const char* Adjective(Bound bound) { return WordsFor(bound).adjective; }

const char* Name(ByteSource source) {
  return source == ByteSource::kCounters ? "counters" : "model";
}

const char* Name(Winner winner) {
  if (winner == Winner::kUndecided) return "undecided";
  return winner == Winner::kGpu ? "gpu" : "cpu";
}

const char* ProblemResult::level() const {
  if (!traffic.in_cache) return "DRAM";
  return on_gpu() ? "L2" : "cache";
}

const ScenarioResult* ProblemResult::Find(pb::Scenario scenario) const {
  return FindIn(scenarios, scenario);
}

const Race* ProblemResult::FindRace(pb::Scenario scenario) const {
  return cpu ? FindIn(cpu->races, scenario) : nullptr;
}

double SetupMicroseconds(const ProblemResult& result) {
  const pb::FirstCall& first = result.measurement->first_call();
  return first.context_us() + first.plan_us() + first.allocate_us() +
         std::max(0.0, first.execute_us() - result.resident.wall_us);
}

}  // namespace fftprof
