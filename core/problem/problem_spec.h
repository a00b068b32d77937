// From what a user asked for to a valid problem in its one canonical form.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/status/statusor.h>

#include "core/problem/problem.h"

namespace fftprof {

// What is absent takes its default: stride 1, the packed embedding, and a distance of the
// stride times the embedding.
struct LayoutSpec {
  std::optional<int64_t> stride;
  std::optional<int64_t> dist;
  std::optional<Shape> embed;
};

struct ProblemSpec {
  TransformType type = TransformType::kC2C;
  Precision precision = Precision::kF32;
  Shape shape;
  int64_t batch = 1;
  bool inverse = false;
  bool in_place = false;
  LayoutSpec input;
  LayoutSpec output;
  bool convolves = false;
};

// Fills in defaults and refuses what no backend could run: overflow, overlapping output,
// layouts that cannot share a buffer in place, and half-precision sizes that cuFFT rejects.
absl::StatusOr<Problem> MakeProblem(const ProblemSpec& spec);

// The shortest spec that makes `problem`.
ProblemSpec SpecOf(const Problem& problem);

}  // namespace fftprof
