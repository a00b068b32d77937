"""The pieces of code in the output of `fftprof advise --format json`."""

import json
import re
from dataclasses import dataclass
from typing import Any, Iterable, Iterator


class Problem:
    """The parts of a problem's spelling that the code depends on."""

    def __init__(self, spelling: str) -> None:
        self.parts = spelling.split("-")
        self.kind, self.precision = self.parts[:2]
        self.shape = [int(length) for length in self.parts[2].split("x")]
        self.batch = int(self.parts[3][1:])
        self.inverse = "inverse" in self.parts or self.kind == "c2r"
        self.convolves = "conv" in self.parts
        self.batch_last = "id1" in self.parts and self.batch > 1
        self.axes = tuple(range(-len(self.shape), 0))


@dataclass
class Piece:
    """The code in one library for some of an experiment's changes, which runs by itself."""

    advice: dict[str, Any]
    experiment: dict[str, Any]
    library: str
    spelling: str
    code: str

    def __str__(self) -> str:
        return f"{self.advice['problem']}, {self.experiment['change']}, {self.library}"


def pieces_in(paths: Iterable[str], libraries: Iterable[str]) -> Iterator[Piece]:
    for path in paths:
        with open(path, encoding="utf-8") as file:
            all_advice = json.load(file)["advice"]
        for advice in all_advice:
            for experiment in advice["experiments"]:
                for library, code in experiment.get("how_to", {}).items():
                    if library not in libraries or "has no way" in code:
                        continue
                    parts = [experiment["candidate"]["problem"],
                             *re.split(r"^(?:#|//) Also, for ([\w-]+).*\n", code, flags=re.M)]
                    for spelling, part in zip(parts[::2], parts[1::2]):
                        yield Piece(advice, experiment, library, spelling, part)
