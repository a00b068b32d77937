// Replicas of recorded steps, what each change makes of them, and advice on them from a fake GPU.
#include "advisor/step.h"

#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "advisor/replica.h"
#include "analysis/analysis.h"
#include "core/base/text.h"
#include "tests/support/checks.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

TracedStep StepIn(const std::string& name) {
  const auto analysis = Analyze(Fixture("causes/" + name));
  const TraceResult& trace = analysis->traces().at(0);
  return Must(StepOf(trace, *trace.main_loop(), 1e6));
}

pb::Change CureFor(const TracedStep& step, pb::Change::Kind kind) {
  for (const Cure& cure : step.cures) {
    if (cure.idea.change.kind() == kind) return cure.idea.change;
  }
  throw std::runtime_error(std::string("no cure ") + RemedyOf(kind).name);
}

pb::Replica After(const TracedStep& step, pb::Change::Kind kind) {
  return Must(Apply({CureFor(step, kind)}, step)).replica();
}

std::set<std::string> ProblemsOf(const pb::Replica& replica) {
  std::set<std::string> problems;
  for (const pb::Replica::Piece& piece : replica.pieces()) {
    if (piece.has_problem()) problems.insert(piece.problem());
  }
  return problems;
}

double PerStep(const pb::Replica& replica, pb::Replica::Piece::Kind kind) {
  return static_cast<double>(
             std::ranges::count(replica.pieces(), kind, &pb::Replica::Piece::kind)) /
         replica.steps();
}

TEST(Replica, AccountsForTheTimeOfAStepThatKeepsTheGpuBusy) {
  for (const char* name :
       {"filter_again-cupy", "serial_copies-cupy", "neural_operator-pytorch", "healthy-pytorch"}) {
    const pb::Subject::Step times = StepIn(name).subject.step();
    EXPECT_NEAR(
        (times.transforms_us() + times.copies_us() + times.stand_ins_us()) / times.step_us(), 1,
        0.05)
        << name;
  }
}

TEST(Replica, GivesTransformsThatShareDataOneSizeAndNeverCuts) {
  const TracedStep step = StepIn("neural_operator-pytorch");
  int sizes = 0;
  for (const Cure& cure : step.cures) {
    if (cure.idea.change.kind() != pb::Change::KIND_SIZE) continue;
    ++sizes;
    const Shape shape(cure.idea.change.shape().begin(), cure.idea.change.shape().end());
    EXPECT_THAT(shape, Each(testing::Gt(430)));
    for (const std::string& problem : ProblemsOf(Must(Apply({cure.idea.change}, step)).replica()))
      EXPECT_EQ(P(problem).shape, shape) << problem;
  }
  EXPECT_GE(sizes, 2);
}

TEST(Replica, MakesBothWaysRealAndTrustsOnlyTypes) {
  const TracedStep blur = StepIn("complex_blur-cupy");
  EXPECT_THAT(ProblemsOf(After(blur, pb::Change::KIND_REAL)),
              UnorderedElementsAre(HasSubstr("r2c"), HasSubstr("c2r")));
  EXPECT_EQ(EffectOf(CureFor(blur, pb::Change::KIND_REAL)), Effect::kConditional);
  EXPECT_EQ(EffectOf(CureFor(StepIn("real_as_complex-cupy"), pb::Change::KIND_REAL)),
            Effect::kSame);
}

TEST(Replica, LosesWhatAChangeDrops) {
  EXPECT_EQ(PerStep(StepIn("filter_again-cupy").subject.baseline().replica(),
                    pb::Replica::Piece::KIND_TRANSFORM) *
                2 / 3,
            PerStep(After(StepIn("filter_again-cupy"), pb::Change::KIND_KEEP_SPECTRUM),
                    pb::Replica::Piece::KIND_TRANSFORM));
  EXPECT_EQ(PerStep(After(StepIn("c2r_clone-cupy"), pb::Change::KIND_DROP_NEIGHBOURS),
                    pb::Replica::Piece::KIND_STAND_IN),
            1);
}

TEST(Replica, JoinsAxesAndItems) {
  EXPECT_THAT(ProblemsOf(After(StepIn("per_axis-cupy"), pb::Change::KIND_ONE_PLAN)),
              UnorderedElementsAre("c2c-f32-64x64x64-b1"));
  const TracedStep rows = StepIn("row_by_row-cupy");
  EXPECT_EQ(EffectOf(CureFor(rows, pb::Change::KIND_ONE_BATCH)), Effect::kConditional);
  const pb::Replica batched = After(rows, pb::Change::KIND_ONE_BATCH);
  int64_t transforms = 0;
  for (const pb::Replica::Piece& piece : batched.pieces())
    transforms += piece.has_problem() ? P(piece.problem()).batch : 0;
  EXPECT_EQ(transforms, std::ranges::count_if(
                            rows.moves, [](const Move& it) { return it.problem.has_value(); }));
  EXPECT_LT(PerStep(batched, pb::Replica::Piece::KIND_TRANSFORM),
            PerStep(rows.subject.baseline().replica(), pb::Replica::Piece::KIND_TRANSFORM) / 10);
}

// A replay freezes this program's scalar.
TEST(Replica, AGraphNeedsTheUsersWordAndAReplayInEachStep) {
  const TracedStep step = StepIn("chirp_on_the_cpu-cupy-fixed");
  EXPECT_EQ(EffectOf(CureFor(step, pb::Change::KIND_GRAPH)), Effect::kConditional);
  EXPECT_GT(After(step, pb::Change::KIND_GRAPH).pieces(0).gap_us(), step.steps);
}

