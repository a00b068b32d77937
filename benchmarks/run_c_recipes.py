"""Compiles and runs the C code of `fftprof advise --format json`, and checks its results.

Usage: run_c_recipes.py ADVICE.json...

It needs g++ and NumPy, and skips code whose library has no header here. The code is not timed,
because it makes the calls that `advise` timed.
"""

import ctypes
import math
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy

from recipes import Piece, Problem, pieces_in

CUDA = ["-I/usr/local/cuda/include", "-L/usr/local/cuda/lib64", "-L/usr/local/cuda/lib64/stubs",
        "-Wl,-rpath,/usr/local/cuda/lib64", "-lcudart"]
LIBRARIES = {
    "cuFFT": ("cufftXt.h", "cufftHandle", [*CUDA, "-lcufft"]),
    "VkFFT": ("vkFFT.h", "VkFFTApplication", [*CUDA, "-DVKFFT_BACKEND=1", "-lcuda", "-lnvrtc"]),
    "FFTW": ("fftw3.h", "fftw_plan",
             ["-lfftw3_threads", "-lfftw3", "-lfftw3f_threads", "-lfftw3f"])}
TOLERANCES = {"f64": 1e-10, "f32": 1e-4, "f16": 1e-2, "bf16": 5e-2}

# The filter of a convolution is all ones.
PROGRAM = """
#include <cstdlib>
#include <cstring>
#include <{header}>
void multiply(void*, void*) {{}}
// So that a buffer has whichever type a call needs.
struct Buffer {{ void* data; template <class T> operator T*() const {{ return (T*)data; }} }};
extern "C" int Run(void* input, size_t x_bytes, void* output, size_t y_bytes, size_t chunks) {{
  {plan} plan{{}}, inverse{{}};
  size_t step = 0;
  {body}
}}
"""
ON_CPU = """
  Buffer x{{aligned_alloc(64, x_bytes)}}, y{{{in_place} ? x.data : aligned_alloc(64, y_bytes)}};
  Buffer spectrum{{aligned_alloc(64, 2 * x_bytes + 64)}}, h{{}};
  {once}
  memcpy(x, input, x_bytes);
  {step}
  memcpy(output, y, y_bytes);
  return 0;
"""
ON_GPU = """
  {input} *dx, *x = ({input}*)input; {output} *dy, *y = ({output}*)output; Buffer spectrum, h{{}};
  cudaMalloc(&dx, x_bytes); cudaMalloc(&dy, y_bytes); cudaMalloc(&spectrum.data, 2 * x_bytes + 64);
  cudaMemset(dy, 0, y_bytes);
  if (!{on_host}) {{
    cudaMemcpy(x = dx, input, x_bytes, cudaMemcpyDefault);
    y = {in_place} ? ({output}*)dx : dy;
  }}
  int device = 0; cudaStream_t up, run, down; cudaEvent_t done; cudaGraph_t graph;
  cudaGraphExec_t replay; cudaEventCreate(&done);
  cudaStreamCreate(&up); cudaStreamCreate(&run); cudaStreamCreate(&down);
  {once}
  {step}
  cudaDeviceSynchronize();
  if (!{on_host}) cudaMemcpy(output, y, y_bytes, cudaMemcpyDefault);
  return cudaGetLastError();
"""


class Array:
    """The buffer of one side of a transform, where `side` is "i" or "o"."""

    def __init__(self, problem: Problem, side: str, batch: int) -> None:
        self.is_real = problem.kind == ("r2c" if side == "i" or problem.convolves else "c2r")
        self.precision = problem.precision
        bins = problem.shape[-1] // 2 + 1
        is_whole = self.is_real or problem.kind == "c2c"
        self.shape = [*problem.shape[:-1], problem.shape[-1] if is_whole else bins]
        row = 2 * bins if self.is_real and "inplace" in problem.parts else self.shape[-1]
        embed = [*self.shape[:-1], row]
        given = dict(re.findall(rf"-{side}([sd])(\d+)", "-".join(problem.parts)))
        stride = int(given.get("s", 1))
        pitches = [stride * math.prod(embed[axis + 1:]) for axis in range(len(embed))]
        distance = int(given.get("d", stride * math.prod(embed)))
        dtype = numpy.dtype({"f64": "f8", "f32": "f4", "f16": "f2", "bf16": "u2"}[self.precision])
        width = 1 if self.is_real else 2
        self.data = numpy.zeros(width * (batch * distance + stride * math.prod(embed)), dtype)
        self.items = numpy.lib.stride_tricks.as_strided(
            self.data, (batch, *self.shape, width),
            [dtype.itemsize * it for it in (*(width * it for it in (distance, *pitches)), 1)])
        name = {"f64": ("double", "double2"), "f32": ("float", "float2")}
        self.c_type = name.get(self.precision, ("short", "short2"))[width - 1]

    def put(self, item: int, values: Any) -> None:
        parts = numpy.stack([values.real] if self.is_real else [values.real, values.imag], -1)
        is_bf16 = self.precision == "bf16"
        self.items[item] = parts.astype("f4").view("u4") >> 16 if is_bf16 else parts

    def get(self, item: int) -> Any:
        parts = self.items[item]
        if self.precision == "bf16":
            parts = (parts.astype("u4") << 16).view("f4")
        parts = parts.astype("f8")
        return parts[..., 0] if self.is_real else parts[..., 0] + 1j * parts[..., 1]


