// Remedies for a step that makes more calls than it needs.

#include "analysis/remedies/remedy.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

void WriteKept(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.c.once.push_back(recipe.execute + "  // Here x holds the input that never changes.");
  recipe.c.call = {"// Use a copy of that spectrum, which no transform may overwrite."};
  for (PythonSnippet& it : recipe.python) {
    it.once.push_back("kept = " + it.fft("h") +
                      "  # h is the input that never changes. Make it as you make x.");
    it.call = {"y = " + it.fft("x") + " * kept"};
  }
}

}  // namespace

const Remedy kKeepSpectrum{
    .kind = pb::Change::KIND_KEEP_SPECTRUM,
    .name = "keep_spectrum",
    .aspect = Aspect::kSpectrum,
    .effect = Effect::kConditional,
    .phrase = SAYS("transform the constant input once"),
    .caveat = SAYS("Its input was the same at every call that the trace checked."),
    .question = "Does that input stay the same all through the loop?",
    .write = WriteKept,
    .rewrites_call = true};

const Remedy kOnePlan{
    .kind = pb::Change::KIND_ONE_PLAN,
    .name = "one_plan",
    .aspect = Aspect::kAxes,
    .effect = Effect::kConditional,
    .phrase = [](auto&,
                 auto& attempt) { return "one transform of " + SpellShape(attempt.problem.shape); },
    .caveat =
        SAYS("It takes the place of the calls for single axes, and of the copies between them."),
    .question = "Is the data only moved or scaled between those calls?",
    .write = [](auto&, auto&, auto&) {}};

}  // namespace fftprof
