#include <bit>

#include <absl/strings/str_cat.h>

#include "analysis/model/thresholds.h"
#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
#include "core/problem/problem_edits.h"
namespace fftprof {
namespace {

void MakeOneCall(const pb::Change& /*change*/, pb::Variant& variant) {
  variant.clear_batch_per_call();
  // A call of another size has a fastest thread count of its own.
  variant.clear_cpu_threads();
}

absl::StatusOr<Problem> WithCount(const pb::Change& change, const Problem& problem) {
  return WithBatch(problem, change.count());
}

std::string BatchPhrase(const pb::Change& change, const Attempt& attempt) {
  if (change.kind() != kOneBatch.kind) return absl::StrCat("a batch of ", change.count());
  return absl::StrCat("one batch of ", std::max(attempt.problem.batch,
                                                attempt.is_of_step() ? 0 : attempt.asked_batch));
}

void WriteBatch(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  recipe.Note(absl::StrCat("Make one call, with ", attempt.problem.batch, " transforms in x."));
}

// Enough bytes for a call to last some fifty times its fixed cost. The advisor searches below that.
void OfferAmpleBatch(const pb::Change& change, Shortlist& list) {
  if (!list.fixed_cost_matters || list.baseline.replans()) return;
  int64_t bytes = int64_t{1} << 20;
  if (list.measured.on_gpu())
    bytes = std::min(int64_t{1} << (HasCopies(list.baseline) ? 26 : 30),
                     list.measured.gpu->memory_bytes() / 16);
  if (list.settings.has_memory_limit_bytes())
    bytes = std::min(bytes, list.settings.memory_limit_bytes());
  const int64_t each = std::max<int64_t>(1, DataBytes(list.problem) / list.problem.batch);
  const auto batch = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes / each)));
  if (batch >= 2 * list.problem.batch && list.CanRun(ChangeOf(change.kind(), batch)))
    list.ample_batch = batch;
}

std::string BatchCaveat(const Attempt& attempt) {
  std::string text = absl::StrCat("The smallest batch tried that comes within ",
                                  FormatPercent(threshold::kNearBestBatch - 1),
                                  " of the best time for each transform");
  const pb::Roofs* roofs = attempt.measured->roofs;
  if (roofs != nullptr && attempt.measured->on_gpu() && !HasCopies(attempt.record->candidate())) {
    const double gbs =
        static_cast<double>(MinimumBytes(attempt.problem)) / attempt.candidate_us / 1e3;
    absl::StrAppend(&text, "; its input and output flow at ",
                    FormatPercent(gbs / roofs->dram_gbs()), " of the DRAM roof");
  }
  return text + ". It needs that many transforms at hand, and its speed-up is for each one.";
}

}  // namespace

const Remedy kOneBatch{
    .kind = pb::Change::KIND_ONE_BATCH,
    .name = "one_batch",
    .aspect = Aspect::kCalls,
    .effect = Effect::kSame,
    .offer =
        [](auto& change, auto& list) {
          if (list.baseline.has_batch_per_call()) list.Offer(change);
        },
    .rearrange = MakeOneCall,
    .phrase = BatchPhrase,
    .caveat =
        [](auto& attempt) {
          return "The transforms must not depend on one another, and must lie equally far apart." +
                 When(attempt.is_of_step(), " A larger batch may gain more.");
        },
    .question = "Can each call run without the result of an earlier one?",
    .write = WriteBatch};

const Remedy kLargerBatch{.kind = pb::Change::KIND_LARGER_BATCH,
                          .name = "larger_batch",
                          .aspect = Aspect::kCalls,
                          .effect = Effect::kConditional,
                          .includes = {pb::Change::KIND_ONE_BATCH},
                          .offer = OfferAmpleBatch,
                          .reshape = WithCount,
                          .rearrange = MakeOneCall,
                          .phrase = BatchPhrase,
                          .caveat = BatchCaveat,
                          .question = "Do you have that many transforms at hand at once?",
                          .write = WriteBatch};

// Never recommended: the advisor runs it to show that the largest batch within the limit fits.
const Remedy kFitMemory{.kind = pb::Change::KIND_FIT_MEMORY,
                        .name = "fit_memory",
                        .aspect = Aspect::kCalls,
                        .effect = Effect::kConditional,
                        .reshape = WithCount,
                        .rearrange = MakeOneCall,
                        .phrase = BatchPhrase};

}  // namespace fftprof
