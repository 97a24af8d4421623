"""Starts long runs, ends them, and compares what they leave."""

import contextlib
import os
import signal
import subprocess
import time

import cases
import h5py
import numpy as np
from program import ProgramTest

HAS_MPI = os.environ["SEAM_HAS_MPI"] == "TRUE"


def datasets_in(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[()]} if isinstance(item, h5py.Dataset) else {}))
    return found


def processes_of(job):
    """mpirun gives each rank a process group of its own, within its session."""
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            if os.getsid(pid) == job.pid and os.readlink(f"/proc/{pid}/exe"):
                found.append(pid)
    return found


def kill(job):
    while pids := processes_of(job):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    job.communicate()


class RunsTest(ProgramTest):
    ranks = 1

    def use(self, solver):
        self.input.write_text(cases.text_of(solver))

    def command(self, arguments):
        launcher = [os.environ["SEAM_MPIEXEC"], "-n", str(self.ranks)] if self.ranks > 1 else []
        return launcher + super().command(arguments)

    def start(self, *flags):
        """Returns once the run has its plan."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = self.command(["run", self.input, *flags])
        job = subprocess.Popen(command, cwd=self.folder, env=self.env, start_new_session=True, **pipes)
        self.addCleanup(lambda: job.returncode is not None or kill(job))
        if not job.stdout.readline():
            self.fail(job.communicate()[1])
        return job

    def wait_for(self, job, pattern):
        while not list(self.folder.glob(pattern)):
            self.assertIsNone(job.poll())
            time.sleep(0.01)

    def names(self, pattern="*", folder="out/case"):
        return sorted(path.name for path in (self.folder / folder).glob(pattern))

    def contents(self, pattern="*", folder="out/case"):
        return {name: (self.folder / folder / name).read_bytes() for name in self.names(pattern, folder)}

    def assert_same_results(self, actual, expected):
        for key in ("checksum", "steps", "time", "scalars"):
            self.assertEqual(actual[key], expected[key], key)
        files = [[*run["snapshots"], *filter(None, [run["time_series"]])] for run in (actual, expected)]
        self.assertEqual(*[list(map(os.path.basename, paths)) for paths in files])
        for pair in zip(*files):
            np.testing.assert_equal(*[datasets_in(self.folder / path) for path in pair])
