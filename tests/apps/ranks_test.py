"""Several processes under a real mpirun, on CPU threads and on emulated GPUs."""

import json
import os
import pathlib
import signal
import subprocess
import time
import unittest

import h5py
import numpy as np
from program import INPUTS, ProgramTest, settings

PERIODIC = ["--set", "boundary.y=periodic", "--set", "time.steps=150", "--overwrite"]
YEE = """
solver = "yee"
precision = "f32"
grid.cells = [140, 130, 120]
time.steps = 2
initial.ex = "sin(9 * x + 7 * y * z)"
boundary = { all = "odd", z = "periodic" }
"""


class RanksTest(ProgramTest):
    def launch(self, *ranks):
        """Each rank is given as its environment, or all as their count."""
        self.ranks = [{}] * ranks[0] if isinstance(ranks[0], int) else ranks

    def command(self, arguments):
        own = super().command(arguments)
        if not getattr(self, "ranks", None):
            return own
        apps = [[":", "-n", "1", "env", *(f"{k}={v}" for k, v in rank.items()), *own] for rank in self.ranks]
        return [os.environ["SEAM_MPIEXEC"], *sum(apps, [])[1:]]

    def only_message(self, stderr):
        messages = [line for line in stderr.splitlines() if line.startswith("seam: ")]
        self.assertEqual(len(messages), 1, stderr)
        return messages[0]


class SameResults(RanksTest):
    def test_every_transport_gives_the_checksum_of_one_process(self):
        checksum = self.result("run", *PERIODIC)["checksum"]
        for ranks, transport, flags in [
            (1, "mpi", ["--parts", 2]),
            (2, "auto", []),
            (2, "direct", ["--graphs", "on", "--fuse", 1, "--parts", 6]),
            (3, "copy", ["--overlap", "on", "--fuse", 2]),
            (3, "staged", ["--graphs", "on", "--fuse", 2, "--split", "1x3x1"]),
            (4, "mpi", ["--split", "3x2x1", "--overlap", "on"]),
        ]:
            with self.subTest(ranks=ranks, transport=transport):
                self.launch(ranks)
                result = self.result("run", *PERIODIC, "--transport", transport, *flags)
                self.assertEqual(result["checksum"], checksum)
                self.assertEqual({part["rank"] for part in result["parts"]}, set(range(ranks)))
                self.assertTrue(all(part["seconds"]["compute"] > 0 for part in result["parts"]))
                self.assertTrue(all(link["messages"] > 0 for link in result["links"]))
                self.assertTrue(transport == "auto" or {link["transport"] for link in result["links"]} == {transport})
                self.assertEqual(result["steps_in_graphs"] > 0, "--graphs" in flags)
                self.assertEqual(self.printed.count("checksum"), 1)

    def test_a_study_and_a_trace_cover_all_ranks(self):
        self.launch(2)
        flags = ["--transport", "mpi", "--link", "1GB/s,2ms", "--fuse", 1]
        (series,) = self.result("scale", *flags, "--parts", "2,4", "--repeats", 1)["series"]
        self.assertEqual((series["basis"], [point["parts"] for point in series["points"]]), ("emulated", [2, 4]))
        self.assertTrue(all(point["seconds"]["link"] > 1.9e-3 for point in series["points"]))
        self.seam("run", self.input, *flags, "--trace", "trace.json")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual({event["pid"] for event in events if event["name"] == "link"}, {1, 2})

    def test_snapshots_are_those_of_one_process(self):
        self.input.write_text(YEE)  # large enough to be sent in several chunks
        self.seam("run", self.input, "--output", "one", "--set", "output.every=2")
        self.launch(3)
        self.seam("run", self.input, "--output", "three", "--set", "output.every=2", "--split", "2x2x2")
        names = sorted(path.name for path in (self.folder / "one").iterdir())
        self.assertEqual(sorted(path.name for path in (self.folder / "three").iterdir()), names)
        for name in names:
            one, three = self.folder / "one" / name, self.folder / "three" / name
            if not name.endswith(".h5"):
                self.assertEqual(three.read_bytes(), one.read_bytes())
                continue
            with h5py.File(one) as expected, h5py.File(three) as actual:
                self.assertEqual(list(actual), ["ex", "ey", "ez", "hx", "hy", "hz"])
                for field in expected:
                    np.testing.assert_array_equal(actual[field], expected[field])

    def test_a_loop_ends_in_all_ranks_at_once(self):
        self.input.write_text("""
            solver = "relax"
            grid.cells = [12, 9, 8]
            time = { steps = 3, dt = 1 }
            relax.tolerance = 1e-6
            initial.u = "x > 0.8"
            boundary.all = "even"
            output.fields = []""")
        checksum = self.result("run")["checksum"]
        self.launch(3)
        self.assertEqual(self.result("run", "--split", "4x1x1")["checksum"], checksum)

    def test_verify_and_links_work_across_ranks(self):
        self.launch(2)
        cases = self.result("verify", "--devices", "cpu", "--parts", 2)["cases"]
        self.assertEqual({case["transport"] for case in cases}, {"direct", "copy", "staged", "mpi"})
        pair = self.json_of("links", "--devices", "cpu")["pairs"][0]
        self.assertEqual({entry["transport"] for entry in pair["measurements"]}, {"direct", "copy", "staged", "mpi"})


