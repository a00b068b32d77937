
#include <absl/strings/str_cat.h>

#include "analysis/advice/phrases.h"
#include "analysis/conclusions/advice.h"
#include "analysis/conclusions/measured.h"
#include "analysis/conclusions/porting.h"
#include "core/base/text.h"
#include "report/format/text.h"
#include "report/subjects/advice/advice_report.h"
#include "report/subjects/advice/recipes.h"
#include "report/subjects/measured/tables.h"
#include "report/subjects/peers_report.h"
#include "report/subjects/port/port_report.h"
#include "report/subjects/report.h"
#include "report/subjects/trace/phrases.h"
#include "report/subjects/trace/trace_report.h"

namespace fftprof {
namespace {

constexpr size_t kLabelWidth = 12;

void WriteFindings(const std::vector<Fact>& findings, TerminalWriter& out) {
  out.Gap();
  out.Heading(findings.empty() ? "Findings: none" : "Findings");
  for (const Fact& finding : findings) out.Paragraph("  " + finding.label + ": ", finding.text, 4);
}

void WriteProblem(const ProblemResult& result, TerminalWriter& out) {
  WriteConclusions(VerdictsOf(result), out);
  WriteTable(TimesTable(result), out);
  out.Gap();
  for (const Fact& fact : FactsOf(result)) out.Labelled(fact.label, fact.text, kLabelWidth);
  WriteFindings(FindingsOf(result), out);
}

// The conclusions come last, where a long table leaves them on the screen.
void WriteSweep(const DeviceResults& device, TerminalWriter& out) {
  for (const Table& table : {ProblemsTable(device, 0, true), RegimesTable({&device}),
                             BreakEvenTable(device, Axis::kSize),
                             BreakEvenTable(device, Axis::kBatch), BatchingTable(device)}) {
    WriteTable(table, out);
  }
  out.Gap();
  out.Heading("Conclusions");
  for (const Fact& fact : ConclusionsOf(device))
    out.Paragraph("  " + fact.label + ": ", fact.text, 4);
}

void WriteAdvice(const Advice& advice, TerminalWriter& out) {
  out.Gap();
  out.Heading(
      absl::StrCat("Advice for ", SubjectLabel(advice), ", on ", advice.measured->device()));
  for (const Fact& fact : BaselineFacts(advice)) out.Labelled(fact.label, fact.text, kLabelWidth);
  WriteTable(RecommendedTable(advice), out);
  for (const Listing& listing : RecipesOf(advice, /*only_own=*/true)) WriteListing(listing, out);
  WriteTable(RejectedTable(advice), out);
  WriteConclusions(ConclusionsOf(advice), out);
}

void WriteFooter(const Analysis& analysis, bool details, TerminalWriter& out) {
  const std::vector<Capture>& captures = analysis.captures();
  if (captures.size() != 1 || captures[0].path.empty()) return;
  out.Gap();
  out.Line("Capture     " + captures[0].path);
  if (const pb::Rank& rank = captures[0].run.rank(); rank.count() > 1) {
    out.Line(absl::StrCat("Rank        ", rank.index(), " of ", rank.count(),
                          "; give `fftprof report` the captures of all to merge them"));
  }
  std::string next = HtmlCommand(captures[0].path);
  if (!analysis.advice().empty()) {
    out.Line("Report      " + next);
    return;
  }
  const bool has_findings =
      analysis.traces().empty()
          ? analysis.problem_count() == 1 && !analysis.devices()[0].results[0]->findings.empty()
          : analysis.traces()[0].costliest() != nullptr &&
                !analysis.traces()[0].costliest()->is_declared() &&
                !analysis.traces()[0].findings.empty();
  if (has_findings) out.Line("Remedies    fftprof advise " + ShellPath(captures[0].path));
  if (!analysis.traces().empty()) {
    if (!analysis.traces()[0].findings.empty())
      out.Line("Explain     fftprof explain " + analysis.traces()[0].findings[0].finding.code);
    if (!details && !analysis.traces()[0].loops.empty())
      out.Line("Details     fftprof report --details " + ShellPath(captures[0].path));
    if (analysis.traces()[0].has_only_cpu() && analysis.traces()[0].calls > 0)
      out.Line("On a GPU    fftprof predict " + ShellPath(captures[0].path) + " --gpu all");
    const std::optional<std::string> measure = NextCommand(analysis.traces()[0]);
    if (!measure) return;
    out.Line("Report      " + std::exchange(next, *measure));
  }
  if (analysis.problem_count() == 1) next = NextCommand(*analysis.devices()[0].results[0]);
  if (!captures[0].complete && !captures[0].being_written && captures[0].run.has_sweep())
    next = "fftprof sweep --resume " + ShellPath(captures[0].path);
  out.Line("Next        " + next);
}

}  // namespace

std::string RenderText(const Analysis& analysis, TerminalStyle style, bool details) {
  TerminalWriter out(style);
  const auto is_advised = [&](const ProblemResult* result) {
    return std::ranges::count(analysis.advice(), result, &Advice::measured) > 0;
  };
  for (const DeviceResults& device : analysis.devices()) {
    if (std::ranges::all_of(device.results, is_advised)) continue;
    const ProblemResult& first = *device.results.front();
    const bool alone = device.results.size() == 1;
    out.Gap();
    out.Heading(
        absl::StrCat(alone ? first.name() : FormatCount(std::ssize(device.results), "problem"),
                     " on ", DescribeDevice(device)));
    if (const auto notice = NoGpuNotice(analysis.captures()); notice && !first.on_gpu())
      out.Paragraph(*notice);
    out.Gap();
    alone ? WriteProblem(first, out) : WriteSweep(device, out);
  }
  WriteTable(LibrariesTable(analysis.devices()), out);
  for (const TraceResult* trace : analysis.shown_traces()) WriteTrace(*trace, details, out);
  if (const auto notice = NoGpuNotice(analysis.captures());
      notice && out.text().empty() && !analysis.advice().empty())
    out.Paragraph(*notice);
  for (const Advice& advice : analysis.advice()) WriteAdvice(advice, out);
  for (const Porting& porting : analysis.ports()) {
    const Section section = PortSection(porting);
    out.Gap();
    out.Heading(section.title);
    for (const Table& table : section.tables) WriteTable(table, out);
    WriteConclusions(ConclusionsOf(porting), out);
  }
  if (analysis.devices().empty() && analysis.traces().empty() && analysis.advice().empty() &&
      analysis.ports().empty())
    out.Line(analysis.captures()[0].run.sweep().has_shard() &&
                     analysis.captures()[0].run.sweep().problems().empty()
                 ? "This shard has no problem, since there are more shards than problems."
                 : "There is no measurement to show.");
  WriteTable(FailuresTable(analysis.captures()), out);
  for (const PeerGroup& group : analysis.peers()) {
    WriteTable(PeersTable(group, true), out);
    WriteConclusions(ConclusionsOf(group), out);
  }
  WriteFooter(analysis, details, out);
  return out.text();
}

}  // namespace fftprof
