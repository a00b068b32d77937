"""Runs the PyTorch and CuPy code of `fftprof advise --format json`, and checks its results.

Usage: run_recipes.py ADVICE.json...
"""

import json
import re
import sys
import time
from typing import Any

import cupy
import cupyx
import cupyx.scipy.fft
import scipy.fft
import torch

ON_HOST = ("pinned", "overlap", "stay_on_cpu")


class Problem:
    """The parts of a problem's spelling that the code depends on."""

    def __init__(self, spelling: str) -> None:
        parts = spelling.split("-")
        self.kind, self.precision = parts[:2]
        self.shape = [int(length) for length in parts[2].split("x")]
        self.batch = int(parts[3][1:])
        self.inverse = "inverse" in parts
        self.batch_last = "id1" in parts and self.batch > 1

    def make_input(self, batch: int) -> Any:
        dtype = torch.float64 if self.precision == "f64" else torch.float32
        real = torch.randn(2, batch, *self.shape, dtype=dtype, device="cuda") / 64
        if self.kind == "c2r":
            return torch.fft.rfftn(real[0], dim=self.axes())
        return real[0] if self.kind == "r2c" else torch.complex(real[0], real[1])

    def axes(self) -> list[int]:
        return list(range(-len(self.shape), 0))

    def transform(self, x: Any) -> Any:
        if self.kind == "r2c":
            return torch.fft.rfftn(x.real, self.shape, self.axes())
        if self.kind == "c2r":
            return torch.fft.irfftn(x, self.shape, self.axes())
        return (torch.fft.ifftn if self.inverse else torch.fft.fftn)(x, self.shape, self.axes())


def to_torch(y: Any, batch_axis: int) -> Any:
    if isinstance(y, list):
        return torch.stack([to_torch(part, batch_axis) for part in y], batch_axis)
    return torch.as_tensor(y, device="cuda")


def run(code: str, library: str, baseline: Problem, experiment: dict[str, Any]) -> str:
    change = experiment["change"]
    candidate = Problem(experiment["candidate"]["problem"])
    x = baseline.make_input(candidate.batch)
    expected = candidate.transform(x)
    if candidate.batch_last:
        x, expected = x.movedim(0, -1).contiguous(), expected.movedim(0, -1)
    seconds = 0.0
    # The first run makes the plan, as a graph needs.
    for _ in range(2):
        data = {"x": x.clone(), "y": torch.zeros_like(expected)}
        for name, array in data.items():
            if change in ON_HOST:
                data[name] = array.cpu() if library == "PyTorch" else array.cpu().numpy()
            elif library == "CuPy":
                data[name] = cupy.asarray(array)
        scope = {"torch": torch, "cupy": cupy, "cupyx": cupyx, "scipy": scipy, **data}
        if change == "graph":
            exec(re.findall(r"\by = .*", code)[0], dict(scope))
        torch.cuda.synchronize()
        start = time.perf_counter()
        exec(code, scope)
        torch.cuda.synchronize()
        seconds = time.perf_counter() - start
    if not re.search(r"^[^#\n]*fft\w*\(", code, re.MULTILINE):
        return "ran, and has no transform"
    result = to_torch(scope["y"], -1 if candidate.batch_last else 0).to(expected.dtype)
    error = float((result - expected).norm() / expected.norm())
    if experiment.get("largest_f16_amplitude", 1) < 1 and not result.isfinite().all():
        return "overflows, as the advice warns"
    if not error < (1e-2 if candidate.precision == "f16" else 1e-4):
        raise ValueError(f"its error is {error:.1e}")
    return f"right, {seconds * 1e6:.0f} us with its set-up"


def main() -> int:
    failures = 0
    for path in sys.argv[1:]:
        with open(path, encoding="utf-8") as file:
            all_advice = json.load(file)["advice"]
        for advice in all_advice:
            baseline = Problem(advice["baseline"]["problem"])
            for experiment in advice["experiments"]:
                for library in ("PyTorch", "CuPy"):
                    if (code := experiment.get("how_to", {}).get(library)) is None:
                        continue
                    try:
                        outcome = run(code, library, baseline, experiment)
                    except Exception as error:  # Whatever a library raises is a finding.
                        outcome = f"FAILED: {error!r}"
                        failures += 1
                    print(f"{advice['problem']}, {experiment['change']}, {library}: {outcome}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
