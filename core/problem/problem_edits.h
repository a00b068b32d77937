// A problem with one thing changed, and its layout kept in kind: padding stays padding, and
// interleaved transforms stay interleaved. Each fails where MakeProblem would.
#pragma once

#include <cstdint>

#include <absl/status/statusor.h>

#include "core/problem/problem.h"

namespace fftprof {

// Whether the batch is not the slowest axis of that side, as with channels last.
bool Interleaves(const Problem& problem, Side side);

// Whether each transform has a range of addresses to itself, on both sides.
bool AreApart(const Problem& problem);

absl::StatusOr<Problem> WithBatch(const Problem& problem, int64_t batch);
absl::StatusOr<Problem> WithShape(const Problem& problem, const Shape& shape);
absl::StatusOr<Problem> WithType(const Problem& problem, TransformType type);
absl::StatusOr<Problem> WithPrecision(const Problem& problem, Precision precision);
absl::StatusOr<Problem> WithPlacement(const Problem& problem, bool in_place);
absl::StatusOr<Problem> Packed(const Problem& problem);

// The two transforms of a convolution. The inverse of a complex one runs in place.
Problem ForwardOf(const Problem& convolution);
Problem InverseOf(const Problem& convolution);

// The first `count` transforms, where they lie in the whole batch.
absl::StatusOr<Problem> FirstOf(const Problem& problem, int64_t count);

}  // namespace fftprof
