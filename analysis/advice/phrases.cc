#include "analysis/advice/phrases.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/model/thresholds.h"
#include "core/base/text.h"
#include "core/capture/names.h"

namespace fftprof {
namespace {

std::string CombinationRemark(const Trial& trial) {
  std::string text = "These changes were measured together";
  if (trial.product_of_parts)
    absl::StrAppend(&text, "; their separate gains would multiply to ",
                    FormatGain(*trial.product_of_parts));
  return text + "." +
         When(trial.effect != Effect::kSame, " The conditions of each change apply here too.");
}

std::string OmissionRemark(const pb::Experiment& record) {
  if (record.omission() == pb::Experiment::OMISSION_BUDGET) {
    return record.changes(0).kind() == pb::Change::KIND_MEASURE_PLAN
               ? "The budget left too little time for FFTW's search."
               : "The budget left no time for it.";
  }
  const char* lead = "It cannot be run: ";
  if (record.omission() == pb::Experiment::OMISSION_MEMORY) lead = "There was no room for it: ";
  if (record.omission() == pb::Experiment::OMISSION_BOUND) lead = "It cannot help, as ";
  if (record.omission() == pb::Experiment::OMISSION_FAILED) lead = "It failed: ";
  return absl::StrCat(lead, record.detail(), ".");
}

std::string RejectionRemark(const Trial& trial) {
  switch (trial.ruling) {
    case Ruling::kOutdone:
      if (trial.is_combination()) return "It is faster, but fewer or other changes gain as much.";
      if (trial.goes_too_far) return "It is faster, but a smaller change gains nearly as much.";
      return "It is faster, but a recommended change gains as much.";
    case Ruling::kOverLimit:
      return "It helps, but needs more than --memory-limit.";
    case Ruling::kFits:
      return "This is the largest batch within --memory-limit.";
    case Ruling::kUnclear:
      return trial.lacks_plan_time() ? "It is undecided." : "The timings are too noisy to tell.";
    case Ruling::kSlower:
      return "It is slower.";
    default:
      break;
  }
  if (trial.speedup->low <= 1.01 && trial.speedup->value <= threshold::kWorthwhileGain)
    return "It gains nothing.";
  if (trial.speedup->value <= threshold::kWorthwhileGain) return "It gains under 5%.";
  return trial.truncates() ? "It gains only by having fewer points." : "The gain may be under 5%.";
}

}  // namespace

std::string SubjectLabel(const Advice& advice) {
  const pb::Variant& baseline = advice.baseline();
  if (advice.step() != nullptr) return "the step around " + advice.study->subject.problem();
  std::vector<std::string> parts = {advice.study->subject.problem()};
  if (baseline.backend() == pb::BACKEND_VKFFT) parts.emplace_back("with VkFFT");
  if (baseline.has_batch_per_call()) parts.emplace_back("in a loop");
  if (baseline.graph()) parts.emplace_back("from a graph");
  if (baseline.replans()) parts.emplace_back("planned for each call");
  if (baseline.has_source() && baseline.has_destination() &&
      baseline.source() == baseline.destination()) {
    parts.push_back(absl::StrCat(Name(baseline.source()), " round trip"));
  } else {
    if (baseline.has_source())
      parts.push_back(absl::StrCat("from ", Name(baseline.source()), " memory"));
    if (baseline.has_destination())
      parts.push_back(absl::StrCat("to ", Name(baseline.destination()), " memory"));
  }
  if (parts.size() == 1) parts.emplace_back("resident");
  return absl::StrJoin(parts, ", ");
}

std::string Describe(const Trial& trial) {
  std::string text = absl::StrJoin(
      trial.record->changes(), " + ", [&](std::string* out, const pb::Change& change) {
        out->append(RemedyOf(change.kind()).phrase(change, PartOf(trial, change)));
      });
  if (trial.change().kind() != pb::Change::KIND_REAL) text[0] = absl::ascii_toupper(text[0]);
  return text;
}

std::string FormatGain(double speedup) {
  return speedup < 9.995 ? FormatSpeedup(speedup) : FormatNumber(speedup) + "x";
}

std::string QuestionAbout(const Trial& trial) {
  std::vector<std::string> questions;
  for (const pb::Change& change : trial.record->changes()) {
    const char* question = RemedyOf(change.kind()).question;
    if (question != nullptr && EffectOf(change) != Effect::kSame) questions.emplace_back(question);
  }
  return absl::StrJoin(questions, " ");
}

std::vector<std::string> LinesToChange(const Trial& trial) {
  std::vector<std::string> lines;
  for (const pb::Change& change : trial.record->changes()) {
    for (const std::string& line : change.lines()) {
      if (std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
  }
  return lines;
}

std::string WhereToChange(const Trial& trial) {
  std::string file;
  return absl::StrJoin(LinesToChange(trial), ", ", [&](std::string* out, const std::string& line) {
    const std::string before = std::exchange(file, line.substr(0, line.rfind(':') + 1));
    out->append(file == before ? line.substr(file.size()) : line);
  });
}

std::string RemarkOn(const Trial& trial) {
  if (!trial.speedup) return OmissionRemark(*trial.record);
  std::string text;
  if (trial.rank == 0) {
    text = RejectionRemark(trial);
  } else {
    text = trial.is_combination() ? CombinationRemark(trial) : trial.remedy().caveat(trial);
    if (trial.is_ceiling()) absl::StrAppend(&text, " The gain is the most that it can give.");
  }
  if (trial.lacks_plan_time())
    absl::StrAppend(&text, " FFTW ran out of time for its plan, so it may do better.");
  return text;
}

}  // namespace fftprof
