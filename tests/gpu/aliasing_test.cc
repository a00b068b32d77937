// In a program of its own, since its CUDA context would count as another user of the GPU.
#include <cstdint>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/files.h"
#include "profiler/cuda/headroom_pass.h"
#include "profiler/gpu/alias_plan.h"
#include "tests/support/checks.h"
#include "workloads/cuda/device.h"

namespace fftprof {
namespace {

// The DRAM bytes of the call, or nothing without counters.
std::optional<double> CountDram(CounterPass& counters, const GpuCall& call) {
  pb::Measurement measurement;
  Must(counters.Count(call, measurement));
  if (!measurement.has_counters()) return std::nullopt;
  return measurement.counters().dram_read_bytes() + measurement.counters().dram_write_bytes();
}

TEST(GpuTest, AliasingKeepsTheDataOutOfDramWithThisL2AndWithASmallOne) {
  const absl::Status opened = OpenDevice(0);
  if (!opened.ok() && Variable("FFTPROF_REQUIRE_GPU").empty())
    GTEST_SKIP() << "needs a GPU: " << opened.message();
  const pb::Gpu gpu = Must(DescribeDevice(0));
  const Problem problem = P("c2c-f32-1048576-b64");
  GpuWorkload workload =
      Must(GpuWorkload::Allocate(problem, Must(MakeGpuPlan(pb::BACKEND_CUFFT, problem))));
  Must(workload.Reset());
  CounterPass counters;
  const std::optional<double> ordinary =
      CountDram(counters, {"resident", WaitForDevice, [&] { return workload.Enqueue(); }});
  if (!ordinary) GTEST_SKIP() << "needs counters";

  HeadroomPass pass(gpu);
  for (const int64_t l2_bytes : {gpu.l2_bytes(), std::min<int64_t>(gpu.l2_bytes(), 6 << 20)}) {
    const AliasPlan plan = Must(PlanAliases(l2_bytes, Must(AliasGranularity(0))));
    for (const int64_t alias_bytes : plan.sizes) {
      EXPECT_LT(
          CountDram(counters, Must(pass.AliasedCall(workload, alias_bytes, plan.shared))).value(),
          0.1 * *ordinary)
          << alias_bytes << (plan.shared ? " shared" : "");
    }
  }
}

}  // namespace
}  // namespace fftprof
