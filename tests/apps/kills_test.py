"""Runs that are killed at random moments, and resumed on other layouts. SEAM_KILLS sets how many."""

import collections
import os
import random
import shutil
import time
import unittest

from cases import CASES
from program import settings
from runs import HAS_MPI, RunsTest, kill


class Kills(RunsTest):
    def layout(self, choices):
        self.ranks = choices.choice([1, 1, 1, 1, 2, 3] if HAS_MPI else [1])
        split = choices.choice(["1x1", "2x1", "1x3", "2x2"][self.ranks - 1:])
        split += "x" + choices.choice("12") if "heat" in self.input.read_text() else ""
        fuse, overlap = choices.choice(["auto", 1, 3]), choices.choice(["on", "off"])
        return ["--split", split, "--fuse", fuse, "--overlap", overlap]

    def kill_within(self, seconds, choices, flags):
        """Returns whether the run was still going."""
        job = self.start(*flags, *self.layout(choices))
        # Most layouts are slower than the one that `seconds` is from, and would die before their first checkpoint.
        waits = choices.random() < 0.9
        while waits and job.poll() is None and not self.names("checkpoint*h5"):
            time.sleep(0.002)
        time.sleep(choices.uniform(0, seconds))
        was_going = job.poll() is None
        kill(job)
        return was_going

    def test_every_solver_ends_as_if_unbroken(self):
        runs = int(os.environ.get("SEAM_KILLS", 12))
        tally = collections.Counter()
        for number, solver in enumerate(CASES):
            self.use(solver)
            self.ranks = 1
            flags = settings("output.every=120", "output.checkpoint_every=53", "output.checkpoint_seconds=0.01")
            expected = self.result("run", *flags, "--output", solver)
            for seed in range(number, runs, len(CASES)):
                with self.subTest(solver=solver, seed=seed):
                    choices = random.Random(seed)
                    seconds = expected["wall_seconds"]
                    while True:
                        shutil.rmtree(self.folder / "out", ignore_errors=True)
                        if self.kill_within(seconds, choices, flags):
                            break
                    if choices.random() < 0.3:
                        self.kill_within(seconds / 2, choices, [*flags, "--resume"])
                    tally["within a write"] += bool(self.names("*.part"))
                    actual = self.result("run", *flags, "--resume", *self.layout(choices))
                    self.assert_same_results(actual, expected)
                    self.assertEqual(self.names("*.part") + self.names(".*"), [])
                    tally["resumed" if "resuming from" in self.printed else "started afresh"] += 1
        print(dict(tally))
        self.assertGreater(tally["resumed"], 0)


if __name__ == "__main__":
    unittest.main()
