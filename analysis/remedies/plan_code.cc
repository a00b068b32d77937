#include "analysis/remedies/plan_code.h"

#include <algorithm>
#include <array>
#include <limits>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "core/base/text.h"
#include "core/problem/problem_edits.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

std::string Declarations(const Problem& problem, const char* type) {
  const auto array = [](const char* name, const Shape& values) {
    return absl::StrCat(name, "[] = {", absl::StrJoin(values, ", "), "}");
  };
  std::string line = absl::StrCat(type, " ", array("n", problem.shape));
  if (!IsPacked(problem)) {
    absl::StrAppend(&line, ", ", array("inembed", problem.input.embed), ", ",
                    array("onembed", problem.output.embed));
  }
  return line + ";";
}

// Embedding, stride and distance, as both libraries take them.
std::string LayoutArguments(const Problem& problem, Side side) {
  const Layout& layout = problem.layout(side);
  const char* embed = side == Side::kInput ? "inembed" : "onembed";
  return absl::StrCat(IsPacked(problem) ? "NULL" : embed, ", ", layout.stride, ", ", layout.dist);
}

std::string CudaTypeName(Precision precision, bool real) {
  const std::string bits = precision == Precision::kBF16 ? "16B" : Spell(precision) + 1;
  return absl::StrCat(real ? "CUDA_R_" : "CUDA_C_", bits, "F");
}

// `R2C`, or `D2Z` in double precision.
std::string CufftKind(const Problem& problem) {
  const auto letter = [&](Side side) {
    const char* letters = problem.precision == Precision::kF64 ? "DZ" : "RC";
    return std::string(1, letters[IsReal(problem, side) ? 0 : 1]);
  };
  return letter(Side::kInput) + "2" + letter(Side::kOutput);
}

bool FitsInt(const Problem& problem) {
  return std::ranges::all_of(std::array{Side::kInput, Side::kOutput}, [&](Side side) {
    return std::max({SpanBytes(problem, side) / ElementBytes(problem, side),
                     problem.layout(side).dist, problem.batch}) < std::numeric_limits<int>::max();
  });
}

// The dimensions of FFTW's 64-bit interface.
std::string GuruDeclarations(const Problem& problem) {
  const Shape input = Pitches(problem.input);
  const Shape output = Pitches(problem.output);
  std::vector<std::string> axes;
  for (size_t i = 0; i < problem.shape.size(); ++i)
    axes.push_back(absl::StrCat("{", problem.shape[i], ", ", input[i], ", ", output[i], "}"));
  return absl::StrCat(FftwPrefix(problem), "iodim64 n[] = {", absl::StrJoin(axes, ", "),
                      "}, batch = {", problem.batch, ", ", problem.input.dist, ", ",
                      problem.output.dist, "};");
}

// The lines for both plans of a convolution.
CodeLines BothPlans(CodeLines forward, const CodeLines& inverse) {
  forward.emplace_back("{");
  for (const std::string& line : inverse)
    forward.push_back("  " + absl::StrReplaceAll(line, {{"&plan", "&inverse"},
                                                        {"plan = ", "inverse = "},
                                                        {"(plan", "(inverse"}}));
  forward.emplace_back("}");
  return forward;
}

constexpr char kProduct[] = " multiply(spectrum, h); ";

// So that a convolution ends in its output.
Problem LastOf(const Problem& convolution) { return *WithPlacement(InverseOf(convolution), false); }

CodeLines VkfftLines(const Problem& problem, const char* input, const char* output) {
  const bool is_real = problem.type != TransformType::kC2C;
  const bool returns_to_real = problem.type == TransformType::kC2R;
  const Side main_side = IsReal(problem, Side::kOutput) ? Side::kInput : Side::kOutput;
  std::string sizes;
  std::string strides;
  int64_t stride = 1;
  for (size_t i = 0; i < kMaxRank; ++i) {
    const int64_t length =
        i < problem.shape.size() ? problem.shape[problem.shape.size() - 1 - i] : 1;
    if (i < problem.shape.size()) absl::StrAppend(&sizes, " c.size[", i, "] = ", length, ";");
    absl::StrAppend(&strides, i == 0 ? "" : ", ", stride *= length);
  }
  CodeLines lines = {
      absl::StrCat("VkFFTConfiguration c = {}; c.FFTdim = ", problem.shape.size(), ";", sizes),
      absl::StrCat("c.numberBatches = ", problem.batch, ";", When(is_real, " c.performR2C = 1;"),
                   When(problem.precision == Precision::kF64, " c.doublePrecision = 1;"),
                   " c.device = &device;"),
      absl::StrCat("static uint64_t bytes = ", BufferBytes(problem, main_side),
                   "; c.bufferSize = &bytes;"),
      absl::StrCat("c.buffer = (void**)&", returns_to_real || problem.in_place ? input : output,
                   ";")};
  if (!problem.in_place) {
    lines.back() += absl::StrCat(" c.inputBuffer = (void**)&", returns_to_real ? output : input,
                                 "; c.isInputFormatted = 1;");
    lines.push_back(
        absl::StrCat("static uint64_t others = ",
                     BufferBytes(problem, main_side == Side::kInput ? Side::kOutput : Side::kInput),
                     "; c.inputBufferSize = &others;"));
    lines.push_back(absl::StrCat("uint64_t strides[] = {", strides, "};",
                                 When(is_real, " c.inverseReturnToInputBuffer = 1;")));
    lines.emplace_back("memcpy(c.inputBufferStride, strides, sizeof strides);");
  }
  lines.emplace_back("initializeVkFFT(&plan, c);  // plan is a zeroed VkFFTApplication.");
  return lines;
}

}  // namespace

