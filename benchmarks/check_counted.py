"""Holds the bytes that `fftprof trace` counts against Nsight Compute's, and times both tools.

Usage: check_counted.py

The program is a filter in CuPy, which this file runs when it is given a number of steps. An
operation that differs by more than 5% fails the check. An earlier trace must have measured the
GPU's roofs.
"""

import csv
import json
import statistics
import subprocess
import sys
import time

STEPS = 500
NCU_STEPS = 10


def program(steps: int) -> None:
    import cupy
    images = cupy.arange(1 << 26, dtype="float32").reshape(256, 512, 512)

    def step() -> None:
        spectra = cupy.fft.fft2(images)
        abs(spectra * spectra)
    step()
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    cupy.cuda.Device().synchronize()
    print((time.perf_counter() - start) / steps * 1e6)


def run(steps: int, *tool: str) -> tuple[float, float]:
    """The microseconds of a step, and the seconds of the command."""
    start = time.perf_counter()
    output = subprocess.run([*tool, sys.executable, __file__, str(steps)], check=True,
                            capture_output=True, text=True).stdout
    return float(output), time.perf_counter() - start


def bytes_by_ncu() -> list[float]:
    """Of the last step's operations. The transform has two kernels."""
    with open("counted-ncu.csv") as file:
        rows = list(csv.DictReader(line for line in file if line.startswith('"')))
    cast, rows_pass, columns_pass, product, magnitude = (
        float(row["Metric Value"].replace(",", "")) for row in rows[-5:])
    return [cast, rows_pass + columns_pass, product, magnitude]


def main() -> bool:
    times: dict[str, list[tuple[float, float]]] = {"off": [], "on": []}
    for _ in range(3):
        for mode, runs in times.items():
            runs.append(run(STEPS, "fftprof", "trace", "--anonymous", "--counters", mode,
                            "-o", f"counted-{mode}.fftprof", "--"))
    times["ncu"] = [run(NCU_STEPS, "ncu", "--clock-control", "none", "--metrics", "dram__bytes.sum",
                        "--csv", "--print-units", "base", "--log-file", "counted-ncu.csv")]
    for mode, runs in times.items():
        step_us, command_s = (statistics.median(column) for column in zip(*runs))
        print(f"{mode}: a step takes {step_us:.1f} us, and the command {command_s:.2f} s")
    report = subprocess.run(["fftprof", "report", "counted-on.fftprof", "--format", "json"],
                            check=True, capture_output=True).stdout
    operations = [it for it in json.loads(report)["traces"][0]["loops"][0]["operations"]
                  if it["gpu_us"] > 0]
    right = True
    for operation, wanted in zip(operations, bytes_by_ncu(), strict=True):
        got = operation["dram"]["bytes"]
        print(f"{operation['name']}: {got / 1e6:.0f} MB, and {wanted / 1e6:.0f} MB by ncu")
        right &= abs(got / wanted - 1) <= 0.05
    return right


if __name__ == "__main__":
    if sys.argv[1:]:
        program(int(sys.argv[1]))
    else:
        sys.exit(not main())
