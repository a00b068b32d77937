// Without a GPU these tests skip, unless FFTPROF_REQUIRE_GPU is set.
#pragma once

#include "core/status.h"
#include "profiler/backend_link.h"
#include "tests/support/checks.h"

namespace fftprof {

class GpuFixture : public testing::Test {
 protected:
  void SetUp() override {
    static const absl::StatusOr<pb::Record> device = []() -> absl::StatusOr<pb::Record> {
      ASSIGN_OR_RETURN(const BackendLink link, BackendLink::Open(pb::BACKEND_CUFFT, 0, {}));
      return link.device();
    }();
    if (!device.ok() && Variable("FFTPROF_REQUIRE_GPU").empty()) {
      GTEST_SKIP() << "needs a GPU: " << device.status().message();
    }
    gpu_ = Must(device).gpu();
  }

  pb::Gpu gpu_;
};

}  // namespace fftprof
