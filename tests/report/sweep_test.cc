#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/conclusions/measured.h"
#include "analysis/measured/regimes.h"
#include "report/subjects/report.h"
#include "tests/support/checks.h"
#include "tests/support/fixtures.h"

namespace fftprof {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::SizeIs;
using testing::StartsWith;

std::vector<std::string> Conclusions(const Analysis& analysis) {
  std::vector<std::string> lines;
  for (const Fact& fact : ConclusionsOf(analysis.devices().at(0)))
    lines.push_back(fact.label + ": " + fact.text);
  return lines;
}

TEST(Conclusions, SayWhereRegimesChangeAndWhereTheGpuWins) {
  const auto analysis = Analyze(Fixture("h100-survey"));
  const Series& single = analysis->devices().at(0).raced.at(0).by_size.at(0);
  const Regimes regimes = FindRegimes(single);
  EXPECT_EQ(regimes.last_latency->name(), "c2c-f32-1048576-b1");
  EXPECT_EQ(regimes.leaves_cache->name(), "c2c-f32-2097152-b1");
  EXPECT_EQ(regimes.added_passes.at(0)->name(), "c2c-f32-32768-b1");
  const BreakEven resident = FindBreakEven(single, pb::SCENARIO_RESIDENT);
  EXPECT_EQ(resident.gpu_from->name(), "c2c-f32-32768-b1");
  EXPECT_EQ(resident.calls_to_repay, 4638);
}

TEST(Conclusions, DoNotPlaceAChangeThatFallsInAGap) {
  Capture capture = Fixture("h100-loop");
  capture.measurements = {capture.measurements.front(), capture.measurements.back()};
  ExpectWording(Conclusions(*Analyze(capture)));
}

TEST(Tables, DoNotPlaceAChangeThatFallsInAGap) {
  const std::string text = RenderText(*Analyze(Fixture("h100-survey")), {});
  EXPECT_THAT(text, ContainsRegex("size 128 +from 1\\.\\.131072 "));
  EXPECT_THAT(text, ContainsRegex("batch 16 +65536 +65536\\.\\.262144 "));
}

TEST(Conclusions, PreferAnUndisturbedRepeatWhateverTheOrder) {
  Capture shared = Fixture("h200-shared");
  shared.measurements[0].set_problem("c2c-f32-4096-b64");
  const Capture idle = Fixture("h200-failures");
  for (const std::vector<Capture>& captures : {std::vector{idle, shared}, {shared, idle}}) {
    const Analysis analysis(captures);
    for (const ProblemResult* member : analysis.devices().at(0).families.at(0).members) {
      if (member->name() == "c2c-f32-4096-b64") {
        EXPECT_EQ(member->resident_verdict.bound, Bound::kLatency);
      }
    }
    EXPECT_THAT(Conclusions(analysis), Contains(StartsWith("Repeats")));
  }
}

TEST(Conclusions, KeepUnlikeHostsApart) {
  Capture other = Fixture("h100-loop");
  other.cpu->set_usable_cpus(4);
  const Analysis analysis({Fixture("h100-loop"), other});
  EXPECT_THAT(analysis.devices().at(1).name, HasSubstr("4 CPUs"));
}

TEST(Conclusions, DrawOnEveryCaptureOfADevice) {
  for (const auto& [first, second] :
       {std::pair{"h100-survey", "h100-loop"}, {"h100-loop", "h100-survey"}}) {
    const Analysis analysis({Fixture(first), Fixture(second)});
    EXPECT_NEAR(*analysis.devices().at(0).looped.at(0).members.at(0)->BatchingGain(), 110, 1);
    EXPECT_THAT(analysis.devices().at(0).raced.at(0).members, SizeIs(57));
  }
}

TEST(Conclusions, KeepUnlikeDevicesApart) {
  EXPECT_THAT(Analysis({Fixture("h100-loop"), Fixture("h200-counted"), Fixture("cpu")}).devices(),
              SizeIs(3));
}

struct BreakEvenSummary {
  int64_t gpu_from;  // Or 0.
  int late_ties;
  size_t unproven;
  std::string words;
};

// A letter for each size from 1 up: the GPU wins, the CPU wins, a tie, or an unproven lead.
BreakEvenSummary BreakEvenOf(const std::string& winners) {
  std::vector<ProblemResult> results(winners.size());
  Series series;
  for (size_t i = 0; i < winners.size(); ++i) {
    const bool unproven = winners[i] == '?';
    const auto winner = static_cast<Winner>(std::string("gc=").find(unproven ? '=' : winners[i]));
    results[i].problem.shape = {static_cast<int64_t>(i + 1)};
    results[i].cpu = CpuComparison{.races = {{.winner = winner, .awaits_measured_plan = unproven}}};
    series.points.push_back(&results[i]);
  }
  const BreakEven found = FindBreakEven(series, pb::SCENARIO_RESIDENT);
  return {found.gpu_from ? found.gpu_from->problem.shape[0] : 0, found.late_ties,
          found.unproven.size(), DescribeBreakEven(series, found, "")};
}

TEST(BreakEvens, ClaimNoMoreThanTheRacesShow) {
  std::vector<std::string> wording;
  // With the size at which the GPU's lasting lead begins, or 0.
  for (const auto& [winners, from] : {std::pair{"ggg", 1},
                                      {"g=g", 1},
                                      {"cc=gg", 4},
                                      {"cg==", 2},
                                      {"=g==gg=g", 5},
                                      {"ggc", 0},
                                      {"ccc", 0},
                                      {"=cc", 0},
                                      {"==", 0},
                                      {"cgc", 0},
                                      {"cggcg", 5}}) {
    const BreakEvenSummary summary = BreakEvenOf(winners);
    EXPECT_EQ(summary.gpu_from, from) << winners;
    wording.push_back(winners + (": " + summary.words));
  }
  ExpectWording(wording);
}

TEST(BreakEvens, CountAnUnprovenLeadAsNeitherAWinNorATie) {
  std::vector<std::string> wording;
  for (const auto& [winners, from, ties] : {std::tuple{"g?c?", 0, 0},
                                            {"c??gg", 4, 0},
                                            {"gg?=", 1, 1},
                                            {"cc?", 0, 0},
                                            {"??????", 0, 0}}) {
    const BreakEvenSummary summary = BreakEvenOf(winners);
    EXPECT_EQ(summary.gpu_from, from) << winners;
    EXPECT_EQ(summary.late_ties, ties) << winners;
    EXPECT_EQ(summary.unproven, std::ranges::count(std::string_view(winners), '?')) << winners;
    wording.push_back(winners + (": " + summary.words));
  }
  ExpectWording(wording);
}

}  // namespace
}  // namespace fftprof
