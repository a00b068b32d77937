// Built in place of the counters' code when CUPTI is older than its range profiler and its
// sampling.
#include "profiler/counters/pm_sampler.h"
#include "profiler/counters/range_counter.h"

namespace fftprof {
namespace {

CuptiFault TooOld() {
  return {CuptiFault::kUnsupported, "fftprof was built with a CUPTI that has no range profiler"};
}

class NoRangeCounter : public RangeCounter {
 public:
  void StartPass() override {}
  void OpenRange() override {}
  std::optional<Counts> EndPass() override { return std::nullopt; }
  void Restart() override {}
  std::optional<CuptiFault> fault() const override { return TooOld(); }
};

class NoSampler : public PmSampler {
 public:
  void Run(bool /*on*/) override {}
  std::vector<PmSample> Drain() override { return {}; }
  bool has_overflowed() const override { return false; }
  std::optional<CuptiFault> fault() const override { return TooOld(); }
};

}  // namespace

std::unique_ptr<RangeCounter> RangeCounter::Create(void* /*cupti*/) {
  return std::make_unique<NoRangeCounter>();
}

void PmSampler::Prepare() {}

std::unique_ptr<PmSampler> PmSampler::Create(int /*device*/, bool /*has_timer*/) {
  return std::make_unique<NoSampler>();
}

}  // namespace fftprof