TEST(Replica, OffersNothingRiskyWithoutAFinding) {
  for (const char* name : {"one_imaginary_value-cupy", "taps_change_now_and_then-cupy",
                           "filter_between_axes-cupy", "healthy-pytorch"}) {
    for (const Cure& cure : StepIn(name).cures) {
      EXPECT_THAT(cure.idea.change.kind(),
                  Not(testing::AnyOf(pb::Change::KIND_REAL, pb::Change::KIND_KEEP_SPECTRUM,
                                     pb::Change::KIND_ONE_PLAN, pb::Change::KIND_PRECISION)))
          << name;
    }
  }
}

std::string StepStatusOf(const Capture& capture) {
  return Analyze(capture)->advice().at(0).step_status();
}

TEST(RecordedStep, IsAtTheLimitOnlyIfNothingIsLeftOpen) {
  const Capture healthy = Fixture("step-healthy");
  EXPECT_EQ(StepStatusOf(healthy), "at_limit");

  Capture unmatched = healthy;
  for (double& turn_us : *unmatched.studies.at(0).subject.mutable_step()->mutable_replica_us())
    turn_us /= 2;
  EXPECT_EQ(StepStatusOf(unmatched), "unsettled");

  Capture untried = healthy;
  untried.studies.at(0).subject.add_untried()->set_code("host_work");
  EXPECT_EQ(StepStatusOf(untried), "unsettled");

  Capture cut_short = healthy;
  pb::Experiment& padding = cut_short.studies.at(0).experiments.at(0);
  padding.mutable_changes(0)->set_kind(pb::Change::KIND_SIZE);
  padding.set_omission(pb::Experiment::OMISSION_BUDGET);
  EXPECT_EQ(StepStatusOf(cut_short), "unsettled");
}

TEST(RecordedStep, TimeThatTheReplicaLacksStaysInTheLoop) {
  const auto analysis = Analyze(Fixture("step-unmatched"));
  const Advice& advice = analysis->advice().at(0);
  EXPECT_THAT(WarningsAbout(advice), Contains(HasSubstr("does not match")));
  const Trial& best = advice.trials.at(0);
  const double saved_us = best.baseline_us * (1 - 1 / best.speedup.value().value);
  EXPECT_NEAR(best.loop_speedup.value(), 1 / (1 - saved_us / advice.step()->step_us()), 1e-6);
}

class StepAdviceTest : public testing::Test {
 protected:
  nlohmann::json AdviceOn(const std::string& name, const std::string& flags = "") {
    run_ = ShellWithFakeGpu(scratch_, FixturePath("h100-large"),
                            "FAKE_GPU_VKFFT=1.2.26 fftprof advise --no-cpu --format json -o a " +
                                flags + ShellWord(FixturePath("causes/" + name)));
    EXPECT_EQ(run_.status, 0) << run_.err;
    return nlohmann::json::parse(run_.out)["advice"][0];
  }

  Scratch scratch_;
  Outcome run_;
};

TEST_F(StepAdviceTest, RanksWhatIsSafeFirstAndGivesEachChangeCodeAndAGainOfTheLoop) {
  const nlohmann::json advice = AdviceOn("neural_operator-pytorch");
  EXPECT_EQ(advice["step_status"], "can_gain");
  EXPECT_EQ(advice["experiments"][0]["change"], "vkfft");
  std::vector<std::string> changes;
  for (const auto& it : advice["experiments"]) {
    if (it["outcome"] != "recommended") continue;
    changes.push_back(it["change"]);
    EXPECT_GT(it["loop_speedup"].get<double>(), 1);
    EXPECT_LE(it["loop_speedup"].get<double>(), it["speedup"].get<double>() + 1e-6);
    EXPECT_FALSE(it["how_to"].empty());
    EXPECT_EQ(it.contains("question"), it["result"] != "same");
  }
  EXPECT_THAT(changes, Contains("size"));
  EXPECT_THAT(Shell(scratch_, "fftprof report a").out,
              testing::AllOf(HasSubstr("torch.fft"), Not(HasSubstr("cupy.fft"))));
}

std::string CodeFor(const nlohmann::json& advice, const std::string& change) {
  for (const auto& it : advice["experiments"]) {
    if (it["change"] == change) return it.at("how_to").at("CuPy");
  }
  return "no experiment " + change;
}

TEST_F(StepAdviceTest, CodeDropsWhatTheChangeDrops) {
  EXPECT_THAT(CodeFor(AdviceOn("both_precisions-cupy"), "drop_neighbours"),
              HasSubstr("norm=\"forward\""));
  EXPECT_THAT(CodeFor(AdviceOn("centred-cupy"), "drop_neighbours"), HasSubstr("ifftshift(h)"));
}

TEST_F(StepAdviceTest, ACombinationHasOneSizeInAllOfItsCode) {
  EXPECT_THAT(CodeFor(AdviceOn("prime_length-cupy"), "size+drop_neighbours"),
              testing::AllOf(HasSubstr("irfft(x, n=65536"), Not(HasSubstr("65521"))));
}

TEST_F(StepAdviceTest, AStepBeyondTheBudgetLeavesItsTransforms) {
  EXPECT_FALSE(AdviceOn("neural_operator-pytorch", "--budget 1 ").contains("step_status"));
  EXPECT_THAT(run_.err, HasSubstr("larger --budget"));
}

}  // namespace
}  // namespace fftprof
