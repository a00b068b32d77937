// Times candidates against one baseline, in turns.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "core/capture/capture.pb.h"
#include "profiler/worker/worker.pb.h"

namespace fftprof {

// The workers, and the clock that all times here are on.
struct Lab {
  // As BackendLink::Call, with the seconds that the worker may take.
  std::function<absl::StatusOr<pb::Reply>(pb::Backend, const pb::Request&, double)> call;
  std::function<double()> now_s;
  double plan_limit_s = 0;  // For each of FFTW's plans.
};

struct TimeSlot {
  double aim_s = 0;        // From then on, rounds are only taken to have the fewest that will do.
  double undecided_s = 0;  // In place of that, while the rounds leave a gain in doubt.
  double end_s = 0;        // The worker is killed then.
};

class Contest {
 public:
  Contest(const Lab& lab, pb::Variant baseline) : lab_(lab), baseline_(std::move(baseline)) {}

  // Sets the baseline up, and fixes FFTW's threads and effort at what it got, so that a candidate
  // differs from it in its changes alone.
  absl::Status Settle(double end_s);
  const pb::Variant& baseline() const { return baseline_; }

  // A few turns of the baseline, after that.
  absl::StatusOr<std::vector<double>> TimeAlone(double end_s);

  // Adds the footprints and bouts of the experiment's candidate, or why there are none. Fails only
  // when it is cancelled.
  absl::Status Run(TimeSlot time, pb::Experiment& experiment);

  // Frees the baseline's memory.
  void Release();

 private:
  enum Slot { kBaseline, kCandidate };

  absl::StatusOr<pb::Reply> Call(pb::Backend backend, const pb::Request& request, double end_s);
  absl::StatusOr<pb::Staged> Stage(Slot slot, const pb::Variant& variant, double plan_limit_s,
                                   double end_s);
  absl::Status StageBaseline(double end_s);
  void Empty(Slot slot, pb::Backend backend);
  absl::Status AddBout(TimeSlot time, pb::Experiment& experiment);
  absl::Status TakeRounds(TimeSlot time, pb::Backend rival, bool restore_input, pb::Bout& bout);

  const Lab& lab_;
  pb::Variant baseline_;
  std::optional<pb::Staged> staged_;  // The baseline, while its worker holds it.
  double baseline_turn_s_ = 0;
};

}  // namespace fftprof
