#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
namespace fftprof {
namespace {

void OfferThreads(const pb::Change& change, Shortlist& list) {
  if (list.measured.on_gpu()) return;
  const int usable = list.measured.host->usable_cpus();
  if (list.baseline.cpu_threads() < usable) list.Offer(ChangeOf(change.kind(), usable));
  if (list.baseline.cpu_threads() > 1 && list.settings.has_cpu_threads())
    list.Offer(ChangeOf(change.kind(), 1));
}

void WriteThreads(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  const int threads = attempt.record->candidate_footprint().fftw_plan().threads();
  if (threads == 1)
    recipe.c.once.insert(recipe.c.once.begin(), FftwThreadsCode(recipe.planned, threads));
}

void OfferSearch(const pb::Change& change, Shortlist& list) {
  if (list.measured.library->searches_for_plans &&
      list.baseline.effort() != pb::FftwPlan::EFFORT_MEASURE)
    list.Offer(change);
}

void WriteWisdom(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  const std::string prefix = FftwPrefix(recipe.planned);
  const bool has_threads = recipe.c.once[0].find("init_threads") != std::string::npos;
  recipe.c.once.insert(recipe.c.once.begin() + (has_threads ? 1 : 0),
                       prefix + "import_wisdom_from_filename(\"wisdom\");");
  recipe.c.once.push_back(prefix + "export_wisdom_to_filename(\"wisdom\");");
}

}  // namespace

const Remedy kThreads{
    .kind = pb::Change::KIND_THREADS,
    .name = "threads",
    .aspect = Aspect::kThreads,
    .effect = Effect::kSame,
    .offer = OfferThreads,
    .rearrange = [](auto& change, auto& variant) { variant.set_cpu_threads(change.count()); },
    .phrase = [](auto& change, auto&) { return "use " + FormatCount(change.count(), "thread"); },
    .caveat = SAYS("Only with that many CPUs to spare."),
    .write = WriteThreads};

const Remedy kMeasurePlan{
    .kind = pb::Change::KIND_MEASURE_PLAN,
    .name = "measure_plan",
    .aspect = Aspect::kEffort,
    .effect = Effect::kSame,
    .offer = OfferSearch,
    .rearrange = [](auto&, auto& variant) { variant.set_effort(pb::FftwPlan::EFFORT_MEASURE); },
    .phrase = SAYS("a measured plan"),
    .caveat = SAYS("The search is not counted. Wisdom keeps its result from run to run."),
    .write = WriteWisdom};

}  // namespace fftprof