class Failures(RanksTest):
    def test_wrong_input_is_said_once(self):
        self.launch(3)
        for flags, words in [
            (["--set", "time.stesp=1"], "did you mean steps?"),
            (["--frobnicate"], "--frobnicate"),
            (["--parts", 2], "cannot keep 3 ranks busy"),
            (["--split", "3x1x1", "--set", "initial.temperature=sqrt(2.5 - x)"], "in rank 2: "),
        ]:
            with self.subTest(flags):
                self.assertIn(words, self.only_message(self.refusal(*flags)))

    def test_a_snapshot_that_cannot_be_written_ends_all_ranks(self):
        (self.folder / "out/case/snapshot_00000005.h5/in the way").mkdir(parents=True)
        self.launch(2)
        failure = self.seam("run", self.input, "--set", "output.every=5", "--resume", status=1)
        self.assertIn("cannot write out/case/snapshot_00000005.h5", self.only_message(failure.stderr))

    def signal_in_mid_run(self, rank, number):
        self.launch(3)
        flags = ["--set", "time.steps=1e11", "--set", "output.every=1e10", "--timeout", 2, "--output", f"out{rank}"]
        command = self.command(["run", self.input, "--devices", "cpu", *flags])
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **pipes) as job:
            try:
                while job.poll() is None and not (self.folder / f"out{rank}/slice.png").exists():
                    time.sleep(0.05)
                children = pathlib.Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split()
                os.kill(int(children[rank]), number)
                stderr = job.communicate(timeout=60)[1]
            finally:
                job.terminate()
        self.assertNotEqual(job.returncode, 0)
        self.assertFalse([child for child in children if pathlib.Path(f"/proc/{child}/exe").exists()])
        return stderr

    def test_a_rank_that_dies_ends_them_all(self):
        self.assertRegex(self.signal_in_mid_run(1, signal.SIGKILL), r"rank 1 .*(signal 9|has not answered)")

    def test_a_rank_that_stops_answering_is_named(self):
        for rank in (0, 2):
            with self.subTest(rank):
                message = self.only_message(self.signal_in_mid_run(rank, signal.SIGSTOP))
                self.assertIn(f"rank {rank} has not answered for 2 s", message)


