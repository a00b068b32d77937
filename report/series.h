// Groups results into lines that can be read from small to large.
#pragma once

#include <string>
#include <vector>

#include "report/result.h"

namespace fftprof {

using Results = std::vector<const ProblemResult*>;

enum class Axis { kSize, kBatch };

// At least two results that differ along one axis, ascending.
struct Series {
  std::string label;  // `batch 64`, `16777216 points in all`, `size 1024`.
  Axis axis = Axis::kSize;
  Results points;

  // Where a result stands on the axis: `1024`, `512x512`, `batch 64`.
  std::string Position(const ProblemResult& result) const;
  double Coordinate(const ProblemResult& result) const;
};

// Problems of one type, precision, rank and arrangement, each once.
struct Family {
  std::string name;              // `c2c f32 1-D`.
  Results members;               // By size, then batch.
  std::vector<Series> by_size;   // Fixed batches ascending, then the constant total.
  std::vector<Series> by_batch;  // Sizes ascending.

  // The series along the axis on which the family varies more.
  const std::vector<Series>& main_series() const;
  // The first and the last of those, which show the family's two extremes.
  std::vector<const Series*> KeySeries() const;
};

// All that was measured on one kind of machine, without CPU baselines.
struct DeviceResults {
  std::string name;
  Results results;               // In the captures' order.
  std::vector<Family> families;  // Largest first.
};

std::vector<DeviceResults> GroupResults(const std::vector<ProblemResult>& results);

}  // namespace fftprof
