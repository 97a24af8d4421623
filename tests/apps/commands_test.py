"""What `seam run` and `seam plan` print, write and refuse."""

import json
import resource
import unittest

from program import INPUTS, ProgramTest

CAUSES = ["compute", "halo", "link", "imbalance", "reduce", "output", "shared", "host"]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))


class Run(ProgramTest):
    def files(self):
        return {path.name: path.read_bytes() for path in (self.folder / "out/case").iterdir()}

    def test_reports_its_steps_parts_and_links(self):
        result = self.result("run", "--devices", "cpu", "--split", "2x1x1", "--fuse", 2, "--transport", "staged")
        self.assertEqual((result["steps"], result["time"], result["fuse"]), (10, 0.1, 2))
        self.assertEqual(result["split"], [2, 1, 1])
        self.assertEqual(result["input"]["grid"]["cells"], [12, 7, 5])
        self.assertEqual(result["snapshots"], ["out/case/snapshot_00000010.h5"])
        self.assertAlmostEqual(result["cell_updates_per_second"] * result["wall_seconds"], 12 * 7 * 5 * 10)
        self.assertEqual([part["device"] for part in result["parts"]], ["cpu 0", "cpu 1"])
        self.assertEqual(list(result["parts"][0]["seconds"]), CAUSES)
        self.assertEqual(
            [[link[key] for key in ("from", "to", "transport", "messages", "bytes")] for link in result["links"]],
            [["cpu 0", "cpu 1", "staged", 5, 5 * 2 * 7 * 5 * 8], ["cpu 1", "cpu 0", "staged", 5, 5 * 2 * 7 * 5 * 8]],
        )

    def test_flags_do_not_change_the_checksum(self):
        cuts = [[], ["--parts", 6], ["--fuse", 3, "--overlap", "on", "--split", "2x2x1"], ["--set", "output.every=3"]]
        self.assertEqual(len({self.result("run", "--overwrite", *cut)["checksum"] for cut in cuts}), 1)

    def test_has_all_its_cores_however_openmp_is_told_to_bind(self):
        large = ["--devices", "cpu", "--set", "grid.cells=[128,128,128]", "--set", "time={steps=1}"]
        unbound = len(self.result("plan", *large)["parts"])
        self.env.update(OMP_PROC_BIND="spread", OMP_PLACES="threads")
        self.assertEqual(len(self.result("plan", *large)["parts"]), unbound)

    def test_says_why_it_is_on_the_cpu(self):
        self.env["CUDA_VISIBLE_DEVICES"] = ""
        printed = self.seam("run", self.input).stdout
        for words in ("not a GPU: ", "billion cell updates a second", "compute      halo      link"):
            self.assertIn(words, printed)

    def test_keeps_an_earlier_run_unless_told_not_to(self):
        self.seam("run", self.input, "--set", "output.every=5")
        (self.folder / "out/case/notes.txt").write_text("mine")
        before = self.files()
        self.assertIn("--overwrite", self.refusal())
        self.assertIn("finite", self.refusal("--overwrite", "--set", "initial.temperature=log(x - 1)"))
        self.assertEqual(self.files(), before)
        self.seam("run", self.input, "--overwrite", "--set", "time.steps=3")
        self.assertEqual(set(self.files()), {"snapshot_00000003.h5", "snapshots.xdmf", "slice.png", "notes.txt"})

    def test_a_full_disk_fails_the_run_and_spoils_nothing(self):
        self.seam("run", self.input, "--set", "time.steps=3")
        before = self.files()
        failure = self.seam("run", self.input, "--overwrite", "--devices", "cpu", status=1, preexec_fn=limit_file_size)
        self.assertIn("cannot write out/case/snapshot_00000010.h5: File too large", failure.stderr)
        self.assertEqual(self.files(), before)

    def test_writes_nothing_without_fields(self):
        self.assertEqual(self.result("run", "--set", "output.fields=[]")["snapshots"], [])
        self.assertFalse((self.folder / "out").exists())

    def test_a_full_disk_leaves_an_earlier_json_whole(self):
        flags = ["--set", "output.fields=[]", "--parts", 12]
        before = self.result("run", *flags)
        self.seam("run", self.input, *flags, "--json", "result.json", status=1, preexec_fn=limit_file_size)
        self.assertEqual(json.loads((self.folder / "result.json").read_text()), before)

    def test_a_folder_may_have_any_name(self):
        for name in ['a <b> & "c"; $(d)', "caf\udce9", "line\nbreak"]:
            self.seam("run", self.input, "--output", name, "--json", "result.json", errors="replace")
            self.assertEqual(json.loads((self.folder / "result.json").read_text())["steps"], 10)
            self.assertTrue((self.folder / name / "snapshot_00000010.h5").exists())


