// Experiments on a real GPU. How large the gains are is for `scripts/gpu-check advise`.
#include <gmock/gmock.h>

#include "advisor/advisor.h"
#include "advisor/subjects.h"
#include "tests/gpu/gpu_fixture.h"
#include "tests/support/fixtures.h"
#include "tests/support/variants.h"

namespace fftprof {
namespace {

class GpuAdviceTest : public GpuFixture {
 protected:
  // Valid until the next call.
  const Advice& AdviceOn(const std::string& problem, pb::Scenario scenario) {
    settings_.set_backend(pb::BACKEND_CUFFT);
    settings_.set_counters(pb::COUNTERS_OFF);
    settings_.set_advice_budget_s(60);
    settings_.add_scenarios(pb::SCENARIO_RESIDENT);
    const auto writer = Must(CaptureWriter::CreateFresh(scratch_ / "advice"));
    Must(RunExperiments({.subjects = {SubjectOf(P(problem), scenario)}}, settings_, {}, {},
                        *writer));
    analysis_ = std::make_unique<Analysis>(std::vector{writer->capture()});
    for (const Trial& trial : analysis_->advice().at(0).trials)
      EXPECT_NE(trial.ruling, Ruling::kFailed) << trial.name() << ": " << trial.record->detail();
    return analysis_->advice().at(0);
  }

  Scratch scratch_;
  pb::Settings settings_;
  std::unique_ptr<Analysis> analysis_;
};

TEST_F(GpuAdviceTest, EveryWayToRunABatchGivesTheRightOutput) {
  BackendLink link = Must(BackendLink::Open(pb::BACKEND_CUFFT, 0, {}));
  EXPECT_GT(RunEveryVariant(link), 400);
}

// A stand-in lasts at least its time, so a shorter step means that the host did not wait for it.
TEST_F(GpuAdviceTest, AReplicaIsTimedUntilItsWorkIsDone) {
  using Piece = pb::Replica::Piece;
  BackendLink link = Must(BackendLink::Open(pb::BACKEND_CUFFT, 0, {}));
  for (const std::string way : {"plain", "overlapped", "graph"}) {
    pb::Request request;
    pb::Variant& variant = *request.mutable_stage()->mutable_variant();
    variant.set_problem("r2c-f32-1000-b8");
    variant.set_backend(pb::BACKEND_CUFFT);
    variant.set_overlapped(way == "overlapped");
    variant.set_graph(way == "graph");
    pb::Replica& replica = *variant.mutable_replica();
    replica.set_steps(1);
    replica.set_repeats(3);
    for (const Piece::Kind kind : {Piece::KIND_COPY_TO_DEVICE, Piece::KIND_TRANSFORM,
                                   Piece::KIND_STAND_IN, Piece::KIND_COPY_TO_HOST}) {
      Piece& piece = *replica.add_pieces();
      piece.set_kind(kind);
      piece.set_bytes(1 << 20);
      piece.set_gpu_us(2000);
    }
    replica.mutable_pieces(1)->set_problem(variant.problem());
    replica.mutable_pieces(1)->set_backend(variant.backend());
    Must(link.Call(request));
    request.mutable_turn()->set_slot(0);
    EXPECT_GT(Must(link.Call(request)).turn_us(), 1950) << way;
  }
}

TEST_F(GpuAdviceTest, ALoopOfSmallTransformsIsToldToBatch) {
  const Advice& advice = AdviceOn("c2c-f32-512-b300", pb::SCENARIO_LOOP);
  EXPECT_EQ(Named(advice, "one_batch").rank, 1);
  EXPECT_TRUE(Named(advice, "graph").speedup);
  EXPECT_GT(Named(advice, "larger_batch").problem.batch, 300);
}

TEST_F(GpuAdviceTest, LowerPrecisionShowsItsErrorAndItsMemory) {
  const Advice& advice = AdviceOn("c2c-f64-2048-b512", pb::SCENARIO_RESIDENT);
  const Trial& single = Named(advice, "precision");
  EXPECT_EQ(single.extra_bytes, -2048 * 512 * 16);
  EXPECT_THAT(single.record->candidate_footprint().output_error(),
              testing::AllOf(testing::Gt(1e-8), testing::Lt(1e-6)));
  EXPECT_LT(single.record->baseline_footprint().output_error(), 1e-13);
}

TEST_F(GpuAdviceTest, TheLargestBatchCountsTheWorkAreaAndRuns) {
  settings_.set_memory_limit_bytes(100'000'000);
  const Advice& advice = AdviceOn("c2c-f32-131071-b64", pb::SCENARIO_RESIDENT);
  const pb::MemoryLimit& limit = *advice.study->memory;
  EXPECT_GT(limit.work_area_bytes(), 0);
  const int64_t needed = limit.data_bytes() + limit.work_area_bytes();
  EXPECT_LE(needed, 100'000'000);
  EXPECT_GT(needed + needed / limit.largest_batch(), 100'000'000);
  EXPECT_EQ(Named(advice, "fit_memory").record->candidate_footprint().memory_bytes(), needed);
}

}  // namespace
}  // namespace fftprof
