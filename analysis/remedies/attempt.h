#pragma once

#include <algorithm>

#include "analysis/model/observation.h"

namespace fftprof {

// An experiment as its remedies see it. Pointers lead into the capture and its analysis.
struct Attempt {
  const pb::Experiment* record = nullptr;
  Problem problem;  // The candidate's.
  const pb::Variant* baseline = nullptr;
  const Observation* measured = nullptr;  // Of the baseline's problem.
  int64_t asked_batch = 1;                // The baseline's may be smaller.
  double candidate_us = 0;                // Needs a bout.
  double baseline_us = 0;                 // In the same rounds.
  Problem original = measured == nullptr ? problem : measured->problem;  // Before the changes.

  bool is_of_step() const { return baseline->has_replica(); }

  // Of a change to f16: the largest constant or tone whose spectrum stays finite.
  std::optional<double> largest_amplitude;
  // Whether f16 cannot hold the spectrum of data that reaches 1.
  bool overflows() const { return largest_amplitude && *largest_amplitude < 1; }
  // Whether its gain is only the most that the changes can give.
  bool is_ceiling() const { return std::ranges::any_of(record->changes(), &pb::Change::at_most); }
  bool truncates() const { return Points(problem) < Points(original); }
  // Whether it gives up data, or precision that the data may really have.
  bool is_lossy() const {
    return truncates() || std::ranges::any_of(record->changes(), [](const pb::Change& it) {
             return it.kind() == pb::Change::KIND_PRECISION && !it.has_grounds();
           });
  }
};

}  // namespace fftprof
