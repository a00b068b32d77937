#include "profiler/collector/burst_schedule.h"

#include <algorithm>
#include <utility>

namespace fftprof::collector {
namespace {

// A call is news if it is of a new kind, or if it follows such a pause.
constexpr int64_t kPauseNs = 1'000'000'000;
constexpr int64_t kAfterNewsNs = 600'000'000;
constexpr int64_t kBurstNs = 200'000'000;
// Shares of a core. News begins with its greatest credit.
constexpr double kNewsShare = 0.01;
constexpr double kRegularShare = 0.025;
constexpr double kMostNewsCreditNs = 5e9;

}  // namespace

bool BurstSchedule::IsOn(int64_t now_ns, Progress progress) {
  const auto passed_ns = static_cast<double>(now_ns - std::exchange(asked_ns_, now_ns));
  news_credit_ns_ = std::min(kMostNewsCreditNs, news_credit_ns_ + kNewsShare * passed_ns);
  regular_credit_ns_ = std::min(0.0, regular_credit_ns_ + kRegularShare * passed_ns);
  const Progress before = std::exchange(progress_, progress);
  const bool is_called = progress.calls != before.calls;
  const bool is_news =
      progress.actions != before.actions || (is_called && now_ns - called_ns_ > kPauseNs);
  // Credit that has run out must first recover enough for a whole burst.
  if (is_news && news_credit_ns_ > kBurstNs) news_ns_ = now_ns;
  if (is_called) called_ns_ = now_ns;
  if (now_ns - news_ns_ < kAfterNewsNs && news_credit_ns_ > 0) return for_news_ = true;
  // The cost of a burst is known only some time after it.
  if (is_called && regular_credit_ns_ == 0 && now_ns - burst_ns_ > kPauseNs) burst_ns_ = now_ns;
  if (now_ns - burst_ns_ >= kBurstNs) return false;
  for_news_ = false;
  return true;
}

void BurstSchedule::Charge(int64_t cpu_ns) {
  (for_news_ ? news_credit_ns_ : regular_credit_ns_) -= static_cast<double>(cpu_ns);
}

}  // namespace fftprof::collector
