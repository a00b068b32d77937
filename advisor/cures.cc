#include "advisor/cures.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/findings/findings.h"
#include "analysis/loops/naming.h"
#include "analysis/remedies/nearby_sizes.h"
#include "core/capture/variant.h"
#include "core/problem/spelling.h"

namespace fftprof {
namespace {

constexpr size_t kMostLines = 3;
// A graph is tried where the GPU works for less of the step.
constexpr double kBusyShare = 0.8;

class Prescriber {
 public:
  Prescriber(const LoopView& view, size_t first, TracedStep& step)
      : view_(view), first_(first), step_(step) {}

  void Run() {
    for (const TraceFinding& found : view_.trace().findings) {
      if (!found.gain || found.gain->loop != &view_.loop() || Treat(found)) continue;
      pb::Subject::Untried& untried = *step_.subject.add_untried();
      untried.set_code(found.finding.code);
      untried.set_time_us(found.finding.time_us.value_or(0));
    }
    if (SuitsAGraph()) {
      Cure graph = CureOf(pb::Change::KIND_GRAPH, Transforms([](size_t) { return true; }));
      graph.idea.change.set_grounds(pb::Change::GROUNDS_LIKELY);
      Add(graph);
    }
    // Each of its plans takes long, so only the costliest size gets it, or an awkward one.
    const size_t costliest = CostliestOf(moves(), std::vector(moves().size(), true));
    const Shape shape = awkward_.value_or(moves()[costliest].problem->shape);
    Add(CureOf(pb::Change::KIND_VKFFT, Transforms([&](size_t i) {
                 return moves()[i].problem->shape == shape &&
                        CheckLibrary(pb::BACKEND_VKFFT, *moves()[i].problem).ok();
               })));
  }

 private:
  const std::vector<Move>& moves() const { return step_.moves; }

  std::vector<bool> Transforms(const LoopView::Test& test) const {
    std::vector<bool> chosen(moves().size());
    for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = moves()[i].problem && test(i);
    return chosen;
  }

  static bool Any(const std::vector<bool>& chosen) { return std::ranges::count(chosen, true) > 0; }

  Cure CureOf(pb::Change::Kind kind, std::vector<bool> reshapes) const {
    Cure cure{{ChangeOf(kind)}, Fix(moves().size()), std::move(reshapes)};
    if (Any(cure.reshapes)) cure.about = CostliestOf(moves(), cure.reshapes);
    return cure;
  }

  bool Add(Cure cure) {
    pb::Change& change = cure.idea.change;
    if (!Any(cure.reshapes)) return false;
    change.set_problem(Spell(*moves()[cure.about].problem));
    if (const pb::Frame* line = view_.LineOf(first_ + cure.about);
        change.lines().empty() && line != nullptr && change.kind() != pb::Change::KIND_GRAPH)
      change.add_lines(NameOfLine(*line));
    if (change.kind() == pb::Change::KIND_VKFFT && Plans())
      cure.idea.pointless = "the loop keeps making plans, and VkFFT plans slowly";
    step_.cures.push_back(std::move(cure));
    return true;
  }

  bool Plans() const {
    return view_.loop().part_us(StepPart::kPlanning) >
           threshold::kFindingShare * view_.loop().step_us();
  }

  // Nothing in it may need the host. JAX makes its own graphs.
  bool SuitsAGraph() const {
    const ProgramLoop& loop = view_.loop();
    return !step_.subject.baseline().graph() && loop.gpu_us() < kBusyShare * loop.step_us() &&
           view_.framework() != Framework::kJax && !Plans() &&
           std::ranges::none_of(loop.sample.calls, [](const StepCall& it) {
             return it.awaits || it.is_host_copy() || it.on_cpu();
           });
  }

