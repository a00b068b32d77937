#include "analysis/remedies/remedy.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/capture/variant.h"
namespace fftprof {
namespace {

void PinCopies(const pb::Change& /*change*/, pb::Variant& variant) {
  if (variant.has_source()) variant.set_source(pb::Variant::MEMORY_PINNED);
  if (variant.has_destination()) variant.set_destination(pb::Variant::MEMORY_PINNED);
}

void OfferPinned(const pb::Change& change, Shortlist& list) {
  const pb::Variant& baseline = list.baseline;
  if ((baseline.has_source() && baseline.source() == pb::Variant::MEMORY_PAGEABLE) ||
      (baseline.has_destination() && baseline.destination() == pb::Variant::MEMORY_PAGEABLE))
    list.Offer(change);
}

void OfferOverlap(const pb::Change& change, Shortlist& list) {
  if (!HasCopies(list.baseline)) return;
  // Few chunks leave the first and last copy alone, and small ones cost more than they hide.
  constexpr int64_t kLeastChunkBytes = int64_t{2} << 20;
  const auto chunks = [&](int64_t most) {
    const int64_t filled = UsedBytes(list.problem, Side::kInput) / kLeastChunkBytes;
    return std::max<int64_t>(2, std::min({filled, most, list.problem.batch}));
  };
  list.Insist(ChangeOf(change.kind(), chunks(8)));
  if (chunks(32) >= 2 * chunks(8)) list.Offer(ChangeOf(change.kind(), chunks(32)));
}

int64_t BatchOfChunk(const pb::Change& change, const Problem& problem) {
  const int64_t batch = (problem.batch + change.count() - 1) / change.count();
  return CheckCallStarts(problem, batch).ok() ? batch : batch + 1;
}

absl::StatusOr<Problem> IfDivisible(const pb::Change& change, const Problem& problem) {
  if (BatchOfChunk(change, problem) < problem.batch) return problem;
  return BadInput("the batch is too small to cut; overlap one call's copies with the next call");
}

void CutIntoChunks(const pb::Change& change, pb::Variant& variant) {
  PinCopies(change, variant);
  variant.set_overlapped(true);
  variant.set_batch_per_call(BatchOfChunk(change, ProblemOf(variant)));
}

std::string OverlapPhrase(const pb::Change& /*change*/, const Attempt& attempt) {
  const pb::Variant& candidate = attempt.record->candidate();
  if (attempt.is_of_step()) return "overlap the copies with the kernels";
  const int64_t chunks =
      (attempt.problem.batch - 1) / std::max<int64_t>(1, candidate.batch_per_call()) + 1;
  return "pinned and overlapped" +
         When(candidate.overlapped(), ", " + FormatCount(chunks, "chunk"));
}

void WritePinning(Recipe& recipe) {
  recipe.c.once.emplace_back("cudaHostRegister(x, x_bytes, 0); cudaHostRegister(y, y_bytes, 0);");
  recipe.torch.once.emplace_back("x, y = x.pin_memory(), y.pin_memory()");
  Add(recipe.cupy.once,
      {"px, y = cupyx.empty_like_pinned(x), cupyx.empty_like_pinned(y)",
       "px[...] = x  # From now on, make the input in px.", "dx = cupy.empty(x.shape, x.dtype)"});
  Add(recipe.jax.once,
      {"gpu = jax.sharding.SingleDeviceSharding(jax.devices()[0], memory_kind=\"device\")",
       "host = gpu.with_memory_kind(\"pinned_host\")"});
}

std::string RoundTripInJax(const FftCall& fft, const std::string& input) {
  return "jax.device_put(" + fft("jax.device_put(" + input + ", gpu)") + ", host)";
}

void WritePinned(const pb::Change& /*change*/, const Attempt& /*attempt*/, Recipe& recipe) {
  WritePinning(recipe);
  recipe.c.call = {"// Copy and transform as before."};
  recipe.torch.call = {"y.copy_(" + recipe.torch.fft("x.cuda(non_blocking=True)") + ")"};
  recipe.cupy.call = {"dx.set(px); " + recipe.cupy.fft("dx") + ".get(out=y)"};
  recipe.jax.once.emplace_back("x = jax.device_put(x, host)");
  recipe.jax.call = {"y = " + RoundTripInJax(recipe.jax.fft, "x")};
}

CodeLines OverlapInCufft(const Problem& chunk, int64_t batch, const pb::Variant& candidate) {
  const auto elements = [&](Side side) { return chunk.batch * chunk.layout(side).dist; };
  CodeLines lines;
  lines.push_back(absl::StrCat("for (size_t c = 0, in = ", elements(Side::kInput),
                               ", out = ", elements(Side::kOutput), "; c < chunks; ++c) {"));
  if (candidate.has_source() || candidate.has_replica()) {
    lines.emplace_back(
        "  cudaMemcpyAsync(dx + c * in, x + c * in, in * sizeof *x, cudaMemcpyDefault, up);");
    lines.emplace_back("  cudaEventRecord(done, up); cudaStreamWaitEvent(run, done, 0);");
  }
  const char* result = chunk.in_place ? "dx + c * in" : "dy + c * out";
  lines.push_back("  " + CufftExecCode(chunk, "dx + c * in", result));
  if (candidate.has_destination() || candidate.has_replica()) {
    lines.emplace_back("  cudaEventRecord(done, run); cudaStreamWaitEvent(down, done, 0);");
    lines.push_back(absl::StrCat("  cudaMemcpyAsync(y + c * out, ", result,
                                 ", out * sizeof *y, cudaMemcpyDefault, down);"));
  }
  lines.push_back("}" +
                  When(batch % chunk.batch != 0, "  // A shorter last chunk needs its own plan."));
  return lines;
}

void WriteOverlap(const pb::Change& /*change*/, const Attempt& attempt, Recipe& recipe) {
  WritePinning(recipe);
  const int64_t chunk = recipe.planned.batch;
  if (attempt.is_of_step())
    recipe.Note(
        "x and y hold all items on the host. Put the rest of an item's work beside its FFT.");
  recipe.c.once.emplace_back("cufftSetStream(plan, run);  // The plan is for one chunk.");
  recipe.c.call = OverlapInCufft(
      recipe.planned,
      attempt.is_of_step() ? chunk : std::max(attempt.asked_batch, attempt.original.batch),
      attempt.record->candidate());
  recipe.torch.once.emplace_back("streams = [torch.cuda.Stream() for _ in range(3)]");
  recipe.torch.call = {
      absl::StrCat("for i, (a, b) in enumerate(zip(x.split(", chunk, "), y.split(", chunk, "))):"),
      "    with torch.cuda.stream(streams[i % 3]):",
      "        b.copy_(" + recipe.torch.fft("a.cuda(non_blocking=True)") + ", non_blocking=True)",
      "torch.cuda.synchronize()"};
  const std::string slices =
      absl::StrCat("chunks = [slice(i, i + ", chunk, ") for i in range(0, len(x), ", chunk, ")]");
  Add(recipe.cupy.once,
      {"up, run, down = (cupy.cuda.Stream(non_blocking=True) for _ in range(3))", slices});
  recipe.cupy.call = {
      "dy = []",
      "for s in chunks:",
      "    dx[s].set(px[s], up); run.wait_event(up.record())",
      "    with run: dy.append(" + recipe.cupy.fft("dx[s]") + "); down.wait_event(run.record())",
      "    dy[-1].get(down, out=y[s], blocking=False)",
      "down.synchronize()"};
  Add(recipe.jax.once, {slices, "parts = [jax.device_put(x[s], host) for s in chunks]"});
  recipe.jax.call = {"y = [" + RoundTripInJax(recipe.jax.fft, "a") + " for a in parts]"};
}

}  // namespace

const Remedy kPinned{.kind = pb::Change::KIND_PINNED,
                     .name = "pinned",
                     .aspect = Aspect::kCopies,
                     .effect = Effect::kSame,
                     .offer = OfferPinned,
                     .rearrange = PinCopies,
                     .phrase = SAYS("pinned memory"),
                     .caveat = SAYS("Pin the buffers once and reuse them: pinning is not counted."),
                     .write = WritePinned,
                     .rewrites_call = true};

const Remedy kOverlap{.kind = pb::Change::KIND_OVERLAP,
                      .name = "overlap",
                      .aspect = Aspect::kCopies,
                      .effect = Effect::kSame,
                      .includes = {pb::Change::KIND_PINNED, pb::Change::KIND_ONE_BATCH},
                      .offer = OfferOverlap,
                      .reshape = IfDivisible,
                      .rearrange = CutIntoChunks,
                      .phrase = OverlapPhrase,
                      .caveat =
                          [](const Attempt& it) {
                            return it.is_of_step()
                                       ? "Each item in flight needs buffers of its own on the GPU."
                                       : kPinned.caveat(it);
                          },
                      .question = "Is each input ready before the result before it has come back?",
                      .write = WriteOverlap,
                      .rewrites_call = true};

}  // namespace fftprof
