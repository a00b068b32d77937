// A change that `advise` can try. Each is defined in a file of this folder, and has a row in
// FFTPROF_REMEDIES and a value of pb::Change::Kind.
#pragma once

#include "analysis/measured/result.h"
#include "analysis/remedies/recipe.h"

namespace fftprof {

// From the mildest.
enum class Effect {
  kSame,         // Up to rounding.
  kConditional,  // The same values, but the rest of the program has to go along.
  kDiffers,
};

// `same`, `conditional` or `differs`.
const char* Name(Effect effect);

// Changes to one aspect are alternatives; those to different ones can be combined, in this order.
enum class Aspect {
  kPlan,
  kBuffers,
  kSpectrum,
  kAxes,
  kLayout,
  kSize,
  kType,
  kPrecision,
  kPlacement,
  kNeighbours,
  kFusion,
  kLibrary,
  kCalls,
  kCopies,
  kWaits,
  kThreads,
  kEffort
};

struct Idea {
  pb::Change change;
  std::string pointless;  // Why the bound rules it out, if it does.
};

// The experiments that suit a baseline and what bounds it, while the remedies offer them.
struct Shortlist {
  const pb::Variant& baseline;
  const ProblemResult& measured;  // Of the baseline's problem.
  const Problem& problem = measured.problem;
  const pb::Settings& settings = measured.capture->run.settings();
  std::string kernels_pointless;  // Why faster kernels cannot help, if they cannot.
  bool fixed_cost_matters = false;

  std::vector<Idea> ideas;
  // Where fixed cost matters: a batch that is surely large enough to hide it.
  std::optional<int64_t> ample_batch;
  std::vector<pb::Change> if_time_is_left;

  bool CanRun(const pb::Change& change) const;
  // Drops what cannot be run.
  void Offer(const pb::Change& change, const std::string& pointless = "") {
    if (CanRun(change)) ideas.push_back({change, pointless});
  }
  // For a remedy so well known that its absence needs a reason.
  void Insist(const pb::Change& change) { ideas.push_back({change}); }
};

struct Remedy {
  pb::Change::Kind kind;
  const char* name;  // In CSV and JSON.
  Aspect aspect;
  Effect effect;
  std::vector<pb::Change::Kind> includes;  // Simpler remedies that it has to beat.

  // When it applies. `change` has its kind already.
  void (*offer)(const pb::Change& change, Shortlist& list) = nullptr;
  // What it does to the work: to the transform, to how that is called, or to both.
  absl::StatusOr<Problem> (*reshape)(const pb::Change&, const Problem&) = nullptr;
  void (*rearrange)(const pb::Change&, pb::Variant&) = nullptr;
  // What it is called within a sentence, and what comes with it.
  std::string (*phrase)(const pb::Change&, const Attempt&) = nullptr;
  std::string (*caveat)(const Attempt&) = nullptr;
  const char* question = nullptr;  // For the user, where it may not keep the result.
  void (*write)(const pb::Change&, const Attempt&, Recipe&) = nullptr;
  bool rewrites_call = false;  // Two such changes cannot share a piece of code.
};

// In the order in which they are tried. What attacks a common bound comes first, and a search for a
// plan last, since it may use up its time to no avail.
#define FFTPROF_REMEDIES(ROW) \
  ROW(kReusePlan)             \
  ROW(kOneBatch)              \
  ROW(kGraph)                 \
  ROW(kOverlap)               \
  ROW(kPinned)                \
  ROW(kKeepOnDevice)          \
  ROW(kStayOnCpu)             \
  ROW(kTranspose)             \
  ROW(kContiguous)            \
  ROW(kVkfft)                 \
  ROW(kNearbySize)            \
  ROW(kInPlace)               \
  ROW(kOutOfPlace)            \
  ROW(kThreads)               \
  ROW(kRealData)              \
  ROW(kLowerPrecision)        \
  ROW(kMeasurePlan)           \
  ROW(kLargerBatch)           \
  ROW(kFitMemory)             \
  ROW(kKeepSpectrum)          \
  ROW(kDropNeighbours)        \
  ROW(kOnePlan)               \
  ROW(kFuse)                  \
  ROW(kNoWait)                \
  ROW(kKeepBuffers)

#define FFTPROF_DECLARE_REMEDY(name) extern const Remedy name;
FFTPROF_REMEDIES(FFTPROF_DECLARE_REMEDY)

// For a phrase or a caveat that is always the same.
#define SAYS(text) [](const auto&...) -> std::string { return text; }

// Empty unless the transform is too near the roof for another library to gain.
std::string WhyNoLibraryHelps(const ProblemResult& measured);

pb::Change ChangeOf(pb::Change::Kind kind);
pb::Change ChangeOf(pb::Change::Kind kind, int64_t count);

}  // namespace fftprof
