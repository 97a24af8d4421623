"""Checkpoints and `--resume`, signals, shared folders and runs that blow up."""

import fcntl
import json
import os
import pathlib
import random
import re
import resource
import shutil
import signal
import threading
import unittest
import zlib

import h5py
import numpy as np
from program import settings
from runs import HAS_MPI, RunsTest, datasets_in, processes_of

FORMATS = pathlib.Path(__file__).resolve().parents[1] / "formats"
ENDLESS = settings("time.steps=1e11")


def every(count, steps=10):
    return settings(f"output.checkpoint_every={count}", f"time.steps={steps}")


class Resuming(RunsTest):
    def test_goes_further_and_keeps_two_checkpoints_and_all_snapshots(self):
        self.use("wave")
        expected = self.result("run", *settings("time.steps=90", "output.every=20"), "--output", "whole")
        flags = [*settings("output.every=20"), "--resume"]
        self.assertEqual(self.result("run", *every(15, 40), *flags)["resumed_from_step"], 0)
        self.assertIn("no checkpoint yet, so the run starts afresh", self.printed)
        for first in (40, 90):
            actual = self.result("run", *every(15, 90), *flags, "--parts", 3)
            self.assertEqual(actual["resumed_from_step"], first)
            self.assert_same_results(actual, expected)
            self.assertEqual(self.contents("*.xdmf"), self.contents("*.xdmf", "whole"))
            self.assertEqual(self.names("check*"), ["checkpoint_00000075.h5", "checkpoint_00000090.h5"])
        self.assertIn("is at step 90", self.refusal(*every(15, 89), *flags))

    def test_a_later_end_keeps_the_time_step_or_says_how_to(self):
        self.result("run", *settings("time={end=0.1}"), "--resume")
        dt = re.search(r"time.dt was ([^,]+)", self.refusal(*settings("time={end=0.33}"), "--resume"))[1]
        longer = settings(f"time={{end=0.33, dt={dt}}}")
        self.assertEqual(*[self.result("run", *longer, *flags)["checksum"] for flags in (["--resume"], ["--output=b"])])
        self.use("euler")
        for end in (3, 3, 5):
            self.assertEqual(self.result("run", *settings(f"time.end={end}"), "--resume", "--output=c")["time"], end)

    def test_a_change_in_physics_is_named_and_one_in_spelling_is_none(self):
        np.save(self.folder / "k.npy", np.ones((5, 7, 12)))
        flags = [*settings("heat.diffusivity={file='k.npy'}"), "--resume"]
        self.seam("run", self.input, *flags)
        before = self.contents()
        for change, words in [
            ("heat.source=2", "heat.source was not given, and is 2"),
            ("precision=f32", 'precision was "f64", and is "f32"'),
            ("grid.size=[3, 3.5, 11]", "grid.size was [3.0,3.5,10.0], and is [3.0,3.5,11.0]"),
            ("boundary.all={value=1}", "boundary.all.value was 0"),
            ("initial.temperature=x", "initial.temperature was"),
            ("time.dt=0.005", "time.dt was 0.01, and is 0.005"),
        ]:
            self.assertIn(words, self.refusal(*flags, *settings(change), "--overwrite"))
        (self.folder / "k.npy").rename(self.folder / "moved.npy")
        np.save(self.folder / "k.npy", np.where(np.arange(420).reshape(5, 7, 12) == 419, 0.9, 1))
        self.assertIn("heat.diffusivity.file was", self.refusal(*flags))
        self.assertEqual(self.contents(), before)
        spelling = settings("initial={Temperature='X+10*y+1000*z'}", "grid.size=[3, 3.5, 1e1]", "precision=F64")
        moved = settings("heat.diffusivity={file='moved.npy'}", "output.every=3", "time.steps=12")
        self.assertEqual(self.result("run", *spelling, *moved, "--resume")["resumed_from_step"], 10)

    def test_starting_afresh_replaces_no_other_run(self):
        self.seam("run", self.input)
        before = self.contents()
        self.assertIn("heat.diffusivity was 1", self.refusal(*settings("heat.diffusivity=0.5"), "--resume"))
        self.assertEqual(self.contents(), before)
        self.seam("run", self.input, *settings("heat.diffusivity=0.5"), *every(0, 3), "--resume", "--overwrite")
        self.assertEqual(self.names("*.h5"), ["checkpoint_00000003.h5", "snapshot_00000003.h5"])
        self.seam("run", self.input, "--overwrite")
        self.assertEqual(self.names("*.h5"), ["snapshot_00000010.h5"])

    def test_any_damage_is_named_and_the_checkpoint_before_is_used(self):
        expected = self.result("run", *every(4))["checksum"]
        newest = self.folder / "out/case/checkpoint_00000010.h5"
        choices = random.Random(1)
        for seed in range(12):
            data = bytearray(newest.read_bytes())
            at = choices.randrange(len(data))
            data[at] ^= 1 << choices.randrange(8)
            newest.write_bytes([data, data, data[:at], b""][seed % 4])
            actual = self.result("run", *every(4), "--resume")
            self.assertIn("checkpoint_00000010.h5 is damaged", self.printed)
            self.assertEqual((actual["resumed_from_step"], actual["checksum"]), (8, expected))
        for name in self.names("check*"):
            (newest.parent / name).write_text("gone")
        self.assertIn("every checkpoint is damaged", self.refusal("--resume"))
        self.assertEqual(self.result("run", "--resume", "--overwrite")["checksum"], expected)

    def test_a_checkpoint_that_many_threads_read_has_zlibs_crc_and_shows_damage_anywhere(self):
        large = settings("grid.cells=[211,160,130]", "time.dt=1e-5", "output.fields=[]")
        expected = self.result("run", *large, *settings("time.steps=2"))["checksum"]
        path = self.folder / self.result("run", *large, *every(1, 1))["checkpoint"]
        data = path.read_bytes()
        self.assertEqual(data[-4:], zlib.crc32(data[:-4]).to_bytes(4, "little"))
        for at in (2**24 - 1, 2**24, len(data) - 5):
            path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1:])
            self.assertIn("every checkpoint is damaged", self.refusal(*large, "--resume"))
        path.write_bytes(data)
        self.ranks = 1 + HAS_MPI
        actual = self.result("run", *large, *every(1, 2), "--resume")
        self.assertEqual((actual["resumed_from_step"], actual["checksum"]), (1, expected))

    def test_a_later_format_is_refused(self):
        path = self.folder / self.result("run", "--resume")["checkpoint"]
        with h5py.File(path, "r+") as file:
            file.attrs["format_version"] = 2
        data = path.read_bytes()
        path.write_bytes(data + zlib.crc32(data).to_bytes(4, "little"))
        self.assertIn("has format 2, and this Seam reads up to 1", self.refusal("--resume"))

    def test_a_full_disk_leaves_the_last_checkpoint(self):
        self.seam("run", self.input, *every(5))
        before = self.contents()
        size = len(before["checkpoint_00000010.h5"])
        for limit in (100, size // 2, size - 5, size - 1):
            def fill_disk():
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

            failure = self.seam("run", self.input, *every(5, 20), "--resume", status=1, preexec_fn=fill_disk)
            self.assertIn("cannot write out/case/checkpoint_00000015.h5: File too large", failure.stderr)
            self.assertEqual(self.contents(), before)

    def test_every_released_format_opens(self):
        folders = sorted(path.parent for path in FORMATS.glob("*/*/case.toml"))
        self.assertTrue(folders)
        for folder in folders:
            with self.subTest(folder):
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                shutil.copytree(folder, self.folder / "out/case")
                self.input = folder / "case.toml"
                actual = self.result("run", "--resume")
                self.assertEqual(len(actual["notes"]), 1)
                self.assertIn("resuming from", actual["notes"][0])
                expected = self.result("run", "--output", "out/whole")
                self.assertEqual(len(actual["snapshots"]), len(expected["snapshots"]))
                # The start of these runs had another machine's sines.
                for name in self.names("[st]*.h5", "out/whole"):
                    got, wanted = (datasets_in(self.folder / "out" / run / name) for run in ("case", "whole"))
                    self.assertEqual(got.keys(), wanted.keys())
                    for key, values in wanted.items():
                        np.testing.assert_allclose(got[key], values, rtol=0, atol=1e-7 * np.abs(values).max())
        self.seam("report", *FORMATS.glob("*/*.json"))


class Signals(RunsTest):
    def stop(self, job, number):
        os.kill(max(processes_of(job)), number)  # the last rank
        stderr = job.communicate(timeout=100)[1]
        self.assertEqual(job.returncode, 128 + number, stderr)
        self.assertEqual(stderr.count(f"seam: stopped by {number.name}"), 1, stderr)
        return stderr

    def test_each_writes_a_checkpoint_in_any_rank(self):
        for self.ranks, number in [(1, signal.SIGTERM), (1, signal.SIGINT), (1 + 2 * HAS_MPI, signal.SIGUSR1)]:
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            job = self.start(*ENDLESS, *settings("output.every=1e10"), "--json", "stopped.json")
            self.wait_for(job, "out/case/slice.png")
            self.assertIn("add --resume", self.stop(job, number))
            stopped = json.loads((self.folder / "stopped.json").read_text())
            self.assertEqual(stopped["stopped_by"], number.name)
            self.ranks, further = 1, settings(f"time.steps={stopped['steps'] + 3}")
            actual = self.result("run", *further, "--resume")
            self.assertEqual(actual["resumed_from_step"], stopped["steps"])
            self.assertEqual(actual["checksum"], self.result("run", *further, "--output", "out/whole")["checksum"])

    def test_the_time_series_keeps_up_with_checkpoints(self):
        def step_of_series():
            with h5py.File(self.folder / "out/case/time_series.h5") as file:
                return file.attrs["step"]

        self.use("wave")
        job = self.start(*every(1000, 10**7), *settings("output.every=0"))
        self.wait_for(job, "out/case/time_series.h5")
        self.assertEqual(step_of_series() % 1000, 0)
        stderr = self.stop(job, signal.SIGTERM)
        self.assertIn(f"after step {step_of_series()};", stderr)

    def test_a_solve_stops_within_its_step(self):
        self.use("poisson")
        flags = settings("poisson.method=jacobi", "poisson.tolerance=1e-12", "output.checkpoint_seconds=0.01")
        job = self.start(*flags, *settings("grid.cells=[700,700]"))
        self.wait_for(job, "out/case/checkpoint*h5")
        self.assertRegex(self.stop(job, signal.SIGTERM), r"after step 0; .*checkpoint_00000000\+\d+\.h5")

    def test_a_run_without_files_saves_beside_another_and_survives_its_log(self):
        self.seam("run", self.input)
        before = self.contents()
        job = self.start(*ENDLESS, *settings("output.fields=[]"))
        # It prints nothing more, so its ticks on the CPU show that it has begun to step.
        while int(pathlib.Path(f"/proc/{job.pid}/stat").read_text().split()[13]) < 150:
            self.assertIsNone(job.poll())
        job.stdout.close()
        job.terminate()
        with job.stderr:
            self.assertIn("add --resume --output out/case/run-2", job.stderr.read())
        job.wait()
        self.assertEqual(len(self.names("check*", "out/case/run-2")), 1)
        self.assertEqual(self.contents("*.*"), before)


class Folders(RunsTest):
    def test_two_runs_do_not_share_one(self):
        job = self.start(*ENDLESS)
        for flags in ([], ["--overwrite"], ["--resume"]):
            self.assertIn(f"is in use by another run (process {job.pid} on", self.refusal(*flags))

    def test_one_whose_run_is_just_ending_is_waited_for(self):
        (self.folder / "out/case").mkdir(parents=True)
        lock = open(self.folder / "out/case/.seam.lock", "w")
        fcntl.flock(lock, fcntl.LOCK_EX)
        threading.Timer(0.3, lock.close).start()
        self.assertEqual(self.result("run")["steps"], 10)

    def test_one_that_cannot_be_written_is_found_first(self):
        self.assertIn("cannot write to /proc", self.refusal("--output", "/proc"))
        self.assertIn("cannot write to", self.refusal("--output", "case.toml/x", *settings("output.fields=[]")))


class BlowUps(RunsTest):
    def test_name_field_cell_and_step_and_leave_good_checkpoints(self):
        # One cell gains 1e35 a step, and f32 ends at 3.4e38.
        source = "heat.source=1e37 * (x == 1.375) * (y == 2.25) * (z == 5)"
        hot = settings("precision=f32", "heat.diffusivity=1e-9", source)
        messages = set()
        for self.ranks, flags in [(1, []), (1 + HAS_MPI, settings("output.checkpoint_every=500"))]:
            failure = self.seam("run", self.input, *hot, *ENDLESS, *flags, "--overwrite", status=1)
            self.assertIn("temperature is not finite in cell (5, 4, 2), at", failure.stderr)
            messages.add(re.search(r"blew up in step (\d+)", failure.stderr)[1])
        (step,) = map(int, messages)
        last = (step - 1) // 500 * 500
        self.assertEqual(self.names("*.h5"), [f"checkpoint_{at:08}.h5" for at in (last - 500, last)])
        self.ranks = 1
        self.seam("run", self.input, *hot, *settings(f"time.steps={step - 1}"), "--resume")
        self.seam("run", self.input, *hot, *settings(f"time.steps={step}"), "--resume", status=1)

    def test_a_gas_that_blows_up_and_a_start_that_overflows(self):
        self.use("euler")
        flags = settings("precision=f32", "initial.velocity_x=1e15 * (x == 20.5) * (y == 9.5)", "time={steps=99}")
        self.assertRegex(self.seam("run", self.input, *flags, status=1).stderr, r"blew up in step \d: .* in cell")
        self.assertIn("at the start, ", self.refusal(*flags, *settings("initial.velocity_x=1e30")))


if __name__ == "__main__":
    unittest.main()
