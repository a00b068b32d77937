#include "core/problem/problem_edits.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/status.h"
#include "core/problem/problem_spec.h"

namespace fftprof {
namespace {

int64_t ExtentOf(const Layout& layout) { return Pitches(layout)[0] * layout.embed[0]; }

// The layout of `old`, around the elements of `changed`.
absl::StatusOr<LayoutSpec> RefitLayout(const Problem& old, const Problem& changed, Side side) {
  if (IsPacked(old, side)) return LayoutSpec{};
  const Layout& layout = old.layout(side);
  const Shape old_packed = PackedEmbed(old, side);
  Shape embed = PackedEmbed(changed, side);
  for (size_t axis = 0; axis < embed.size(); ++axis)
    embed[axis] += std::max<int64_t>(0, layout.embed[axis] - old_packed[axis]);
  LayoutSpec spec{layout.stride, layout.dist, embed};
  if (const int64_t gap = layout.dist - ExtentOf(layout); gap >= 0) {
    embed.push_back(layout.stride);
    const std::optional<int64_t> extent = CheckedProduct(embed);
    if (!extent || *extent > int64_t{1} << 56) return BadInput("the layout is too large");
    spec.dist = *extent + gap;
  }
  return spec;
}

// `changed` still has the layouts of `old`.
absl::StatusOr<Problem> Refit(const Problem& old, const Problem& changed) {
  ProblemSpec spec{.type = changed.type,
                   .precision = changed.precision,
                   .shape = changed.shape,
                   .batch = changed.batch,
                   .inverse = changed.inverse && changed.type == TransformType::kC2C,
                   .in_place = changed.in_place,
                   .convolves = changed.convolves};
  ASSIGN_OR_RETURN(spec.input, RefitLayout(old, changed, Side::kInput));
  ASSIGN_OR_RETURN(spec.output, RefitLayout(old, changed, Side::kOutput));
  return MakeProblem(spec);
}

template <typename Value>
absl::StatusOr<Problem> RefitWith(const Problem& problem, Value Problem::*part,
                                  const Value& value) {
  Problem changed = problem;
  changed.*part = value;
  return Refit(problem, changed);
}

}  // namespace

bool Interleaves(const Problem& problem, Side side) {
  const Layout& layout = problem.layout(side);
  return problem.batch > 1 && layout.dist < Pitches(layout)[0];
}

bool AreApart(const Problem& problem) {
  Problem single = problem;
  single.batch = 1;
  return std::ranges::all_of(std::array{Side::kInput, Side::kOutput}, [&](Side side) {
    return SpanBytes(single, side) <= problem.layout(side).dist * ElementBytes(problem, side);
  });
}

absl::StatusOr<Problem> WithBatch(const Problem& problem, int64_t batch) {
  ProblemSpec spec = SpecOf(problem);
  spec.batch = batch;
  for (const Side side : {Side::kInput, Side::kOutput}) {
    const Layout& layout = problem.layout(side);
    if (Interleaves(problem, side) && layout.dist == 1 && layout.stride >= problem.batch) {
      LayoutSpec& changed = side == Side::kInput ? spec.input : spec.output;
      changed.stride = layout.stride - problem.batch + batch;
    }
  }
  return MakeProblem(spec);
}

absl::StatusOr<Problem> WithShape(const Problem& problem, const Shape& shape) {
  if (shape.size() != problem.shape.size()) return BadInput("the size has another rank");
  return RefitWith(problem, &Problem::shape, shape);
}

absl::StatusOr<Problem> WithType(const Problem& problem, TransformType type) {
  return RefitWith(problem, &Problem::type, type);
}

absl::StatusOr<Problem> WithPrecision(const Problem& problem, Precision precision) {
  return RefitWith(problem, &Problem::precision, precision);
}

absl::StatusOr<Problem> WithPlacement(const Problem& problem, bool in_place) {
  // MakeProblem would give a packed side the other side's layout.
  if (IsPacked(problem, Side::kInput) != IsPacked(problem, Side::kOutput))
    return BadInput("input and output have unlike layouts");
  return RefitWith(problem, &Problem::in_place, in_place);
}

absl::StatusOr<Problem> Packed(const Problem& problem) {
  ProblemSpec spec = SpecOf(problem);
  spec.input = spec.output = {};
  return MakeProblem(spec);
}

Problem ForwardOf(const Problem& convolution) {
  ProblemSpec spec = SpecOf(convolution);
  spec.convolves = false;
  return *MakeProblem(spec);
}

Problem InverseOf(const Problem& convolution) {
  ProblemSpec spec = SpecOf(ForwardOf(convolution));
  spec.inverse = true;
  spec.in_place = spec.type == TransformType::kC2C;
  if (!spec.in_place) spec.type = TransformType::kC2R;
  return *MakeProblem(spec);
}

absl::StatusOr<Problem> FirstOf(const Problem& problem, int64_t count) {
  ProblemSpec spec = SpecOf(problem);
  spec.batch = count;
  return MakeProblem(spec);
}

}  // namespace fftprof