class Refusals(ProgramTest):
    def test_name_the_cause_and_leave_no_files(self):
        for flags, words in [
            (["--parts", 0], "--parts: run.parts: is 0"),
            (["--parts", 13], "cannot be cut into 13 boxes"),
            (["--split", "1x1x6"], "cannot cut 5 cells along z into 6 parts"),
            (["--transport", "stagd"], "did you mean staged?"),
            (["--devices", 99], "--devices"),
            (["--devices", "cpu", "--transport", "nccl"], "use copy or staged"),
            (["--output", "case.toml/x"], "cannot write to case.toml/x"),
            (["--json", "case.toml"], "is the input"),
            (["--set", "output.fields=['pressure']"], "use temperature"),
            (["--set", "grid.cells=[1e5,1e5,1e4]", "--set", "time.dt=1e-12"], "PB of memory"),
            (["--set", "grid.cells=[1e5,1e5,1e4]", "--set", "heat.diffusivity=x*y*z"], "each field needs 800 TB"),
            (["--frobnicate"], "--frobnicate"),
        ]:
            with self.subTest(flags):
                self.assertIn(words, self.refusal(*flags))
                self.assertEqual(list(self.folder.iterdir()), [self.input])

    def test_a_file_that_is_missing_or_not_text(self):
        self.input.write_text(self.input.read_text(), encoding="utf-16")
        self.assertIn("save it as UTF-8", self.refusal())
        self.input.unlink()
        self.assertIn("No such file", self.refusal())

    def test_ranks_that_cannot_find_each_other(self):
        self.env["PMI_SIZE"] = "2"
        self.assertRegex(self.refusal(), "launched with 2 ranks, but (this build has no MPI|MPI sees only this one)")


class Plan(ProgramTest):
    def test_shows_parts_ghosts_and_messages_and_writes_no_snapshots(self):
        plan = self.result("plan", "--devices", "cpu", "--split", "3x1x1", "--fuse", 2, "--set", "run.weights=[1,1,2]")
        self.assertEqual([part["cells"] for part in plan["parts"]], [[3, 7, 5], [3, 7, 5], [6, 7, 5]])
        self.assertEqual(plan["ghosts"], {"temperature": {"below": [2, 2, 2], "above": [2, 2, 2]}})
        self.assertEqual([link["bytes"] for link in plan["links"]], [2 * 7 * 5 * 8] * 4)
        self.assertFalse((self.folder / "out").exists())

    def test_samples_a_grid_that_is_too_large_to_scan(self):
        big = ["--set", "grid={cells=[4096,4096,4096]}", "--set", "time={steps=1}", "--machine", "nvlink4"]
        exact, sampled = (
            self.result("plan", *big, "--set", f"heat.diffusivity=min(2, 1 + {slope})") for slope in ("9*x", "9*x*y*z")
        )
        self.assertEqual(sampled["dt"], exact["dt"])
        self.assertEqual(len(sampled["notes"]), len(exact["notes"]) + 1)

    def test_accepts_every_shipped_input(self):
        files = sorted(INPUTS.glob("*.toml"))
        self.assertIn(INPUTS / "heat3d.toml", files)
        for file in files:
            if file.stem != "wave_marmousi":  # whose model the checks bring
                self.seam("plan", file, "--machine", "nvlink4")  # as some are too large for this one

    def test_the_version_lists_what_is_built_in(self):
        self.assertRegex(self.seam("--version").stdout, r"seam \d+\.\d+\.\d+\nbuilt with Kokkos")


if __name__ == "__main__":
    unittest.main()
