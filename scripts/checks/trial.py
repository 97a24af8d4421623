"""Runs the program on an input, and reads what it wrote."""

import dataclasses
import json
import math
import pathlib
from typing import Any, Callable, Iterator

import h5py
import numpy

from checks.program import INPUTS, each, seam

Array = Any  # of NumPy


@dataclasses.dataclass
class Figure:
    """A measured number and the range that it must lie in."""

    name: str
    value: float
    least: float = -math.inf
    greatest: float = math.inf

    def passes(self) -> bool:
        return bool(self.least <= self.value <= self.greatest)

    def __str__(self) -> str:
        verdict = "ok" if self.passes() else "FAILED"
        return f"{verdict:7}{self.name}: {self.value:.4g} (from {self.least:g} to {self.greatest:g})"


class MissingReference(Exception):
    pass


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value)


@dataclasses.dataclass
class Result:
    report: dict[str, Any]

    def field(self, name: str) -> Array:
        with h5py.File(self.report["snapshots"][-1]) as file:
            return file[name][...].astype(float)

    def centres(self, name: str) -> list[Array]:
        """The x, y and z of a field's points."""
        with h5py.File(self.report["snapshots"][-1]) as file:
            axes = zip(file[name].attrs["first_point"], file.attrs["spacing"], reversed(file[name].shape))
            lines = [first + spacing * numpy.arange(count) for first, spacing, count in axes]
        return list(reversed(numpy.meshgrid(*reversed(lines), indexing="ij", sparse=True)))

    def series(self, name: str) -> Array:
        with h5py.File(self.report["time_series"]) as file:
            return file[name][...].astype(float)


@dataclasses.dataclass
class Trial:
    program: str
    folder: pathlib.Path
    references: pathlib.Path
    is_full: bool = False
    runs: int = 0

    def size(self, small: int, full: int) -> int:
        return full if self.is_full else small

    def run(self, name: str, **keys: Any) -> Result:
        """Runs a file of inputs/. Each key replaces one of the file's, with two underscores for a dot."""
        self.runs += 1
        output = self.folder / f"run{self.runs}"
        settings = each("--set", [f"{key.replace('__', '.')}={as_toml(value)}" for key, value in keys.items()])
        arguments = ["run", str(INPUTS / f"{name}.toml"), "--output", str(output), *settings]
        return Result(seam(self.program, str(output / "run"), *arguments))

    def reference(self, name: str) -> pathlib.Path:
        if not (self.references / name).exists():
            raise MissingReference(f"needs {name} in the folder of references")
        return self.references / name


Check = Callable[[Trial], Iterator[Figure]]


def relative_error(found: Array, expected: Array) -> float:
    return float(numpy.linalg.norm(found - expected) / numpy.linalg.norm(expected))


def order_of(error: Callable[[int], float], cells: int) -> float:
    return math.log2(error(cells) / error(2 * cells))