  // Transforms of one shape share data, so they change together.
  bool Resize(const TraceFinding& found, Cure cure) {
    const auto is_size = [](const Cure& it) {
      return it.idea.change.kind() == pb::Change::KIND_SIZE;
    };
    if (std::ranges::any_of(step_.cures, is_size)) return true;
    std::set<Shape> shapes;
    for (const TransformResult* it : found.transforms) shapes.insert(it->problem.shape);
    cure.reshapes =
        Transforms([&](size_t i) { return shapes.contains(moves()[i].problem->shape); });
    if (!Any(cure.reshapes)) return false;
    cure.about = CostliestOf(moves(), cure.reshapes);
    const std::vector<bool> forwards = Transforms([&](size_t i) {
      const Problem& it = *moves()[i].problem;
      return it.shape == moves()[cure.about].problem->shape && !IsBackTransform(it);
    });
    if (Any(forwards)) cure.about = CostliestOf(moves(), forwards);
    const Problem& problem = *moves()[cure.about].problem;
    // Sizes that keep changing only come to rest at a few, such as the powers of two.
    const bool keeps_changing = found.finding.code == kPlanChurn.code;
    if (!keeps_changing) awkward_ = problem.shape;
    bool any = false;
    for (const Shape& shape : FindNearbySizes(problem).all_axes) {
      if (!std::ranges::equal(shape, problem.shape, std::greater_equal()) ||
          (keeps_changing && any))
        continue;
      *cure.idea.change.mutable_shape() = {shape.begin(), shape.end()};
      any = Add(cure);
    }
    return any;
  }

  // The code for a copy or a scale is that of an inverse.
  void NameChores(const TraceFinding& found, Cure& cure) const {
    std::set<Chore> chores;
    for (const size_t i : found.culprits) chores.insert(view_.ChoreOfLine(i));
    for (const Chore chore : chores) cure.idea.change.add_chores(Name(chore));
    const std::vector<bool> inverses = Transforms(
        [&](size_t i) { return cure.reshapes[i] && IsBackTransform(*moves()[i].problem); });
    if (Any(inverses)) cure.about = CostliestOf(moves(), inverses);
  }

  // False if there is nothing to try.
  bool Treat(const TraceFinding& found) {
    if (!found.finding.change) return false;
    const pb::Change::Kind kind = *found.finding.change;
    const CallList& calls = found.subjects.empty() ? found.culprits : found.subjects;
    std::vector<bool> chosen =
        Transforms([&](size_t i) { return std::ranges::count(calls, first_ + i) > 0; });
    if (!Any(chosen) && found.subjects.empty()) chosen = Transforms([](size_t) { return true; });
    Cure cure = CureOf(kind, std::move(chosen));
    std::copy_n(found.fix.begin() + static_cast<ptrdiff_t>(first_), cure.fix.size(),
                cure.fix.begin());
    if (!Any(cure.reshapes) || std::ranges::count(cure.fix, Alteration()) == std::ssize(cure.fix))
      return false;
    pb::Change& change = cure.idea.change;
    for (size_t i = 0; i < std::min(kMostLines, found.lines.size()); ++i)
      change.add_lines(NameOfLine(*found.lines[i]));
    // A batch of the calls at hand is no ceiling, since the program may have more of them.
    if (found.gain->at_most && kind != pb::Change::KIND_ONE_BATCH) change.set_at_most(true);
    if (found.finding.grounds) change.set_grounds(*found.finding.grounds);
    if ((kind == pb::Change::KIND_OVERLAP || kind == pb::Change::KIND_ONE_BATCH) &&
        found.gain->at_most)
      change.set_grounds(pb::Change::GROUNDS_LIKELY);
    if (kind == pb::Change::KIND_PRECISION) change.set_precision(Spell(Precision::kF32));
    if (kind == pb::Change::KIND_DROP_NEIGHBOURS) NameChores(found, cure);
    return kind == pb::Change::KIND_SIZE ? Resize(found, cure) : Add(cure);
  }

  const LoopView& view_;
  size_t first_;
  TracedStep& step_;
  std::optional<Shape> awkward_;
};

}  // namespace

size_t CostliestOf(const std::vector<Move>& moves, const std::vector<bool>& chosen) {
  std::map<std::string, double> times_us;
  std::pair<double, size_t> costliest;
  for (size_t i = 0; i < moves.size(); ++i) {
    if (chosen[i] && moves[i].problem)
      costliest =
          std::max(costliest, {times_us[Spell(*moves[i].problem)] += moves[i].piece.gpu_us(), i});
  }
  return costliest.second;
}

void AddCures(const LoopView& view, size_t first, TracedStep& step) {
  Prescriber(view, first, step).Run();
}

}  // namespace fftprof
