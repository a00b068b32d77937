"""Runs the Python code of `fftprof advise --format json`, and checks its results and its gains.

Usage: run_recipes.py ADVICE.json...

A wrong result fails the check. A gain is that over the plain call in the same library, and is short
if it is under 90% of the one that `advise` measured. Code for a step, and code that leaves out the
baseline's copies or planning, is only checked for its result.
"""

import os
import re
import sys
import time
from typing import Any

import cupy
import cupyx
import cupyx.scipy.fft
import jax
import numpy
import scipy.fft
import torch

import recipes

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_enable_x64", True)
MODULES = {"PyTorch": "torch.fft", "CuPy": "cupy.fft", "JAX": "jax.numpy.fft"}
ON_HOST = {"pinned", "overlap", "stay_on_cpu"}
# What tells the piece of a combination that has a change, where that decides its data.
MARKS = {"real": "From now on, keep", "keep_spectrum": "kept", "fuse": "fused", "pinned": "pin",
         "overlap": "pin"}


class Problem(recipes.Problem):
    """A problem with its data and its plain calls."""

    def make_input(self, like: "Problem") -> Any:
        """With its own type, and the size and batch of the other."""
        dtype = torch.float64 if self.precision == "f64" else torch.float32
        real = torch.randn(2, like.batch, *like.shape, dtype=dtype, device="cuda") / 64
        if self.kind == "c2r":
            return torch.fft.rfftn(real[0], dim=self.axes)
        return real[0] if self.kind == "r2c" else torch.complex(real[0], real[1])

    def call(self, module: str, x: str, axes: tuple[int, ...]) -> str:
        real = "" if self.kind == "c2c" else "r"
        forward = f"{module}.{real}fftn({x}, {self.shape}, {axes})"
        if self.inverse or self.convolves:
            spectrum = f"{forward} * h" if self.convolves else x
            return f"{module}.i{real}fftn({spectrum}, {self.shape}, {axes})"
        return forward

    def transform(self, x: Any, h: Any) -> Any:
        if self.kind == "r2c":
            x, h = x.real, h[..., :self.shape[-1] // 2 + 1]
        return eval(self.call("torch.fft", "x", self.axes), {"torch": torch, "x": x, "h": h})


def to_torch(y: Any) -> Any:
    if isinstance(y, list):
        return torch.cat([to_torch(part).reshape(-1) for part in y])
    return torch.as_tensor(numpy.array(y) if isinstance(y, jax.Array) else y, device="cuda")


def scope_of(library: str, on_host: bool, **arrays: Any) -> dict[str, Any]:
    def convert(array: Any, to_host: bool) -> Any:
        if library == "PyTorch":
            return array.cpu() if to_host else array.clone()
        if to_host:
            return array.cpu().numpy()
        if library == "CuPy":
            return cupy.array(array)
        return jax.dlpack.from_dlpack(array.contiguous())

    scope = {name: convert(it, on_host and name != "h") for name, it in arrays.items()}
    torch.cuda.synchronize()
    return {**{it.__name__: it for it in (torch, cupy, cupyx, jax, scipy)}, "i": 0, **scope}


def repeat(code: Any, scope: dict[str, Any], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        exec(code, scope)
    jax.block_until_ready(scope["y"])
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / count


def seconds_of(step: str, scope: dict[str, Any]) -> float:
    code = compile(step, "<recipe>", "exec")
    count = 1 + int(0.005 / min(repeat(code, scope, 1) for _ in range(2)))
    return min(repeat(code, scope, count) for _ in range(2))


def plain_seconds(library: str, baseline: dict[str, Any]) -> float:
    problem = Problem(baseline["problem"])
    x = problem.make_input(problem)
    item, axes = "x[j]", problem.axes
    if problem.batch_last:
        x, item = x.movedim(0, -1).contiguous(), "x[..., j]"
        axes = tuple(axis - 1 for axis in axes)
    step = "y = " + problem.call(MODULES[library], "x", axes)
    plain = jax.jit(eval("lambda x, h: " + problem.call(MODULES["JAX"], "x", axes)))
    if library == "JAX":
        step = "y = plain(x, h)"
    if "batch_per_call" in baseline:
        call = problem.call(MODULES[library], item, problem.axes)
        step = f"y = [{call} for j in range({problem.batch})]"
    on_host = baseline["input"] != "resident"
    if on_host:
        trip = {"PyTorch": ("x.cuda()", "y.copy_({})"),
                "CuPy": ("cupy.asarray(x)", "{}.get(out=y)"),
                "JAX": ("jax.device_put(x)", "y = jax.device_get({})")}[library]
        step = trip[1].format(problem.call(MODULES[library], trip[0], axes))
    h = make_filter(problem, problem)
    y = problem.transform(x, h) if on_host else h
    scope = scope_of(library, on_host, x=x, y=y, h=h)
    return seconds_of(step, {"plain": plain, **scope}) / problem.batch


def make_filter(given: Problem, like: Problem) -> Any:
    bins = like.shape[:-1] + [like.shape[-1] // 2 + 1 if given.kind == "r2c" else like.shape[-1]]
    dtype = torch.complex128 if given.precision == "f64" else torch.complex64
    return torch.randn(bins, dtype=dtype, device="cuda")


def run(piece: recipes.Piece) -> str:
    advice, experiment, library, code = piece.advice, piece.experiment, piece.library, piece.code
    changes = {change for change in experiment["change"].split("+")
               if re.search(MARKS.get(change, ""), code)}
    candidate = Problem(piece.spelling)
    given = Problem(advice["baseline"]["problem"])
    is_step = "step" in advice
    if is_step:
        given = Problem(piece.spelling)
        given.kind = "c2c" if "real" in changes else given.kind
    x, h = given.make_input(candidate), make_filter(given, candidate)
    expected = candidate.transform(x, h)
    if changes & {"keep_spectrum", "fuse"}:
        h = x.real.clone() if candidate.kind == "r2c" else x.clone()
    if "keep_spectrum" in changes:
        expected = expected * expected
    if 'norm="forward"' in code:
        expected = expected * numpy.prod(candidate.shape)
    looped = "batch_per_call" in experiment["candidate"] and "overlap" not in changes
    if candidate.batch_last:
        x = x.movedim(0, -1).contiguous()
        expected = expected if looped else expected.movedim(0, -1)
    scope = scope_of(library, bool(changes & ON_HOST), x=x, y=torch.zeros_like(expected), h=h)
    exec("def step(x): return " + candidate.call(MODULES[library], "x", candidate.axes), scope)
    once, _, step = code.rpartition("# In each step:")
    exec(once, scope)
    repeat(step, scope, 1)
    if not re.search(r"^[^#\n]*(fft\w*|step)\(", code, re.MULTILINE):
        return "ran, and has no transform"
    result = to_torch(scope["y"]).to(expected.dtype).reshape(expected.shape)
    error = float((result - expected).norm() / expected.norm())
    if experiment.get("largest_f16_amplitude", 1) < 1 and not result.isfinite().all():
        return "overflows, as the advice warns"
    if not error < (1e-2 if candidate.precision == "f16" else 1e-4):
        raise ValueError(f"its error is {error:.1e}")
    lacks_copies = advice["baseline"].get("input", "resident") != "resident" and not changes & {
        *ON_HOST, "keep_on_device"}
    is_whole = code == experiment["how_to"][library]
    if is_step or lacks_copies or advice["baseline"].get("replans") or not is_whole:
        return "right"
    gain = plain_seconds(library, advice["baseline"]) * candidate.batch / seconds_of(step, scope)
    verdict = "enough" if gain >= 0.9 * experiment["speedup"] else "SHORT"
    return f"right, {gain:.2f}x of {experiment['speedup']:.2f}x, {verdict}"


def main() -> int:
    outcomes = []
    for piece in recipes.pieces_in(sys.argv[1:], MODULES):
        try:
            outcome = run(piece)
        except Exception as error:  # Whatever a library raises is a finding.
            outcome = f"FAILED: {error!r:.300}"
        torch.cuda.set_sync_debug_mode("default")
        outcomes.append(outcome)
        print(f"{piece}: {outcome}", flush=True)
    failed, enough, short = (sum(word in it for it in outcomes)
                             for word in ("FAILED", "enough", "SHORT"))
    print(f"{len(outcomes) - failed} of {len(outcomes)} are right, "
          f"and {enough} of {enough + short} gain enough.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
