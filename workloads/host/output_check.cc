#include "workloads/host/output_check.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <absl/strings/str_format.h>

#include "core/base/status.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

constexpr int kBins = 8;

Axes ToAxes(Shape values, int64_t padding) {
  values.insert(values.begin(), kMaxRank - values.size(), padding);
  return {values[0], values[1], values[2]};
}

// Well above rounding, Bluestein's included. A wrong transform errs by about 1.
double Tolerance(Precision precision) {
  if (IsHalf(precision)) return precision == Precision::kF16 ? 0.03 : 0.2;
  return precision == Precision::kF32 ? 1e-4 : 1e-11;
}

double DecodeHalf(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  if (exponent == 0x1F) return NAN;
  const double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

template <typename T>
T Load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

double Decode(Precision precision, const std::byte* bytes) {
  if (precision == Precision::kF64) return Load<double>(bytes);
  if (precision == Precision::kF32) return Load<float>(bytes);
  const auto bits = Load<uint16_t>(bytes);
  return precision == Precision::kF16 ? DecodeHalf(bits)
                                      : std::bit_cast<float>(uint32_t{bits} << 16);
}

// Transforms are unnormalized and grow by sqrt(N). Starting at N^(-1/4) keeps both the input and
// the output within the range of f16.
double Amplitude(const Problem& problem) {
  return std::pow(static_cast<double>(Points(problem)), -0.25);
}

}  // namespace

StridedArray StridedArrayOf(const Problem& problem, Side side) {
  const Layout& layout = problem.layout(side);
  return {ToAxes(SideShape(problem, side), 1), ToAxes(Pitches(layout), 0), layout.dist,
          problem.batch, static_cast<int>(ElementBytes(problem, side))};
}

Signal MakeSignal(const Problem& problem) {
  const bool half_spectrum = problem.type == TransformType::kC2R;
  return {.logical = ToAxes(problem.shape, 1),
          .stored = ToAxes(SideShape(problem, Side::kInput), 1),
          .pitch = ToAxes(Pitches(problem.input), 0),
          .dist = problem.input.dist,
          .batch = problem.batch,
          .scalars = SpanBytes(problem, Side::kInput) / RealBytes(problem.precision),
          .amplitude = Amplitude(problem),
          .sign = problem.inverse || half_spectrum ? 1 : -1,
          .real = IsReal(problem, Side::kInput),
          .half_spectrum = half_spectrum,
          .convolves = problem.convolves};
}

std::vector<Bin> ChooseBins(const Problem& problem) {
  const Axes n = ToAxes(SideShape(problem, Side::kOutput), 1);
  std::vector<Bin> bins = {{0, {0, 0, 0}}, {problem.batch - 1, {n.x - 1, n.y - 1, n.z - 1}}};
  uint64_t draws = 0;
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(Scramble(draws++) % limit); };
  while (bins.size() < kBins) {
    bins.push_back({below(problem.batch), {below(n.x), below(n.y), below(n.z)}});
  }
  return bins;
}

absl::StatusOr<double> CheckOutput(const Problem& problem, const std::vector<Complex>& expected,
                                   OutputReader read) {
  const std::vector<Bin> bins = ChooseBins(problem);
  const Axes pitch = ToAxes(Pitches(problem.output), 0);
  const int64_t element_bytes = ElementBytes(problem, Side::kOutput);
  double squares = 0;
  for (size_t i = 0; i < bins.size(); ++i) {
    // A real element leaves the imaginary part zero.
    std::array<std::byte, 2 * sizeof(double)> element{};
    RETURN_IF_ERROR(read(OffsetOf(bins[i], pitch, problem.output.dist) * element_bytes,
                         element_bytes, element.data()));
    const double re = Decode(problem.precision, element.data());
    const double im = Decode(problem.precision, element.data() + RealBytes(problem.precision));
    squares += std::pow(re - expected[i].re, 2) + std::pow(im - expected[i].im, 2);
  }
  const double typical =
      Amplitude(problem) *
      std::sqrt((problem.convolves ? 1 : static_cast<double>(Points(problem))) / 2);
  const double error = std::sqrt(squares / kBins) / typical;
  if (error <= Tolerance(problem.precision)) return error;
  return Failed(absl::StrFormat(
      "the output is wrong, so no timing is reported: its relative error is %.2g, and %s allows %g",
      error, Spell(problem.precision), Tolerance(problem.precision)));
}

absl::StatusOr<double> CheckHostOutput(const Problem& problem, const std::vector<Complex>& expected,
                                       const std::byte* output) {
  return CheckOutput(problem, expected, [&](int64_t offset, size_t bytes, void* destination) {
    std::memcpy(destination, output + offset, bytes);
    return absl::OkStatus();
  });
}

}  // namespace fftprof