class OnGpus(RanksTest):
    program = "SEAM_EMULATED"
    plain = ["--executor", "plain", *PERIODIC]

    def run_on(self, ranks, *flags):
        self.ranks = None
        checksum = self.result("run", "--devices", "cpu", *PERIODIC)["checksum"]
        self.launch(*ranks)
        result = self.result("run", *self.plain, *flags)
        self.assertEqual(result["checksum"], checksum)
        return result

    def test_ranks_divide_the_gpus_or_keep_the_one_they_are_shown(self):
        for ranks, owners in [
            ([2], {(0, "gpu 0"), (0, "gpu 1"), (1, "gpu 2"), (1, "gpu 3")}),
            ([{"SEAM_TEST_GPUS": "1"}, {"SEAM_TEST_GPUS": "0"}], {(0, "gpu 1"), (1, "gpu 0")}),
        ]:
            parts = self.run_on(ranks, "--transport", "nccl")["parts"]
            self.assertEqual({(part["rank"], part["device"]) for part in parts}, owners)

    def test_machines_use_nccl_between_them_and_not_within(self):
        ranks = [{"SEAM_TEST_HOST": host, "SEAM_TEST_GPUS": "0 1"} for host in "aab"]
        for link in self.run_on(ranks)["links"]:
            is_across = link["from"][-1] != link["to"][-1]
            self.assertEqual((link["kind"] == "network", link["transport"] == "nccl"), (is_across, is_across))

    def test_each_solver_gives_the_results_of_one_process_on_one_machine_and_on_two(self):
        seam = ["source[0].position=[2500, 1500]", "receiver[0].position=[0, 1500]", "receiver[0].to=[5000, 1500]"]
        for name, assignments in {
            "poisson3d": ["grid.cells=[12,10,8]"],
            "wave2d": ["grid.cells=[100,90]", *seam],
            "maxwell_cavity": [
                "grid.cells=[24,24,24]",
                "time.steps=60",
                "boundary.all=cpml",
                "receiver[0].position=[0.02,0.01,0.025]",
            ],
            "lbm_cylinder": ["grid.cells=[220,41]", "time.steps=60"],
            "euler_quadrants": ["grid.cells=[24,20]"],
        }.items():
            self.input = INPUTS / f"{name}.toml"
            flags = ["--overwrite", *settings(*assignments)]
            self.ranks = None
            expected = self.outcome(*flags, "--devices", "cpu")
            for hosts in ("aa", "ab"):
                with self.subTest(name=name, hosts=hosts):
                    self.launch(*({"SEAM_TEST_HOST": host} for host in hosts))
                    self.assertEqual(self.outcome(*flags, "--executor", "plain", "--split", "2x2x1"), expected)

    def outcome(self, *flags):
        result = self.result("run", *flags)
        traces = None
        if result["time_series"]:
            with h5py.File(self.folder / result["time_series"]) as file:
                traces = {name: file[name][...].tobytes() for name in file}
        return [result[key] for key in ("checksum", "steps", "scalars")], traces

    def test_a_bad_link_between_ranks_is_staged_alone(self):
        for fault in ("refuse", "slow", "corrupt"):
            with self.subTest(fault):
                self.env.update(SEAM_TEST_FAULT=f"{fault} 1 2", SEAM_TEST_GPUS="0 1 2")
                links = self.run_on([3], "--devices", "0,1,2", "--split", "3x1x1")["links"]
                staged = [(link["from"], link["to"]) for link in links if link["transport"] == "staged"]
                self.assertEqual(staged, [("gpu 1", "gpu 2")])
                self.assertEqual(self.printed.count("using staged"), 1)

    def test_a_hung_link_between_ranks_ends_them_all(self):
        self.env.update(SEAM_TEST_FAULT="hang 1 2 60", SEAM_TEST_GPUS="0 1 2")
        self.launch(3)
        flags = ["--devices", "0,1,2", "--split", "3x1x1", "--transport", "copy", "--fuse", 1, "--timeout", 2]
        failure = self.seam("run", self.input, *self.plain, *flags, status=1)
        self.assertIn("from gpu 1 to gpu 2 has hung", self.only_message(failure.stderr))


if __name__ == "__main__":
    unittest.main()
