#include <random>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/problem/number.h"
#include "core/problem/problem_spec.h"
#include "core/problem/spelling.h"
#include "tests/support/checks.h"

namespace fftprof {
namespace {

using testing::ElementsAre;

TEST(Counts, ReadAsPeopleTypeThem) {
  for (const char* text : {"1048576", "2^20", "1M", "1Mi", "1m", "1024k", " 1048576 ", "1024^2",
                           "1048576.0", "1.048576E+06", "1.048576000000000000e+06"}) {
    EXPECT_EQ(Must(ParseCount(text, "size")), 1048576) << text;
  }
  EXPECT_EQ(Must(ParseCount("1e6", "size")), 1'000'000);
  for (const char* text : {"512x256", "512X256", "2^9 x 256", "512×256"}) {
    EXPECT_THAT(Must(ParseShape(text, "size")), ElementsAre(512, 256)) << text;
  }
}

TEST(Counts, AreRefusedWithTheCause) {
  for (const auto& [text, cause] : {std::pair{"0", "zero"},
                                    {"-4", "negative"},
                                    {"2^64", "overflows"},
                                    {"99999999999999999999", "overflows"},
                                    {"2^99999999999", "overflows"},
                                    {"1.5", "not a whole number"},
                                    {"", "not a whole number"},
                                    {"1.05E+06", "all its digits"},
                                    {"1.000", "not a whole number"},
                                    {"1e", "not a whole number"},
                                    {"1e99", "overflows"},
                                    {"2x2x2x2", "4 dimensions"},
                                    {"8x0", "zero"}}) {
    EXPECT_TRUE(IsRefused(ParseShape(text, "size").status(), cause)) << text;
  }
}

TEST(Factors, AreFoundAndSpelt) {
  EXPECT_EQ(SpellFactors(1'000'000), "2^6 * 5^6");
  EXPECT_EQ(LargestFactor(1'048'573), 1'048'573);
  for (int64_t n = 1; n < 3000; ++n) {
    int64_t smooth = n;
    while (LargestFactor(smooth) > 7) ++smooth;
    ASSERT_EQ(NextSmooth(n), smooth);
  }
}

TEST(Spelling, HasOneFormForEachProblem) {
  for (const auto& [typed, canonical] :
       {std::pair{"C2C-F32-1M-b64", "c2c-f32-1048576-b64"},
        {"r2c-f64-360x360x360", "r2c-f64-360x360x360-b1"},
        {"c2c-f32-64-inplace-inverse-b2", "c2c-f32-64-b2-inverse-inplace"},
        {"c2c-f32-64-b4-is1-id64-ie64", "c2c-f32-64-b4"},
        {"c2c-f32-64-b1-id100", "c2c-f32-64-b1"},
        {"c2c-f32-64-b4-inplace-is2", "c2c-f32-64-b4-inplace-is2-os2"},
        {"c2c-f32-64-inplace-conv", "c2c-f32-64-b1-conv-inplace"},
        {"c2r-f32-64-b2-inverse", "c2r-f32-64-b2"}}) {
    EXPECT_EQ(Spell(P(typed)), canonical);
  }
}

TEST(Spelling, ImpossibleProblemsAreRefusedWithTheCause) {
  for (const auto& [text, cause] : {std::pair{"c2c-f32", "write it like"},
                                    {"c2x-f32-8", "unknown type"},
                                    {"c2c-f8-8", "unknown precision"},
                                    {"c2c-f32-8-b2-b3", "twice"},
                                    {"c2c-f32-8-fast", "unknown part"},
                                    {"c2c-f32-2^40-b2^40", "too large"},
                                    {"c2c-f32-8-b2-is2^60", "too large"},
                                    {"c2c-f16-1000", "use 1024"},
                                    {"r2c-bf16-64-is2", "no stride"},
                                    {"r2c-f32-8-inverse", "c2r"},
                                    {"c2r-f32-8-conv", "forward transform"},
                                    {"c2c-f16-8-conv", "f32 or f64"},
                                    {"r2c-f32-8-conv-inplace", "in place"},
                                    {"c2c-f32-8-conv-is2", "contiguous"},
                                    {"c2c-f32-64-b2-od32", "overlap"},
                                    {"c2c-f32-8x8-ie8x4", "cannot hold"},
                                    {"c2c-f32-8-inplace-is2-os3", "same layout"}}) {
    EXPECT_TRUE(IsRefused(ParseProblem(text).status(), cause)) << text;
  }
}

std::vector<int64_t> OutputOffsets(const Problem& problem) {
  const Shape shape = SideShape(problem, Side::kOutput);
  const Shape pitches = Pitches(problem.output);
  std::vector<int64_t> offsets;
  for (int64_t index = 0; index < problem.batch * *CheckedProduct(shape); ++index) {
    int64_t rest = index;
    int64_t offset = 0;
    for (size_t axis = 0; axis < shape.size(); rest /= shape[axis++])
      offset += rest % shape[axis] * pitches[axis];
    offsets.push_back(offset + rest * problem.output.dist);
  }
  return offsets;
}

TEST(Problems, RandomOnesRoundTripAndNeverOverlap) {
  std::mt19937 random(1);
  const auto up_to = [&](int64_t most) { return 1 + static_cast<int64_t>(random() % most); };
  int valid = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    ProblemSpec spec{.type = static_cast<TransformType>(up_to(3) - 1),
                     .shape = Shape(up_to(3)),
                     .batch = up_to(4),
                     .in_place = up_to(4) == 1};
    for (int64_t& length : spec.shape) length = up_to(5);
    for (LayoutSpec* layout : {&spec.input, &spec.output}) {
      if (up_to(2) == 1) layout->stride = up_to(5);
      if (up_to(2) == 1) layout->dist = up_to(60);
      if (up_to(3) == 1) layout->embed = Shape(spec.shape.size(), 4 + up_to(3));
    }
    const absl::StatusOr<Problem> problem = MakeProblem(spec);
    if (!problem.ok()) continue;
    ++valid;
    ASSERT_EQ(P(Spell(*problem)), *problem) << Spell(spec);
    const std::vector<int64_t> offsets = OutputOffsets(*problem);
    const std::set<int64_t> distinct(offsets.begin(), offsets.end());
    ASSERT_EQ(distinct.size(), offsets.size()) << Spell(spec);
    ASSERT_EQ((*distinct.rbegin() + 1) * ElementBytes(*problem, Side::kOutput),
              SpanBytes(*problem, Side::kOutput));
  }
  EXPECT_GT(valid, 1000);
}

TEST(Problems, CountBytesAndFlops) {
  EXPECT_EQ(MinimumBytes(P("c2c-f32-2^20-b64")), int64_t{1} << 30);
  EXPECT_EQ(MinimumBytes(P("r2c-f64-8x10-b3")), 3 * (80 * 8 + 8 * 6 * 16));
  EXPECT_EQ(MinimumBytes(P("c2c-f16-2^16-b2^16")), int64_t{1} << 35);
  EXPECT_EQ(DataBytes(P("r2c-f32-10-b2-inplace")), 2 * 6 * 8);
  // Overlapping windows read each element once.
  EXPECT_EQ(UsedBytes(P("r2c-f32-8-b3-id2"), Side::kInput), 12 * 4);
  EXPECT_EQ(NominalFlops(P("c2c-f32-1024-b2")), 2 * 5 * 1024 * 10);
  EXPECT_EQ(NominalFlops(P("c2r-f32-32x32")), 2.5 * 1024 * 10);
}

TEST(Bytes, AreDecimalWithABAndBinaryWithout) {
  for (const auto& [text, bytes] : {std::pair<const char*, int64_t>{"8GB", 8'000'000'000},
                                    {"1.5 mb", 1'500'000},
                                    {"2GiB", int64_t{2} << 30},
                                    {"2G", int64_t{2} << 30},
                                    {"1e9", 1'000'000'000},
                                    {"100B", 100}}) {
    EXPECT_EQ(Must(ParseBytes(text, "limit")), bytes) << text;
  }
  for (const char* text : {"", "GB", "0", "-1GB", "nan", "inf", "1e30", "5iB", "8 GBs"})
    EXPECT_TRUE(IsRefused(ParseBytes(text, "limit").status(), "no amount of memory")) << text;
}

}  // namespace
}  // namespace fftprof
