#include <absl/strings/str_cat.h>

#include "analysis/remedies/remedy.h"
#include "core/base/text.h"
namespace fftprof {
namespace {

void OfferGraph(const pb::Change& change, Shortlist& list) {
  if (!list.baseline.graph() && (list.baseline.has_batch_per_call() || list.fixed_cost_matters))
    list.Offer(change);
}

void WriteGraph(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  const bool loops = attempt.baseline->has_batch_per_call();
  const auto calls = [&](const FftCall& fft) -> std::string {
    if (attempt.is_of_step()) return "y = step(x)";
    if (!loops) return "y = " + fft("x");
    return absl::StrCat("y = [", fft(fft.batch_last ? "x[..., i]" : "x[i]"),
                        " for i in range(x.shape[", fft.batch_last ? "-1" : "0", "])]");
  };
  if (attempt.is_of_step()) recipe.Note("step(x) is the body of the loop.");
  Add(recipe.c.once,
      {"cufftSetStream(plan, run); cudaStreamBeginCapture(run, cudaStreamCaptureModeGlobal);",
       recipe.execute +
           When(loops || attempt.is_of_step(), "  // And all other calls of the loop."),
       "cudaStreamEndCapture(run, &graph); cudaGraphInstantiate(&replay, graph, 0);"});
  recipe.c.call = {"cudaGraphLaunch(replay, run);"};
  Add(recipe.torch.once,
      {calls(recipe.torch.fft) + "  # This makes the plan.", "graph = torch.cuda.CUDAGraph()",
       "with torch.cuda.graph(graph): " + calls(recipe.torch.fft)});
  recipe.torch.call = {"graph.replay()  # After writing into x."};
  Add(recipe.cupy.once, {calls(recipe.cupy.fft) + "  # This makes the plan.",
                         "with cupy.cuda.Stream(non_blocking=True) as stream:",
                         "    stream.begin_capture(); " + calls(recipe.cupy.fft),
                         "    graph = stream.end_capture()"});
  recipe.cupy.call = {"graph.launch()  # After writing into x."};
  recipe.jax.once.push_back("compiled = jax.jit(lambda x: " + calls(recipe.jax.fft).substr(4) +
                            ")");
  recipe.jax.call = {"y = compiled(x)"};
}

}  // namespace

const Remedy kGraph{
    .kind = pb::Change::KIND_GRAPH,
    .name = "graph",
    .aspect = Aspect::kCalls,
    .effect = Effect::kSame,
    .offer = OfferGraph,
    .rearrange = [](auto&, auto& variant) { variant.set_graph(true); },
    .phrase = SAYS("a CUDA graph"),
    .caveat = SAYS("A replay uses the same addresses. Capturing the graph, once, is not counted."),
    .question = "Does each step run the same kernels on the same arrays, with the same scalars?",
    .write = WriteGraph,
    .rewrites_call = true};

}  // namespace fftprof
