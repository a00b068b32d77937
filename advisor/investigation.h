// All experiments on one subject, within its share of the budget.
#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "advisor/contest.h"
#include "advisor/step.h"
#include "analysis/advice/advice.h"
#include "analysis/measured/result.h"
#include "core/capture/capture.pb.h"

namespace fftprof {

struct Notebook {
  std::function<absl::Status(pb::Record)> append;
  std::function<void(const std::string& step)> on_step;
};

// Appends the subject, an experiment for each change that was considered, and the memory limit.
// `measured` is of the baseline's problem. An experiment that fails is recorded, and is no error.
// A subject with a replica needs the step that it was made from.
absl::Status Investigate(pb::Subject subject, const ProblemResult& measured, const Lab& lab,
                         double end_s, const Notebook& notebook, const std::vector<Advice>& earlier,
                         const TracedStep* step = nullptr);

}  // namespace fftprof
