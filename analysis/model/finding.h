#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/capture/capture.pb.h"

namespace fftprof {

struct Finding {
  std::string code;
  std::string evidence;
  std::string remedy;
  std::optional<double> time_us;  // At stake in each call, or `once`.
  std::optional<double> bytes;
  bool once = false;
  bool modelled = false;
  std::vector<pb::Scenario> scenarios;  // Those that it bears on.
  std::optional<std::string> try_problem;
  // What `advise` tries on a step for it, and how sure it is that this keeps the result.
  std::optional<pb::Change::Kind> change;
  std::optional<pb::Change::Grounds> grounds;
};

}  // namespace fftprof
