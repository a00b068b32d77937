"""Holds the loop speed-ups of `fftprof advise` against those that the real remedies gave.

Usage: check_advice.py [NAME...]

It advises on recorded traces of cause_programs.py, one for each program, and writes the results
into the current folder. The traces and the known gains are from an H100, so it checks nothing on
another card. A gain is right if it is within 10 points of the share of the step that the remedy
saved.
"""

import json
import subprocess
import sys
from pathlib import Path

CAUSES = Path(__file__).resolve().parents[1] / "tests/fixtures/v1/causes"
CHANGES = {
    "real_input": "real", "widened_precision": "precision", "repeated_transform": "keep_spectrum",
    "split_axes": "one_plan", "host_wait": "no_wait", "costly_api": "keep_buffers",
    "awkward_size": "size", "unfused_kernels": "fuse", "neighbour_kernels": "drop_neighbours",
    "serial_copies": "overlap", "pageable_copies": "pinned", "unbatched_loop": "one_batch"}


def check(name: str, change: str, known: float) -> bool:
    output = Path(f"step-{name}.json")
    with output.open("w") as file:
        subprocess.run(["fftprof", "advise", CAUSES / f"{name}.fftprof", "--anonymous", "--budget",
                        "4", "-o", output.with_suffix(".fftprof"), "--format", "json"],
                       check=True, stdout=file)
    advice = json.loads(output.read_text())["advice"][0]
    if "H100" not in advice["device"]:
        print("SKIPPED: the known gains are those of an H100")
        sys.exit(0)
    if "step" not in advice:
        print(f"{name}: there is no replica; MISSED")
        return False
    gain = next((it["loop_speedup"] for it in advice["experiments"]
                 if it["change"] == change and it["outcome"] == "recommended"), 1)
    is_right = bool(abs(1 / gain - 1 / known) <= 0.1)
    replica = advice["baseline_us"] / advice["step"]["step_us"]
    print(f"{name}: the replica takes {replica:.0%} of the step; {change} gives {gain:.2f}x, and "
          f"the remedy {known:.2f}x{'' if is_right else '; MISSED'}", flush=True)
    return is_right


def main(names: list[str]) -> bool:
    cases: dict[str, tuple[str, str, float]] = {}
    for line in (CAUSES / "known.txt").read_text().splitlines():
        name, cause, gain = (line.split() + ["", "", ""])[:3]
        program = name.split("-")[0]
        is_known = cause in CHANGES and gain != "-" and (CAUSES / f"{name}.fftprof").exists()
        if is_known and (not names or program in names):
            cases.setdefault(program, (name, CHANGES[cause], float(gain)))
    right = sum(check(*case) for case in cases.values())
    print(f"{right} of {len(cases)} are right.")
    return right >= 0.75 * len(cases)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
