#include "analysis/compare/differences.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "analysis/measured/rivals.h"
#include "analysis/measured/warnings.h"
#include "core/base/text.h"
#include "core/capture/conditions.h"
#include "core/capture/names.h"

namespace fftprof {
namespace {

// An empty value is unknown or does not apply, and differs from nothing.
struct Trait {
  const char* subject;
  std::string (*value)(const Contender&);
  const char* consequence;
};

const pb::Gpu& GpuOf(const Contender& side) { return *side.results.front()->gpu; }

const pb::Cpu& CpuOf(const Contender& side) {
  return side.capture->cpu ? *side.capture->cpu : pb::Cpu::default_instance();
}

std::string EnvironmentOf(const Contender& side) {
  if (side.capture->run.has_imported() || !side.on_gpu()) return "";
  const auto& variables = side.capture->run.environment();
  const std::set<std::string> sorted(variables.begin(), variables.end());
  return sorted.empty() ? "none" : absl::StrJoin(sorted, " ");
}

std::string FftwSettingsOf(const Contender& side) {
  if (side.on_gpu()) return "";
  const pb::Settings& settings = side.capture->run.settings();
  return absl::StrCat(
      "--cpu-plan-seconds ", settings.cpu_plan_limit_s(),
      settings.has_cpu_threads() ? absl::StrCat(" --cpu-threads ", settings.cpu_threads()) : "");
}

std::string ByteSourcesOf(const Contender& side) {
  std::set<std::string> sources;
  for (const ProblemResult* result : side.results) sources.insert(Name(result->traffic.source));
  return absl::StrJoin(sources, " and ");
}

using C = const Contender&;
constexpr std::array<Trait, 11> kTraits = {{
    {"backends", [](C c) -> std::string { return Name(c.results.front()->measurement->backend()); },
     ""},
    {"cuFFT versions", [](C c) { return GpuOf(c).cufft_version(); }, " Plans may differ too."},
    {"drivers", [](C c) { return GpuOf(c).driver_version(); }, ""},
    {"CPU libraries",
     [](C c) { return c.on_gpu() ? "" : c.results[0]->library->version({}, CpuOf(c)); }, ""},
    {"FFTW settings", FftwSettingsOf, ""},
    {"CUDA and cuFFT variables", EnvironmentOf, ""},
    {"host CPUs", [](C c) { return c.on_gpu() ? CpuOf(c).name() : ""; },
     " Launches and copies depend on the host."},
    {"byte sources", ByteSourcesOf, " Passes and shares of the roof compare only roughly."},
    {"counter settings",
     [](C c) -> std::string {
       if (!c.on_gpu() || c.capture->run.has_imported()) return "";
       return c.capture->run.settings().counters() == pb::COUNTERS_OFF ? "off" : "on or auto";
     },
     ""},
    {"headroom settings",
     [](C c) -> std::string {
       if (!c.on_gpu() || c.capture->run.has_imported()) return "";
       return c.capture->run.settings().headroom() ? "measured" : "not measured";
     },
     ""},
    {"measuring programs",
     [](C c) {
       return c.capture->run.has_imported() ? c.capture->run.imported().tool()
                                            : "fftprof " + c.capture->run.fftprof_version();
     },
     ""},
}};

void AddTraits(const std::vector<Contender>& contenders, std::vector<std::string>& sentences) {
  for (const Trait& trait : kTraits) {
    std::map<std::string, std::vector<std::string>> names;
    for (const Contender& contender : contenders)
      names[trait.value(contender)].push_back(contender.name);
    names.erase("");
    if (names.size() < 2) continue;
    std::vector<std::string> clauses;
    clauses.reserve(names.size());
    for (const auto& [value, having] : names)
      clauses.push_back(absl::StrCat(value, " for ", absl::StrJoin(having, ", ")));
    sentences.push_back(absl::StrCat(
        "The ", trait.subject, " differ: ", absl::StrJoin(clauses, "; "), ".", trait.consequence));
  }
}

}  // namespace

std::vector<std::string> NamedWarnings(const std::vector<Contender>& contenders) {
  std::vector<std::string> warnings;
  std::map<std::string, std::set<std::string>> names;
  for (const Contender& contender : contenders) {
    const auto add = [&](const std::vector<std::string>& more) {
      for (const std::string& warning : more) {
        if (!names.contains(warning)) warnings.push_back(warning);
        names[warning].insert(contender.name);
      }
    };
    add(WarningsAbout(*contender.capture));
    if (contender.capture->run.settings().all_gpu_libraries()) add({kOnlyUsualLibrary});
    for (const ProblemResult* result : contender.results) add(WarningsAbout(*result));
    if (const std::optional<std::string> noise = NoiseWarning(contender.results)) add({*noise});
  }
  for (std::string& warning : warnings) {
    if (names[warning].size() < contenders.size())
      warning = absl::StrCat(absl::StrJoin(names[warning], ", "), ": ", warning);
  }
  return warnings;
}

std::vector<std::string> FindDifferences(const Comparison& comparison) {
  std::vector<std::string> sentences;
  AddTraits(comparison.contenders, sentences);
  const Contender& base = comparison.contenders[0];
  for (const Contender& side : comparison.contenders) {
    const std::string& uuid = GpuOf(side).uuid();
    if (side.device() != base.device() || uuid.empty() || GpuOf(base).uuid().empty() ||
        uuid == GpuOf(base).uuid())
      continue;
    sentences.push_back(
        absl::StrCat(side.name, " and ", base.name,
                     " are two cards of one model, which can differ by several percent."));
  }
  for (const Contender& side : comparison.contenders) {
    const auto disturbed =
        std::count_if(side.results.begin(), side.results.end(), [](auto* result) {
          return IsDisturbed(*result->conditions) || result->measurement->has_trace_unavailable();
        });
    if (disturbed == 0) continue;
    sentences.push_back(absl::StrCat(side.name,
                                     " was shared, slowed or under another profiler for ",
                                     FormatCount(disturbed, "problem"), "."));
  }
  if (std::any_of(comparison.pairings.begin(), comparison.pairings.end(),
                  [](const Pairing& pairing) { return pairing.has_import(); })) {
    sentences.emplace_back(
        "Imported times lack the few microseconds of waiting for a call, and against them, "
        "bandwidths are datasheet rates.");
  }
  return sentences;
}

}  // namespace fftprof
