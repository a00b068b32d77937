"""Prints the time of one call in a PyTorch loop, to be run with and without a profiler.

Usage: torch_loop.py small|large [--profile]

`small` is bound by launches and `large` by memory bandwidth. --profile adds torch.profiler.
"""

import contextlib
import statistics
import sys
import time
from typing import Any, ContextManager

import torch

# The shape, and the calls in one round.
LOOPS = {"small": ((1024,), 3000), "large": ((16384, 4096), 300)}
ROUNDS = 9


def time_round(data: Any, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        torch.fft.fft(data)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls * 1e6


def main() -> None:
    shape, calls = LOOPS[sys.argv[1]]
    data = torch.randn(shape, dtype=torch.complex64, device="cuda")
    time_round(data, calls)
    profiler: ContextManager[Any] = contextlib.nullcontext()
    if "--profile" in sys.argv:
        profiler = torch.profiler.profile(record_shapes=True)
    with profiler:
        times = [time_round(data, calls) for _ in range(ROUNDS)]
    print(f"{statistics.median(times):.2f} us a call ({min(times):.2f} to {max(times):.2f})")


if __name__ == "__main__":
    main()
