// A problem: one batched transform with its data layout, and the arithmetic that follows from it.
#pragma once

#include <cstdint>
#include <functional>

#include "core/problem/number.h"

namespace fftprof {

enum class TransformType { kC2C, kR2C, kC2R };

// The precision of one real number.
enum class Precision { kF32, kF64, kF16, kBF16 };

enum class Side { kInput, kOutput };

// Element (x, y, z) of transform b lies at b*dist + ((x*embed[1] + y)*embed[2] + z)*stride,
// counted in that side's elements.
struct Layout {
  int64_t stride = 1;
  int64_t dist = 0;
  Shape embed;

  bool operator==(const Layout&) const = default;
};

// Made by MakeProblem or ParseProblem (core/problem/problem_spec.h), which rule out overflow in
// every function below.
struct Problem {
  TransformType type = TransformType::kC2C;
  Precision precision = Precision::kF32;
  Shape shape;  // Logical: for real transforms, that of the real side.
  int64_t batch = 1;
  bool inverse = false;  // c2c only.
  bool in_place = false;
  Layout input;
  Layout output;
  // The forward transform of that type, a product with one filter, and the inverse. The output is
  // then like the input.
  bool convolves = false;

  bool operator==(const Problem&) const = default;
  const Layout& layout(Side side) const { return side == Side::kInput ? input : output; }
};

bool IsHalf(Precision precision);
int64_t RealBytes(Precision precision);
bool IsReal(const Problem& problem, Side side);
int64_t ElementBytes(const Problem& problem, Side side);

// The elements that a side holds: the last axis of a half spectrum has n/2 + 1.
Shape SideShape(const Problem& problem, Side side);

// The default embedding: SideShape, with rows padded on the real side of an in-place transform.
Shape PackedEmbed(const Problem& problem, Side side);
bool IsPacked(const Problem& problem, Side side);
bool IsPacked(const Problem& problem);

// An inverse c2c transform, or c2r.
bool IsBackward(const Problem& problem);

// Whether a call may overwrite its input. c2r does so out of place too, and cuFFT reserves the
// right for real transforms with a custom layout.
bool DestroysInput(const Problem& problem);

// Elements from one index of each axis to the next.
Shape Pitches(const Layout& layout);

// Logical points of one transform.
int64_t Points(const Problem& problem);

// Bytes from a side's first element to the end of its last.
int64_t SpanBytes(const Problem& problem, Side side);

// Bytes of a side's buffer: its span, or when in place the larger of the two spans.
int64_t BufferBytes(const Problem& problem, Side side);

// Bytes of all buffers.
int64_t DataBytes(const Problem& problem);

// Bytes of the distinct elements of a side.
int64_t UsedBytes(const Problem& problem, Side side);

// Of the spectrum of a convolution's filter, and otherwise 0.
int64_t FilterBytes(const Problem& problem);

// One read of the input and of any filter, and one write of the output: one pass.
int64_t MinimumBytes(const Problem& problem);

// 5 N log2 N a transform, or half of that for real data. A convolution has two, and a product.
double NominalFlops(const Problem& problem);

// The largest batch up to the problem's own for which `fits` holds, or 0. `fits` must hold for
// every batch below one for which it holds.
int64_t LargestBatch(const Problem& problem, const std::function<bool(const Problem&)>& fits);

}  // namespace fftprof
