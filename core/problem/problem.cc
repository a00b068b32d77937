#include "core/problem/problem.h"

#include <algorithm>
#include <cmath>

namespace fftprof {

bool IsHalf(Precision precision) {
  return precision == Precision::kF16 || precision == Precision::kBF16;
}

int64_t RealBytes(Precision precision) {
  if (IsHalf(precision)) return 2;
  return precision == Precision::kF32 ? 4 : 8;
}

bool IsReal(const Problem& problem, Side side) {
  return problem.type ==
         (side == Side::kInput || problem.convolves ? TransformType::kR2C : TransformType::kC2R);
}

int64_t ElementBytes(const Problem& problem, Side side) {
  return RealBytes(problem.precision) * (IsReal(problem, side) ? 1 : 2);
}

Shape SideShape(const Problem& problem, Side side) {
  Shape shape = problem.shape;
  if (problem.type != TransformType::kC2C && !IsReal(problem, side)) {
    shape.back() = shape.back() / 2 + 1;
  }
  return shape;
}

Shape PackedEmbed(const Problem& problem, Side side) {
  Shape embed = SideShape(problem, side);
  if (problem.in_place && IsReal(problem, side)) embed.back() = 2 * (embed.back() / 2 + 1);
  return embed;
}

bool IsPacked(const Problem& problem, Side side) {
  const Shape embed = PackedEmbed(problem, side);
  return problem.layout(side) == Layout{1, *CheckedProduct(embed), embed};
}

bool IsPacked(const Problem& problem) {
  return IsPacked(problem, Side::kInput) && IsPacked(problem, Side::kOutput);
}

bool IsBackward(const Problem& problem) {
  return problem.inverse || problem.type == TransformType::kC2R;
}

bool DestroysInput(const Problem& problem) {
  return problem.in_place || problem.type == TransformType::kC2R ||
         (problem.type == TransformType::kR2C && !IsPacked(problem));
}

Shape Pitches(const Layout& layout) {
  Shape pitches(layout.embed.size(), layout.stride);
  for (size_t axis = pitches.size() - 1; axis > 0; --axis) {
    pitches[axis - 1] = pitches[axis] * layout.embed[axis];
  }
  return pitches;
}

int64_t Points(const Problem& problem) { return *CheckedProduct(problem.shape); }

int64_t SpanBytes(const Problem& problem, Side side) {
  const Layout& layout = problem.layout(side);
  const Shape shape = SideShape(problem, side);
  const Shape pitches = Pitches(layout);
  int64_t last = (problem.batch - 1) * layout.dist;
  for (size_t axis = 0; axis < shape.size(); ++axis) last += (shape[axis] - 1) * pitches[axis];
  return (last + 1) * ElementBytes(problem, side);
}

int64_t BufferBytes(const Problem& problem, Side side) {
  if (!problem.in_place) return SpanBytes(problem, side);
  return std::max(SpanBytes(problem, Side::kInput), SpanBytes(problem, Side::kOutput));
}

int64_t DataBytes(const Problem& problem) {
  return BufferBytes(problem, Side::kInput) +
         (problem.in_place ? 0 : BufferBytes(problem, Side::kOutput));
}

int64_t UsedBytes(const Problem& problem, Side side) {
  const int64_t elements = *CheckedProduct(SideShape(problem, side)) * problem.batch;
  // Overlapping input windows share elements.
  return std::min(elements * ElementBytes(problem, side), SpanBytes(problem, side));
}

int64_t FilterBytes(const Problem& problem) {
  if (!problem.convolves) return 0;
  Shape bins = problem.shape;
  if (problem.type == TransformType::kR2C) bins.back() = bins.back() / 2 + 1;
  return *CheckedProduct(bins) * 2 * RealBytes(problem.precision);
}

int64_t MinimumBytes(const Problem& problem) {
  return UsedBytes(problem, Side::kInput) + UsedBytes(problem, Side::kOutput) +
         FilterBytes(problem);
}

double NominalFlops(const Problem& problem) {
  const auto points = static_cast<double>(Points(problem));
  const double per_point = problem.type == TransformType::kC2C ? 5 : 2.5;
  // A complex product has 6 FLOPs, where each level of a transform has 5.
  const double levels = problem.convolves ? 2 * std::log2(points) + 1.2 : std::log2(points);
  return per_point * points * levels * static_cast<double>(problem.batch);
}

int64_t LargestBatch(const Problem& problem, const std::function<bool(const Problem&)>& fits) {
  Problem trial = problem;
  int64_t fitting = 0;
  int64_t failing = problem.batch + 1;
  while (failing - fitting > 1) {
    trial.batch = fitting + (failing - fitting) / 2;
    (fits(trial) ? fitting : failing) = trial.batch;
  }
  return fitting;
}

}  // namespace fftprof