def expected_of(problem: Problem, x: Any) -> Any:
    if problem.convolves:
        return x * math.prod(problem.shape)
    if problem.kind == "c2r":
        return numpy.fft.irfftn(x, problem.shape, problem.axes, norm="forward")
    if problem.kind == "r2c":
        return numpy.fft.rfftn(x)
    return numpy.fft.ifftn(x, norm="forward") if problem.inverse else numpy.fft.fftn(x)


def compiled(piece: Piece, problem: Problem, x: Array, y: Array) -> Any:
    header, plan, flags = LIBRARIES[piece.library]
    once, _, step = piece.code.rpartition("// In each step:")
    on_cpu = piece.library == "FFTW"
    body = (ON_CPU if on_cpu else ON_GPU).format(
        once=once, step=step, input=x.c_type, output=y.c_type,
        in_place=int("inplace" in problem.parts), on_host=int("cudaHostRegister" in piece.code))
    if on_cpu and problem.precision == "f32":
        plan = "fftwf_plan"
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["g++", "-shared", "-fPIC", "-w", "-o", f"{folder}/recipe.so", "-xc++", "-", *flags],
            input=PROGRAM.format(header=header, plan=plan, body=body), text=True,
            capture_output=True)
        if f"{header}: No such file" in done.stderr:
            return None
        if done.returncode:
            raise ValueError(done.stderr)
        return ctypes.CDLL(f"{folder}/recipe.so").Run


def run(piece: Piece) -> str:
    if "Transpose" in piece.code:
        return "SKIPPED: it leaves the transposes to the user"
    problem, candidate = Problem(piece.spelling), piece.experiment["candidate"]
    batch = problem.batch
    if "step" not in piece.advice and batch == Problem(piece.advice["baseline"]["problem"]).batch:
        batch = max(batch, Problem(piece.advice["problem"]).batch)
    per_call = candidate.get("batch_per_call", batch)
    chunks = batch // per_call if "chunks" in piece.code else 1
    x, y = Array(problem, "i", batch), Array(problem, "o", batch)
    function = compiled(piece, problem, x, y)
    if function is None:
        return "SKIPPED: the library's header is not installed"
    # The first and the last transform have data, which is small enough for half precision.
    items = {0, chunks * per_call - 1}
    for item in items:
        real, imaginary = numpy.random.default_rng(item).normal(0, 1 / 64, (2, *problem.shape))
        x.put(item, numpy.fft.rfftn(real, norm="ortho") if problem.kind == "c2r"
              else real + 1j * imaginary)
    expected = {item: expected_of(problem, x.get(item)) for item in items}
    if status := function(*map(ctypes.c_size_t, (x.data.ctypes.data, x.data.nbytes,
                                                 y.data.ctypes.data, y.data.nbytes, chunks))):
        raise ValueError(f"it leaves CUDA's error {status}")
    if not re.search(r"^[^/\n]*(Exec|execute|VkFFTAppend)", piece.code, re.MULTILINE):
        return "ran, and has no transform"
    error = max(numpy.linalg.norm(y.get(item) - it) / numpy.linalg.norm(it)
                for item, it in expected.items())
    if not error < TOLERANCES[problem.precision]:
        raise ValueError(f"its error is {error:.1e}")
    return "right"


def main() -> int:
    pieces = list(pieces_in(sys.argv[1:], LIBRARIES))
    outcomes = []
    # A process for each piece, since the code frees nothing.
    with ProcessPoolExecutor(12, max_tasks_per_child=1) as pool:
        for piece, future in [(it, pool.submit(run, it)) for it in pieces]:
            error = future.exception()
            outcomes.append(f"FAILED: {error!r:.600}" if error else future.result())
            print(f"{piece}: {outcomes[-1]}", flush=True)
    failed, skipped = (sum(word in it for it in outcomes) for word in ("FAILED", "SKIPPED"))
    ran = len(outcomes) - skipped
    print(f"{ran - failed} of {ran} pieces of C are right, and {skipped} were skipped.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
