// For tests of `fftprof trace` on a real GPU.
#pragma once

#include "analysis/analysis.h"
#include "tests/gpu/gpu_fixture.h"

namespace fftprof {

class GpuTraceTest : public GpuFixture {
 protected:
  const TraceResult& Trace(const std::string& command, const std::string& launcher = "",
                           const std::string& flags = "") {
    std::filesystem::remove(folder_ / "t.fftprof");
    status_ = RunInTree(
        folder_, absl::StrCat(launcher, " fftprof trace -o t.fftprof ", flags, " -- ", command));
    analysis_.emplace(std::vector{Must(ReadCapture(folder_ / "t.fftprof"))});
    return analysis_->traces().at(0);
  }

  const TraceResult& TraceWhole(const std::string& command) {
    const TraceResult& trace = Trace(command);
    EXPECT_EQ(status_, 0);
    EXPECT_THAT(trace.warnings, testing::IsEmpty());
    EXPECT_EQ(trace.timed_calls, trace.calls);
    return trace;
  }

  void TearDown() override {
    if (HasFailure()) std::cout << folder_.Read("err");
  }

  Scratch folder_;
  int status_ = 0;
  std::optional<Analysis> analysis_;
};

}  // namespace fftprof
