// Remedies for calls that hold up the host in each step.

#include "analysis/remedies/remedy.h"

namespace fftprof {
namespace {

void WriteNoWait(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.shows_call = false;
  Add(recipe.c.then,
      {"// Work on one stream runs in order, so wait and read back only now and then.",
       "if (step % 100 == 0) cudaStreamSynchronize(run);"});
  recipe.torch.once.emplace_back(
      "torch.cuda.set_sync_debug_mode(\"warn\")  # This lists the calls that wait. Remove it "
      "afterwards.");
  for (PythonSnippet& it : recipe.python) {
    Add(it.then, {"residual = abs(x).max()  # It stays on the GPU.",
                  "if i % 100 == 0: done = float(residual) < 1e-6  # Only this waits."});
  }
}

void WriteKeptBuffers(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  recipe.c.once.emplace_back(
      "cudaMalloc((void**)&y, y_bytes);  // And all other buffers, streams and events.");
  recipe.torch.once.emplace_back(
      "# Leave the caching allocator on, and do not call torch.cuda.empty_cache().");
  recipe.cupy.once.emplace_back(
      "cupy.cuda.set_allocator(cupy.get_default_memory_pool().malloc)  # And do not call "
      "free_all_blocks().");
  recipe.jax.once.emplace_back("# Leave XLA_PYTHON_CLIENT_ALLOCATOR unset.");
}

}  // namespace

const Remedy kNoWait{.kind = pb::Change::KIND_NO_WAIT,
                     .name = "no_wait",
                     .aspect = Aspect::kWaits,
                     .effect = Effect::kConditional,
                     .phrase = SAYS("do not wait in each step"),
                     .caveat = SAYS("The host can then queue work while the GPU is busy."),
                     .question = "Can the host do without that value or that wait in most steps?",
                     .write = WriteNoWait};

const Remedy kKeepBuffers{.kind = pb::Change::KIND_KEEP_BUFFERS,
                          .name = "keep_buffers",
                          .aspect = Aspect::kBuffers,
                          .effect = Effect::kSame,
                          .phrase = SAYS("allocate and set up once"),
                          .caveat = SAYS("The memory then stays allocated between steps."),
                          .write = WriteKeptBuffers};

}  // namespace fftprof
