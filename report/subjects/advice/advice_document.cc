#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "analysis/advice/phrases.h"
#include "analysis/conclusions/advice.h"
#include "core/base/text.h"
#include "core/problem/problem_edits.h"
#include "report/charts/charts.h"
#include "report/format/table_builder.h"
#include "report/subjects/advice/advice_report.h"
#include "report/subjects/advice/recipes.h"

namespace fftprof {
namespace {

std::vector<const Trial*> TrialsThat(const Advice& advice, bool are_recommended) {
  std::vector<const Trial*> trials;
  for (const Trial& trial : advice.trials) {
    if ((trial.rank > 0) == are_recommended) trials.push_back(&trial);
  }
  return trials;
}

// The name of a combination would crowd a table, so it goes into the remark.
std::string ShortLabel(const Trial& trial) {
  if (!trial.is_combination()) return Describe(trial);
  return absl::StrCat(trial.record->changes_size(), " changes together");
}

std::string FullRemark(const Trial& trial) {
  return When(trial.is_combination(), Describe(trial) + ". ") + RemarkOn(trial) +
         When(trial.rank > 0 && trial.is_of_step() && !QuestionAbout(trial).empty(),
              " " + QuestionAbout(trial));
}

Cell ExtraBytesCell(int64_t bytes, const char* none) {
  return {bytes == 0 ? none : (bytes < 0 ? "-" : "+") + FormatBytes(std::abs(bytes))};
}

std::vector<TableColumn<Trial>> GainColumns() {
  return {{"Change", 'l', [](const Trial& it) { return Cell{ShortLabel(it)}; }},
          {"Speed-up", 'r',
           [](const Trial& it) {
             return it.speedup ? Formatted(it.speedup->value, FormatGain) : Cell{};
           }},
          {"95% range", 'r', [](const Trial& it) {
             return it.speedup
                        ? Cell{absl::StrCat(absl::StripSuffix(FormatGain(it.speedup->low), "x"),
                                            "-", FormatGain(it.speedup->high))}
                        : Cell{};
           }}};
}

}  // namespace

Table RecommendedTable(const Advice& advice) {
  std::vector<TableColumn<Trial>> columns = GainColumns();
  columns.insert(columns.begin(), {"#", 'r', [](const Trial& it) { return CountCell(it.rank); }});
  columns.insert(
      columns.end(),
      {{"Your loop", 'r',
        [](const Trial& it) {
          return it.loop_speedup ? Formatted(*it.loop_speedup, FormatGain) : Cell{};
        }},
       {"Time", 'r', [](const Trial& it) { return TimeCell(it.candidate_us); }},
       {"Memory", 'r', [](const Trial& it) { return ExtraBytesCell(it.extra_bytes, "same"); }},
       {"Pinned", 'r', [](const Trial& it) { return ExtraBytesCell(it.extra_pinned_bytes, ""); }},
       {"Result", 'l', [](const Trial& it) { return Cell{Name(it.effect)}; }},
       {"Remark", 'l', [](const Trial& it) { return Cell{FullRemark(it)}; }}});
  return Tabulate({.title = "Recommended, with those that keep the result first",
                   .caption = absl::StrCat(
                       "In the code, x is the input and y the output, with the batch as the ",
                       Interleaves(advice.problem, Side::kInput) ? "last" : "first", " axis.",
                       When(advice.measured->on_gpu() && advice.step() == nullptr,
                            " The speed-ups are those of the C code. A Python library's own copies "
                            "and calls can make them smaller.")),
                   .last_column_below = true},
                  TrialsThat(advice, true), columns);
}

Table RejectedTable(const Advice& advice) {
  std::vector<TableColumn<Trial>> columns = GainColumns();
  columns.push_back({"Why not", 'l', [](const Trial& it) { return Cell{FullRemark(it)}; }});
  return Tabulate({.title = "Not recommended"}, TrialsThat(advice, false), columns);
}

void AddAdvice(const Advice& advice, bool among_others, Document& document) {
  const std::string suffix = When(among_others, " - " + SubjectLabel(advice));
  for (Fact& fact : ConclusionsOf(advice)) {
    fact.label += suffix;
    document.conclusions.push_back(std::move(fact));
  }
  Section section{"Advice for " + SubjectLabel(advice), BaselineFacts(advice)};
  std::vector<SpeedupBar> bars;
  for (const Trial& trial : advice.trials) {
    if (trial.speedup) bars.push_back({ShortLabel(trial), *trial.speedup, trial.rank > 0});
  }
  section.Add(SpeedupsChart(bars));
  section.Add(RecommendedTable(advice));
  section.Add(RejectedTable(advice));
  section.listings = RecipesOf(advice);
  document.sections.push_back(std::move(section));
}

Section AdviceMethodSection() {
  return {
      "How advice is measured",
      {{"Rounds",
        "The baseline and a candidate run in turns, and take the lead in turn. A speed-up is the "
        "trimmed geometric mean of the ratios within rounds, so drift cancels. Each output is "
        "checked after each turn."},
       {"Recommended",
        "The whole 95% interval lies above 1.05. A gain under 1.25 must show twice, on separate "
        "buffers. A smaller size must gain more than its fewer points explain."},
       {"Result",
        "Same: up to rounding. Conditional: the same values, if the rest of the program goes "
        "along. Differs: another transform, or less precise."},
       {"Step",
        "A replica runs the transforms and copies of a traced loop in their order. Stand-in "
        "kernels and busy waits keep the traced time of the rest. The loop's speed-up leaves any "
        "time that the replica lacks as it is."},
       {"Memory", "Buffers and work area, beyond the baseline's. Pinned is host memory."}}};
}

}  // namespace fftprof
