"""Calls the program. It needs only the standard library."""

import json
import pathlib
import subprocess
from typing import Any

INPUTS = pathlib.Path(__file__).resolve().parents[2] / "inputs"


def seam(program: str, name: str, *arguments: str) -> Any:
    """Returns what the command wrote to NAME.json."""
    subprocess.run([program, *arguments, "--json", name + ".json"], check=True, stdout=subprocess.DEVNULL)
    return json.loads(pathlib.Path(name + ".json").read_text())


def each(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
