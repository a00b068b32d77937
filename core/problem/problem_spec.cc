#include "core/problem/problem_spec.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/status.h"

namespace fftprof {
namespace {

// Leaves room to multiply by an element's size and to add buffers together.
constexpr int64_t kMaxElements = int64_t{1} << 56;
constexpr int64_t kMaxHalfElements = int64_t{1} << 32;

const char* SideName(Side side) { return side == Side::kInput ? "input" : "output"; }

absl::StatusOr<int64_t> CountElements(Shape factors, int64_t multiplier, absl::string_view what) {
  factors.push_back(multiplier);
  const std::optional<int64_t> product = CheckedProduct(factors);
  if (!product || *product > kMaxElements) {
    return BadInput(what, " is too large: it overflows the limit of 2^56 elements");
  }
  return *product;
}

// The first axis of an embedding matters only through the distance, and the distance only in a
// batch. Equal layouts must compare and print as equal.
void Canonicalize(const Shape& packed, int64_t batch, Layout& layout) {
  if (std::equal(packed.begin() + 1, packed.end(), layout.embed.begin() + 1)) {
    layout.embed = packed;
  } else if (batch > 1) {
    const int64_t slice = Pitches(layout)[0];
    const bool whole_slices = layout.dist % slice == 0 && layout.dist / slice >= packed[0];
    layout.embed[0] = whole_slices ? layout.dist / slice : packed[0];
  }
  if (batch == 1) layout.dist = layout.stride * *CheckedProduct(layout.embed);
}

absl::StatusOr<Layout> MakeLayout(const Problem& problem, Side side, const LayoutSpec& spec) {
  const Shape needed = SideShape(problem, side);
  const Shape packed = PackedEmbed(problem, side);
  Layout layout{spec.stride.value_or(1), 0, spec.embed.value_or(packed)};
  if (layout.embed.size() != needed.size() ||
      !std::equal(needed.begin(), needed.end(), layout.embed.begin(), std::less_equal<>())) {
    return BadInput("the ", SideName(side), " embedding ", SpellShape(layout.embed),
                    " cannot hold the ", SideName(side), "'s ", SpellShape(needed), " elements");
  }
  const std::string name = absl::StrCat("the ", SideName(side), " layout");
  ASSIGN_OR_RETURN(const int64_t extent, CountElements(layout.embed, layout.stride, name));
  layout.dist = spec.dist.value_or(extent);
  RETURN_IF_ERROR(CountElements({layout.dist}, problem.batch, name).status());
  Canonicalize(packed, problem.batch, layout);
  return layout;
}

// True when no two elements can share an address. Exact unless padded rows interleave.
bool IsDisjoint(const Problem& problem, Side side) {
  const Layout& layout = problem.layout(side);
  const Shape shape = SideShape(problem, side);
  const Shape pitches = Pitches(layout);
  std::vector<std::pair<int64_t, int64_t>> axes = {{layout.dist, problem.batch}};
  int64_t last = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    axes.emplace_back(pitches[axis], shape[axis]);
    last += (shape[axis] - 1) * pitches[axis];
  }
  // Two transforms meet only at a common multiple of the stride and the distance.
  const int64_t divisor = std::gcd(layout.stride, layout.dist);
  if (layout.stride / divisor >= problem.batch || layout.dist / divisor > last / layout.stride) {
    return true;
  }
  std::sort(axes.begin(), axes.end());
  int64_t reach = 0;
  for (const auto& [pitch, length] : axes) {
    if (length > 1 && pitch <= reach) return false;
    reach += (length - 1) * pitch;
  }
  return true;
}

absl::Status CheckOverlap(const Problem& problem) {
  for (const Side side : {Side::kOutput, Side::kInput}) {
    // Sliding windows over an input that is only read are a valid use.
    const bool written =
        side == Side::kOutput || problem.in_place || problem.type == TransformType::kC2R;
    if (written && !IsDisjoint(problem, side)) {
      const Layout& layout = problem.layout(side);
      return BadInput("transforms overlap in the ", SideName(side),
                      ", which is written to: stride ", layout.stride, " and distance ",
                      layout.dist, " cannot keep ", problem.batch, " transforms of ",
                      SpellShape(SideShape(problem, side)), " apart");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckInPlace(const Problem& problem) {
  if (problem.type == TransformType::kC2C) {
    if (problem.input == problem.output) return absl::OkStatus();
    return BadInput("an in-place c2c transform needs the same layout for input and output");
  }
  const bool forward = problem.type == TransformType::kR2C;
  const Layout& real = forward ? problem.input : problem.output;
  const Layout& complex = forward ? problem.output : problem.input;
  Shape expected = Pitches(complex);
  for (int64_t& pitch : expected) pitch *= 2;
  expected.back() = 1;
  if (complex.stride == 1 && Pitches(real) == expected &&
      (problem.batch == 1 || real.dist == 2 * complex.dist)) {
    return absl::OkStatus();
  }
  return BadInput(
      "an in-place real transform needs stride 1 on both sides, and a real distance and row "
      "length twice the complex ones");
}

absl::Status CheckHalf(const Problem& problem) {
  for (const int64_t length : problem.shape) {
    const auto bits = static_cast<uint64_t>(length);
    if (length < 2 || !std::has_single_bit(bits)) {
      return BadInput("cuFFT runs f16 and bf16 only when every axis is a power of two from 2 up, ",
                      "and ", length, " is not; use ", std::max<uint64_t>(2, std::bit_ceil(bits)),
                      " or --precision f32");
    }
  }
  for (const Side side : {Side::kInput, Side::kOutput}) {
    if (IsReal(problem, side) && problem.layout(side).stride != 1) {
      return BadInput("cuFFT allows no stride on the real side of an f16 or bf16 transform");
    }
  }
  if (Points(problem) * problem.batch > kMaxHalfElements) {
    return BadInput("cuFFT runs f16 and bf16 on at most 2^32 elements a call");
  }
  return absl::OkStatus();
}

absl::Status CheckConvolution(const Problem& problem) {
  if (IsBackward(problem))
    return BadInput("a convolution is named by its forward transform, which is c2c or r2c");
  if (IsHalf(problem.precision)) return BadInput("a convolution needs f32 or f64");
  if (problem.in_place && problem.type == TransformType::kR2C)
    return BadInput("a real convolution cannot run in place");
  return IsPacked(problem) ? absl::OkStatus() : BadInput("a convolution needs contiguous data");
}

bool IsDefault(const LayoutSpec& spec) { return !spec.stride && !spec.dist && !spec.embed; }

LayoutSpec LayoutSpecOf(const Problem& problem, Side side) {
  const Layout& layout = problem.layout(side);
  LayoutSpec spec;
  if (layout.stride != 1) spec.stride = layout.stride;
  if (layout.dist != layout.stride * *CheckedProduct(layout.embed)) spec.dist = layout.dist;
  if (layout.embed != PackedEmbed(problem, side)) spec.embed = layout.embed;
  return spec;
}

}  // namespace

absl::StatusOr<Problem> MakeProblem(const ProblemSpec& spec) {
  if (spec.shape.empty() || spec.shape.size() > kMaxRank) {
    return BadInput("a problem needs a size of 1 to ", kMaxRank, " dimensions");
  }
  if (spec.inverse && spec.type == TransformType::kR2C) {
    return BadInput("r2c is always forward; its inverse is --type c2r");
  }
  RETURN_IF_ERROR(
      CountElements(spec.shape, spec.batch,
                    absl::StrCat("size ", SpellShape(spec.shape), " times batch ", spec.batch))
          .status());
  Problem problem{.type = spec.type,
                  .precision = spec.precision,
                  .shape = spec.shape,
                  .batch = spec.batch,
                  .inverse = spec.inverse && spec.type == TransformType::kC2C,
                  .in_place = spec.in_place,
                  .convolves = spec.convolves};
  // In place, a c2c layout given for one side describes both.
  const bool shared = spec.in_place && spec.type == TransformType::kC2C;
  const LayoutSpec& input = shared && IsDefault(spec.input) ? spec.output : spec.input;
  const LayoutSpec& output = shared && IsDefault(spec.output) ? spec.input : spec.output;
  ASSIGN_OR_RETURN(problem.input, MakeLayout(problem, Side::kInput, input));
  ASSIGN_OR_RETURN(problem.output, MakeLayout(problem, Side::kOutput, output));

  if (problem.convolves) RETURN_IF_ERROR(CheckConvolution(problem));
  RETURN_IF_ERROR(CheckOverlap(problem));
  if (problem.in_place) RETURN_IF_ERROR(CheckInPlace(problem));
  if (IsHalf(problem.precision)) RETURN_IF_ERROR(CheckHalf(problem));
  return problem;
}

ProblemSpec SpecOf(const Problem& problem) {
  return {.type = problem.type,
          .precision = problem.precision,
          .shape = problem.shape,
          .batch = problem.batch,
          .inverse = problem.inverse,
          .in_place = problem.in_place,
          .input = LayoutSpecOf(problem, Side::kInput),
          .output = LayoutSpecOf(problem, Side::kOutput),
          .convolves = problem.convolves};
}

}  // namespace fftprof
