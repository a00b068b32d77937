#include "report/subjects/advice/recipes.h"

#include <algorithm>
#include <set>
#include <utility>

#include <absl/strings/str_cat.h>

#include "analysis/advice/phrases.h"
#include "core/base/text.h"
#include "core/capture/library.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

constexpr char kEachStep[] = " In each step:";

// A comment that makes its line too long for a terminal goes above it.
CodeLines Fitted(const CodeLines& lines) {
  constexpr size_t kWidest = 88;
  CodeLines fitted;
  for (const std::string& line : lines) {
    const size_t comment = std::min(line.find("  # "), line.find("  // "));
    const bool moves = line.size() > kWidest && comment != std::string::npos;
    if (moves) fitted.push_back(line.substr(comment + 2));
    fitted.push_back(moves ? line.substr(0, comment) : line);
  }
  return fitted;
}

// `comment` starts one, and `plain` is the ordinary call.
CodeLines LinesOf(const Snippet& snippet, const std::string& comment, const CodeLines& plain) {
  CodeLines lines = snippet.once;
  if (!std::ranges::all_of(lines, [&](const std::string& it) { return it.starts_with(comment); }))
    lines.push_back(comment + kEachStep);
  Add(lines, snippet.call.empty() ? plain : snippet.call);
  Add(lines, snippet.then);
  return Fitted(lines);
}

CodeLines NoWayIn(const std::string& library) {
  return {absl::StrCat("# ", library, " has no way to make this change.")};
}

bool HasNoWay(const Listing::Code& code) { return code.lines == NoWayIn(code.library); }

// Changes to one transform are made in one piece of code.
std::vector<Listing::Code> CodeOf(const Attempt& attempt, const Changes& changes) {
  Recipe recipe(attempt);
  bool shows_call = false;
  for (const pb::Change& change : changes) {
    RemedyOf(change.kind()).write(change, attempt, recipe);
    shows_call |= std::exchange(recipe.shows_call, true);
  }
  const auto plain = [&](const std::string& call) {
    return shows_call ? CodeLines{call} : CodeLines();
  };
  const pb::Backend backend = attempt.record->candidate().backend();
  const bool on_gpu = RunsOnGpu(backend);
  std::vector<Listing::Code> codes = {{on_gpu ? LibraryOf(backend).title : "FFTW",
                                       on_gpu ? "cpp" : "c",
                                       LinesOf(recipe.c, "//", plain(recipe.execute))}};
  // Outside jit, each argument of a call costs JAX a copy of the data.
  if (PythonSnippet& jax = recipe.jax; shows_call && jax.call.empty()) {
    const char* arguments = jax.fft.problem.convolves ? "x, h" : "x";
    jax.once.push_back(
        absl::StrCat("transform = jax.jit(lambda ", arguments, ": ", jax.fft("x"), ")"));
    jax.call = {absl::StrCat("y = transform(", arguments, ")")};
  }
  for (const PythonSnippet& it : recipe.python) {
    if (!attempt.measured->on_gpu()) break;
    codes.push_back({Title(it.framework), "python",
                     it.possible ? LinesOf(it, "#", plain("y = " + it.fft("x")))
                                 : NoWayIn(Title(it.framework))});
  }
  return codes;
}

// Takes from `rest` the changes that can share a piece of code with its first.
Changes TakeAlike(const Trial& trial, Changes& rest) {
  const auto rewrites_call = [](const pb::Change& it) { return RemedyOf(it.kind()).rewrites_call; };
  const Problem problem = PartOf(trial, rest.front()).problem;
  Changes alike;
  for (const pb::Change& change : std::exchange(rest, {})) {
    const bool clashes = rewrites_call(change) && std::ranges::any_of(alike, rewrites_call);
    (!clashes && PartOf(trial, change).problem == problem ? alike : rest).push_back(change);
  }
  return alike;
}

}  // namespace

std::vector<Listing::Code> CodeOf(const Trial& trial) {
  std::vector<Listing::Code> codes;
  for (Changes rest = SortedChanges(*trial.record); !rest.empty();) {
    const Attempt part = PartOf(trial, rest.front());
    const std::vector<Listing::Code> more = CodeOf(part, TakeAlike(trial, rest));
    if (codes.empty()) {
      codes = more;
      continue;
    }
    for (size_t i = 0; i < std::min(codes.size(), more.size()); ++i) {
      if (HasNoWay(more[i])) codes[i] = more[i];
      if (HasNoWay(codes[i])) continue;
      const bool sets_up = std::ranges::any_of(
          more[i].lines, [](const std::string& it) { return it.ends_with(kEachStep); });
      codes[i].lines.push_back(absl::StrCat(i == 0 ? "//" : "#", " Also, for ", Spell(part.problem),
                                            When(sets_up, ", before the loop"), ":"));
      Add(codes[i].lines, more[i].lines);
    }
  }
  return codes;
}

std::vector<Listing> RecipesOf(const Advice& advice, bool only_own) {
  std::vector<Listing> listings;
  std::set<std::string> shown;
  for (const Trial& trial : advice.trials) {
    if (trial.rank == 0 || !shown.insert(trial.name()).second) continue;
    std::vector<Listing::Code> codes = CodeOf(trial);
    std::erase_if(codes, HasNoWay);
    const auto others = std::stable_partition(
        codes.begin(), codes.end(),
        [&](const Listing::Code& it) { return it.library == advice.study->subject.library(); });
    if (only_own && others != codes.begin()) codes.erase(others, codes.end());
    const std::string lines = WhereToChange(trial);
    listings.push_back({absl::StrCat("How to do ", trial.rank, ": ", Describe(trial),
                                     When(!lines.empty(), ", at " + lines)),
                        codes});
  }
  return listings;
}

}  // namespace fftprof
