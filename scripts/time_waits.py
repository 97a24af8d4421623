#!/usr/bin/env python3
"""Times all that users wait for besides the stepping, on a small and a large cube, and prints a Markdown table.

A row is one command, from its start to its exit. The files go to a temporary folder within the current one,
which needs room for one field. They are read back from the system's cache.
"""

import argparse
import dataclasses
import os
import pathlib
import resource
import shutil
import sys
import tempfile
import time
from typing import Any, Iterator

import numpy
from checks.program import INPUTS, each, seam

BALL = "exp(-50*((x-0.5)^2 + (y-0.4)^2 + (z-0.3)^2))"


@dataclasses.dataclass
class Wait:
    name: str
    seconds: float
    processor_seconds: float
    report: dict[str, Any]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_field(file: pathlib.Path, cells: int) -> None:
    plane = numpy.random.default_rng(0).random((cells, cells), dtype=numpy.float32)
    with open(file, "wb") as stream:
        header = {"descr": plane.dtype.str, "fortran_order": False, "shape": (cells,) * 3}
        numpy.lib.format.write_array_header_1_0(stream, header)
        for _ in range(cells):
            stream.write(plane.data)


@dataclasses.dataclass
class Cube:
    label: str
    program: str
    cells: int
    flags: list[str]

    @property
    def output(self) -> str:
        return f"{self.label}-out"

    def time(self, name: str, command: str, *settings: str) -> Wait:
        verb, *flags = command.split()
        keys = [f"grid.cells={[self.cells] * 3}", "time.steps=4", f"output.directory={self.output}", *settings]
        arguments = [verb, str(INPUTS / "speed3d.toml"), *each("--set", keys), *flags, *self.flags]
        begin, used = time.perf_counter(), processor_seconds()
        report = seam(self.program, "report", *arguments)
        return Wait(name, time.perf_counter() - begin, processor_seconds() - used, report)

    def starts(self) -> Iterator[Wait]:
        yield self.time("`run` of 4 steps from a constant", "run", "initial.temperature=1")
        yield self.time("from `sin(7*x) * cos(5*y) * exp(z)`", "run")
        yield self.time("from a Gaussian", "run", f"initial.temperature={BALL}")
        file = pathlib.Path(f"{self.label}.npy")
        write_field(file, self.cells)
        yield self.time("from a `.npy` file in f32", "run", f"initial.temperature={{file='{file}'}}")
        file.unlink()

    def walls(self) -> Iterator[Wait]:
        for wall in ["y*z", "y*z*t"]:
            settings = ["initial.temperature=1", "time.steps=40", f"boundary.x_low={{value='{wall}'}}"]
            yield self.time(f"`run` of 40 steps from a constant, with a wall of `{wall}`", "run", *settings)

    def files(self) -> Iterator[Wait]:
        yield self.time("`run` of 4 steps with a checkpoint", "run --resume")
        yield self.time("resuming from it, with no steps left", "run --resume")
        shutil.rmtree(self.output)
        yield (wait := self.time("`run` of 4 steps with a snapshot", "run", "output.fields=['temperature']"))
        yield self.time("from that snapshot", "run", f"initial.temperature={{file='{wait.report['snapshots'][0]}'}}")
        shutil.rmtree(self.output)

    def studies(self) -> Iterator[Wait]:
        yield self.time("`plan`", "plan")
        yield self.time("`verify` of 4 steps", "verify")
        yield self.time("`scale` of 4 steps on 1, 2 and 4 parts", "scale --parts 1,2,4 --repeats 1")
        yield self.time("`predict` for 1, 8 and 64 GPUs", "predict --machine nvlink4 --gpus 1,8,64")


GROUPS = {"starts": Cube.starts, "walls": Cube.walls, "files": Cube.files, "studies": Cube.studies}


def print_table(small: Cube, large: Cube, groups: list[str], limit: float) -> None:
    end = time.perf_counter() + limit
    print(f"| Seconds | {small.cells}³ | {large.cells}³ | Its set-up | Its stepping | Its processor time |")
    print("| --- " * 6 + "|")
    for group in groups:
        for brief, long in zip(GROUPS[group](small), GROUPS[group](large), strict=True):
            shares = [long.report.get(key) for key in ("setup_seconds", "wall_seconds")]
            figures = [brief.seconds, long.seconds, *shares, long.processor_seconds]
            cells = ["" if figure is None else f"{figure:.3g}" for figure in figures]
            print(f"| {' | '.join([long.name, *cells])} |", flush=True)
            if time.perf_counter() > end:
                sys.exit(f"stopped after {limit:g} s; raise --limit, or choose with --only")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=pathlib.Path, help="the path of seam")
    parser.add_argument("--small", type=int, default=32, help="cells along each axis")
    parser.add_argument("--large", type=int, default=512, help="likewise")
    parser.add_argument("--only", action="append", choices=GROUPS, help="may be repeated")
    parser.add_argument("--limit", type=float, default=60, help="seconds after which no further row is begun")
    parser.add_argument("--devices", help="as for seam")
    arguments = parser.parse_args()
    program = str(arguments.program.resolve())
    flags = ["--devices", arguments.devices] if arguments.devices else []
    small, large = (Cube(size, program, getattr(arguments, size), flags) for size in ("small", "large"))
    with tempfile.TemporaryDirectory(dir=pathlib.Path.cwd()) as folder:
        os.chdir(folder)
        print_table(small, large, arguments.only or list(GROUPS), arguments.limit)


if __name__ == "__main__":
    main()
