// The code of advice must compile, and combine. The runners in benchmarks/ run it on a GPU.
#include "report/subjects/advice/recipes.h"

#include <map>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "advisor/subjects.h"
#include "analysis/remedies/plan_code.h"
#include "analysis/remedies/remedies.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"
#include "tests/support/checks.h"
#include "tests/support/fixtures.h"
#include "tests/support/shell.h"

namespace fftprof {
namespace {

// What the code takes as given.
std::string Parameters(const Problem& problem, const std::string& library) {
  const bool cufft = library != "FFTW";
  const bool f64 = problem.precision == Precision::kF64;
  const std::string complex = cufft ? (f64 ? "cufftDoubleComplex" : "cufftComplex")
                                    : absl::StrCat(FftwPrefix(problem), "complex");
  std::string plan = cufft ? "cufftHandle" : absl::StrCat(FftwPrefix(problem), "plan");
  if (library == "VkFFT") plan = "VkFFTApplication";
  const auto type = [&](Side side) -> std::string {
    return IsReal(problem, side) ? (f64 ? "double" : "float") : complex;
  };
  const std::string in = type(Side::kInput);
  const std::string out = type(Side::kOutput);
  return absl::StrCat(in, " *x, ", in, " *dx, ", in, " *packed_x, ", out, " *y, ", out, " *dy, ",
                      out, " *packed_y, ", in, " *h, ", complex, " *spectrum, ", plan, " plan, ",
                      plan, " inverse");
}

// A function for each kind of change that applies to each of some problems.
std::string AllRecipes(const std::string& fixture, const std::string& library) {
  const auto analysis = Analyze(Fixture(fixture));
  const ProblemResult& measured = analysis->results()[0];
  std::string source;
  for (const char* spelling : {"c2c-f32-64-b9-inverse", "c2c-f64-8x8x8-b4-inplace",
                               "r2c-f32-16x32-b4", "c2r-f64-64-b4-is4-id1", "c2r-f32-64-b8-inplace",
                               "r2c-f32-2^32-b4", "r2c-f32-16x32-b4-conv", "c2c-f64-64-b4-conv"}) {
    Study study{SubjectOf(P(spelling), pb::SCENARIO_ROUND_TRIP)};
    study.subject.mutable_baseline()->set_backend(measured.measurement->backend());
    if (!measured.on_gpu()) study.subject.mutable_baseline()->clear_source();
    if (!measured.on_gpu()) study.subject.mutable_baseline()->clear_destination();
    const Advice advice{&study, &measured, P(spelling), P(spelling)};
    for (int kind = pb::Change::Kind_MIN; kind <= pb::Change::Kind_MAX; ++kind) {
      pb::Experiment record;
      pb::Change& change = *record.add_changes() = ChangeOf(static_cast<pb::Change::Kind>(kind), 2);
      change.mutable_shape()->Add(advice.problem.shape.begin(), advice.problem.shape.end());
      change.set_precision(measured.on_gpu() ? "bf16" : "f32");
      *record.mutable_candidate() = Apply({change}, advice.baseline()).value_or(advice.baseline());
      const std::set for_cpu = {pb::Change::KIND_THREADS, pb::Change::KIND_MEASURE_PLAN};
      const std::set for_gpu = {pb::Change::KIND_GRAPH, pb::Change::KIND_PINNED,
                                pb::Change::KIND_OVERLAP, pb::Change::KIND_STAY_ON_CPU};
      if (RemedyOf(change.kind()).write == nullptr ||
          (measured.on_gpu() ? for_cpu : for_gpu).contains(change.kind()) ||
          (!measured.on_gpu() && kind >= pb::Change::KIND_VKFFT))
        continue;
      const Trial trial{{&record, ProblemOf(record.candidate()), &advice.baseline(), &measured}};
      const Listing::Code code = CodeOf(trial).at(0);
      if (code.library != library) continue;
      absl::StrAppend(&source, "void f", source.size(), "(", Parameters(trial.problem, library),
                      ") {\n", absl::StrJoin(code.lines, "\n"), "\n}\n");
    }
  }
  EXPECT_GT(source.size(), 2000);
  return "void multiply(void*, void*);\n" + source;
}

void ExpectToCompile(const std::string& source, const std::string& flags) {
  const Scratch scratch;
  scratch.Write("recipes.cc", source);
  const Outcome compiled = Shell(
      scratch, absl::StrCat(ShellWord(FFTPROF_COMPILER), " -fsyntax-only ", flags, " recipes.cc"));
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

TEST(Recipes, ThoseForFftwCompile) {
  ExpectToCompile("#include <fftw3.h>\n" + AllRecipes("cpu", "FFTW"), FFTPROF_RECIPE_FLAGS);
}

TEST(Recipes, SayWhatFftwOverwritesAndLoadTheWisdomThatTheySave) {
  EXPECT_THAT(AllRecipes("cpu", "FFTW"), testing::HasSubstr("import_wisdom_from_filename"));
  pb::FftwPlan plan;
  plan.set_effort(pb::FftwPlan::EFFORT_MEASURE);
  EXPECT_THAT(FftwPlanCode(P("c2c-f32-64"), plan, "x", "y"),
              testing::Contains(testing::HasSubstr("overwrites the buffers")));
}

TEST(Recipes, ThoseForCufftCompile) {
  if (!FFTPROF_HAVE_CUDA) GTEST_SKIP() << "needs a CUDA toolkit";
  ExpectToCompile(
      "#include <cuda_runtime.h>\n#include <cufftXt.h>\n"
      "cudaStream_t up, run, down; cudaEvent_t done; cudaGraph_t graph; cudaGraphExec_t replay;\n"
      "size_t step, chunks, x_bytes, y_bytes;\n" +
          AllRecipes("h100-large", "cuFFT"),
      FFTPROF_RECIPE_FLAGS);
}

TEST(Recipes, ThoseForVkfftCompile) {
  if (!FFTPROF_HAVE_VKFFT) GTEST_SKIP() << "needs VkFFT and a CUDA toolkit";
  ExpectToCompile(
      "#define VKFFT_BACKEND 1\n#include <cufft.h>\n#include <vkFFT.h>\nCUdevice device;\n" +
          AllRecipes("h100-large", "VkFFT"),
      FFTPROF_RECIPE_FLAGS);
}

// The code in each library for two changes to a round trip.
std::map<std::string, std::string> CodeOfBoth(const std::string& spelling, pb::Change::Kind first,
                                              pb::Change::Kind second) {
  const auto analysis = Analyze(Fixture("h100-large"));
  ProblemResult measured = analysis->results()[0];
  measured.problem = P(spelling);
  pb::Variant baseline = SubjectOf(P(spelling), pb::SCENARIO_ROUND_TRIP).baseline();
  baseline.set_backend(pb::BACKEND_CUFFT);
  pb::Experiment record;
  for (const pb::Change::Kind kind : {first, second}) *record.add_changes() = ChangeOf(kind);
  *record.mutable_candidate() = Must(Apply(SortedChanges(record), baseline));
  std::map<std::string, std::string> texts;
  for (const Listing::Code& code :
       CodeOf(Trial{{&record, ProblemOf(record.candidate()), &baseline, &measured}}))
    texts[code.library] = absl::StrJoin(code.lines, "\n");
  return texts;
}

TEST(Recipes, AKeptSpectrumSharesTheOneCallOfTheStep) {
  const std::string code =
      CodeOfBoth("c2c-f32-64-b9", pb::Change::KIND_KEEP_SPECTRUM, pb::Change::KIND_REAL)["CuPy"];
  EXPECT_THAT(code, testing::EndsWith("In each step:\ny = cupy.fft.rfft(x) * kept"));
  EXPECT_THAT(
      CodeOfBoth("c2c-f32-127-b9", pb::Change::KIND_KEEP_SPECTRUM, pb::Change::KIND_VKFFT)["VkFFT"],
      testing::Not(testing::HasSubstr("cufftExec")));
}

TEST(Recipes, OneChangeNeverOverwritesTheCallOfAnother) {
  auto code = CodeOfBoth("c2c-f32-64-b8-is8-id1-os8-od1", pb::Change::KIND_TRANSPOSE,
                         pb::Change::KIND_PINNED);
  EXPECT_THAT(code["CuPy"], testing::AllOf(testing::HasSubstr("moveaxis"),
                                           testing::HasSubstr("fft(dx, axis=0).get(out=y)")));
  EXPECT_THAT(code["cuFFT"], testing::AllOf(testing::HasSubstr("Transpose x"),
                                            testing::HasSubstr("cudaHostRegister")));
}

}  // namespace
}  // namespace fftprof
