"""Runs the program that SEAM names, as a user does, in a fresh folder."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

HEAT = """
solver = "heat"
[grid]
cells = [12, 7, 5]
size = [3.0, 3.5, 10.0]
[time]
steps = 10
dt = 0.01
[heat]
diffusivity = 1
[initial]
temperature = "x + 10 * y + 1000 * z"
[boundary]
all = { value = 0 }
"""


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.input = self.folder / "case.toml"
        self.input.write_text(HEAT)

    def seam(self, *arguments, status=0, **options):
        done = subprocess.run(
            [os.environ["SEAM"], *map(str, arguments)], cwd=self.folder, capture_output=True, text=True, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def result(self, command, *flags):
        self.seam(command, self.input, "--json", "result.json", *flags)
        return json.loads((self.folder / "result.json").read_text())

    def refusal(self, *flags, **options):
        return self.seam("run", self.input, *flags, status=2, **options).stderr
