#!/usr/bin/env python3
"""Checks predictions against runs on one GPU, and what the ledger costs. Run it in an empty folder.

A periodic wall with a named transport makes the GPU its own neighbour, so it works as one of many would.
"""

import argparse
import statistics

from checks.program import INPUTS, each, seam

LINKS = ["nvlink4", "pcie5", "pcie3", "pcie4-staged", "2GB/s,50us"]
BRIEF = ["--repeats", "3", "--seconds", "0.1"]
# Cells, periodic axes, and more flags.
GRIDS: list[tuple[list[int], str, list[str]]] = [
    ([1024, 1024, 256], "z", []),
    ([512, 512, 512], "xyz", []),
    ([701, 333, 217], "yz", []),
    ([256, 256, 256], "z", ["--overlap", "off"]),
    ([512, 512, 64], "z", ["--overlap", "on"]),
    ([128, 128, 128], "xyz", []),
    ([512, 512, 512], "", ["--split", "1x2x4"]),
    ([384, 640, 100], "z", []),
    ([16384, 2048], "y", []),
    ([3001, 2003], "xy", []),
    ([1024, 512], "y", []),
    ([300, 200], "xy", ["--fuse", "8"]),
]
# What the ledger costs is measured on these.
LEDGER_CASES: list[tuple[list[int], str, int, list[str]]] = [
    ([512, 512, 512], "", 4000, []),
    ([512, 512, 512], "z", 4000, ["--transport", "staged"]),
    ([512, 512, 512], "", 4000, ["--parts", "8"]),
    ([64, 64, 64], "", 80000, []),
    ([64, 64], "", 400000, []),
    ([64, 64], "", 400000, ["--graphs", "off"]),
    ([32, 32, 32], "z", 100000, ["--graphs", "off", "--fuse", "1"]),
    ([1024, 512], "", 200000, ["--split", "4x2", "--devices", "0,0,0,0,0,0,0,0"]),
]


def problem(cells: list[int], periodic: str, steps: int) -> list[str]:
    settings = [f"grid.cells={cells}", f"time.steps={steps}"]
    settings += ["boundary={all='periodic'}"] if "x" in periodic else [f"boundary.{axis}=periodic" for axis in periodic]
    return [str(INPUTS / f"speed{len(cells)}d.toml"), *each("--set", settings)]


def check_predictions(program: str) -> None:
    print(f"{'cells':<16}{'periodic':<9}{'link':<14}{'run us':>10}{'link':>6}{'predicted':>11}{'link':>6}{'error':>8}")
    for number, (cells, periodic, flags) in enumerate(GRIDS):
        for transport, links, machines in [("copy", LINKS, LINKS), ("staged", ["none"], ["card.json"])]:
            case = [*problem(cells, periodic, 10**6), *flags, "--transport", transport, "--devices", "0"]
            parts = [] if "--split" in flags else ["--parts", "1"]
            name = f"{number}-{transport}"
            if transport == "staged":  # the link's rate drifts on a host that others use too
                seam(program, "card", "links", "--devices", "0")
            runs = seam(program, name, "scale", *case, *parts, *BRIEF, *each("--link", links))
            models = seam(program, name + "-model", "predict", *case, "--gpus", "1", *each("--machine", machines))
            for link, run, model in zip(links, runs["series"], models["series"]):
                points = [run["points"][0], model["points"][0]]
                times = [point["seconds_per_step"] for point in points]
                shares = [point["seconds"]["link"] / point["seconds_per_step"] for point in points]
                print(
                    f"{'x'.join(map(str, cells)):<16}{periodic:<9}{'real PCIe' if link == 'none' else link:<14}"
                    f"{1e6 * times[0]:>10.1f}{shares[0]:>6.0%}{1e6 * times[1]:>11.1f}{shares[1]:>6.0%}"
                    f"{times[1] / times[0] - 1:>+8.1%}",
                    flush=True,
                )


def check_ledger(program: str) -> None:
    print(f"{'cells':<16}{'off, us':>10}{'cost':>8}{'entries over wall time':>24}")
    for cells, periodic, steps, flags in LEDGER_CASES:
        case = ["run", *problem(cells, periodic, steps), *flags, "--ledger"]
        pairs = [(seam(program, "off", *case, "off"), seam(program, "on", *case, "auto")) for _ in range(3)]
        off, on = (statistics.median(pair[i]["wall_seconds"] for pair in pairs) for i in (0, 1))
        sums = [sum(part["seconds"].values()) / run["wall_seconds"] for _, run in pairs for part in run["parts"]]
        print(
            f"{'x'.join(map(str, cells)):<16}{1e6 * off / steps:>10.2f}{on / off - 1:>+8.1%}"
            f"{min(sums):>14.4f} to {max(sums):.4f}  {' '.join(flags)}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of seam")
    parser.add_argument("check", choices=["predictions", "ledger"])
    arguments = parser.parse_args()
    if arguments.check == "ledger":
        check_ledger(arguments.program)
    else:
        check_predictions(arguments.program)


if __name__ == "__main__":
    main()