CodeLines VkfftPlanCode(const Problem& problem) {
  if (!problem.convolves) return VkfftLines(problem, "x", "y");
  return BothPlans(VkfftLines(*WithPlacement(ForwardOf(problem), false), "x", "spectrum"),
                   VkfftLines(LastOf(problem), "spectrum", problem.in_place ? "x" : "y"));
}

std::string VkfftExecCode(const Problem& problem) {
  return absl::StrCat(
      "VkFFTLaunchParams launch = {}; VkFFTAppend(&plan, ", IsBackward(problem) ? 1 : -1,
      ", &launch);",
      When(problem.convolves, absl::StrCat(kProduct, "VkFFTAppend(&inverse, 1, &launch);")));
}

std::string FftwExecCode(const Problem& problem) {
  return absl::StrCat(
      FftwPrefix(problem), "execute(plan);",
      When(problem.convolves, absl::StrCat(kProduct, FftwPrefix(problem), "execute(inverse);")));
}

CodeLines CufftPlanCode(const Problem& problem) {
  if (problem.convolves)
    return BothPlans(CufftPlanCode(ForwardOf(problem)), CufftPlanCode(LastOf(problem)));
  const std::string input = LayoutArguments(problem, Side::kInput);
  const std::string output = LayoutArguments(problem, Side::kOutput);
  const size_t rank = problem.shape.size();
  if (FitsInt(problem) && !IsHalf(problem.precision)) {
    return {Declarations(problem, "int"),
            absl::StrCat("cufftPlanMany(&plan, ", rank, ", n, ", input, ", ", output, ", CUFFT_",
                         CufftKind(problem), ", ", problem.batch, ");")};
  }
  const auto type = [&](bool real) { return CudaTypeName(problem.precision, real); };
  return {Declarations(problem, "long long"), "size_t work; cufftCreate(&plan);",
          absl::StrCat("cufftXtMakePlanMany(plan, ", rank, ", n, ", input, ", ",
                       type(IsReal(problem, Side::kInput)), ","),
          absl::StrCat("    ", output, ", ", type(IsReal(problem, Side::kOutput)), ", ",
                       problem.batch, ", &work, ", type(false), ");")};
}

std::string CufftExecCode(const Problem& problem, const std::string& input,
                          const std::string& output) {
  if (problem.convolves) {
    return CufftExecCode(ForwardOf(problem), input, "spectrum") + kProduct +
           absl::StrReplaceAll(CufftExecCode(LastOf(problem), "spectrum", output),
                               {{"(plan", "(inverse"}});
  }
  const bool inverse = IsBackward(problem);
  const char* direction = inverse ? ", CUFFT_INVERSE" : ", CUFFT_FORWARD";
  // cufftXtExec takes pointers of any type.
  const bool untyped =
      IsHalf(problem.precision) || (problem.in_place && problem.type != TransformType::kC2C);
  return absl::StrCat(untyped ? "cufftXtExec" : "cufftExec" + CufftKind(problem), "(plan, ", input,
                      ", ", output, untyped || problem.type == TransformType::kC2C ? direction : "",
                      ");");
}

const char* FftwPrefix(const Problem& problem) {
  return problem.precision == Precision::kF64 ? "fftw_" : "fftwf_";
}

CodeLines FftwPlanCode(const Problem& problem, const pb::FftwPlan& plan, const char* input,
                       const char* output) {
  if (problem.convolves)
    return BothPlans(FftwPlanCode(ForwardOf(problem), plan, input, "spectrum"),
                     FftwPlanCode(LastOf(problem), plan, "spectrum", output));
  std::string kind = absl::StrCat("_", Spell(problem.type));
  std::string sign;
  if (problem.type == TransformType::kC2C) {
    kind.clear();
    sign = problem.inverse ? "FFTW_BACKWARD, " : "FFTW_FORWARD, ";
  }
  const bool measured = plan.effort() == pb::FftwPlan::EFFORT_MEASURE;
  const std::string ending = sign + (measured ? "FFTW_MEASURE);" : "FFTW_ESTIMATE);");
  const std::string call =
      absl::StrCat("plan = ", FftwPrefix(problem), FitsInt(problem) ? "plan_many" : "plan_guru64",
                   "_dft", kind, "(", problem.shape.size(), ", n, ");
  CodeLines lines = {GuruDeclarations(problem),
                     absl::StrCat(call, "1, &batch, ", input, ", ", output, ", ", ending)};
  if (FitsInt(problem)) {
    lines = {
        Declarations(problem, "int"),
        absl::StrCat(call, problem.batch, ", ", input, ", ", LayoutArguments(problem, Side::kInput),
                     ","),
        absl::StrCat("    ", output, ", ", LayoutArguments(problem, Side::kOutput), ", ", ending)};
  }
  if (measured)
    lines.insert(lines.begin() + 1, "// Planning overwrites the buffers, so fill them afterwards.");
  return lines;
}

std::string FftwThreadsCode(const Problem& problem, int threads) {
  const char* prefix = FftwPrefix(problem);
  return absl::StrCat(prefix, "init_threads(); ", prefix, "plan_with_nthreads(", threads, ");");
}

}  // namespace fftprof
