// Built in place of range_counter.cc when CUPTI is older than its range profiler.
#include "profiler/counters/range_counter.h"

namespace fftprof {
namespace {

class NoRangeCounter : public RangeCounter {
 public:
  void StartPass() override {}
  void OpenRange() override {}
  std::optional<Counts> EndPass() override { return std::nullopt; }
  void Restart() override {}
  std::optional<CuptiFault> fault() const override {
    return CuptiFault{CuptiFault::kUnsupported,
                      "fftprof was built with a CUPTI that has no range profiler"};
  }
};

}  // namespace

std::unique_ptr<RangeCounter> RangeCounter::Create(void* /*cupti*/) {
  return std::make_unique<NoRangeCounter>();
}

}  // namespace fftprof
