"""Faulty links and untidy machines, on emulated GPUs: `seam run`, `seam links` and `seam verify`."""

import unittest

from program import ProgramTest
from samples import BRIDGED_ACROSS, by_pair


class EmulatedTest(ProgramTest):
    program = "SEAM_EMULATED"
    row = ["--devices", "0,1,2", "--split", "3x1x1", "--executor", "plain", "--set", "output.fields=[]"]


class Faults(EmulatedTest):
    def test_a_bad_peer_link_is_staged_alone_with_one_line(self):
        checksum = self.result("run", "--devices", "cpu")["checksum"]
        for fault, words in [("refuse", "peer access is refused"), ("slow", "are slow"), ("corrupt", "corrupts data")]:
            with self.subTest(fault):
                self.env["SEAM_TEST_FAULT"] = f"{fault} 1 2"
                result = self.result("run", *self.row)
                self.assertEqual(result["checksum"], checksum)
                staged = [pair for pair, used in by_pair(result["links"], "transport").items() if used == "staged"]
                self.assertEqual(staged, [(1, 2)])
                lines = [line for line in self.printed.splitlines() if "using staged" in line]
                self.assertEqual(len(lines), 1)
                self.assertRegex(lines[0], f"gpu 1 to gpu 2: .*{words}")

    def test_a_named_transport_is_kept_if_slow_and_dropped_if_corrupt(self):
        for fault, used in [("slow", "copy"), ("corrupt", "staged")]:
            self.env["SEAM_TEST_FAULT"] = f"{fault} 1 2"
            links = by_pair(self.result("run", *self.row, "--transport", "copy")["links"], "transport")
            self.assertEqual(links, {(0, 1): "copy", (1, 0): "copy", (1, 2): used, (2, 1): "copy"})

    def test_a_hung_link_ends_the_run_and_names_the_pair_and_a_flag_that_works(self):
        long = ["--set", "time.steps=900", "--fuse", 1, "--timeout", 1]
        for fault, flags in [
            ("hang 1 2", []),
            ("hang 1 2 200", ["--transport", "copy", "--graphs", "off"]),
            ("hang 1 2 200", ["--transport", "direct", "--graphs", "on"]),
        ]:
            with self.subTest(flags):
                self.env["SEAM_TEST_FAULT"] = fault
                message = self.seam("run", self.input, *self.row, *long, *flags, status=1).stderr
                self.assertRegex(message, r"\Aseam: .*from gpu 1 to gpu 2 has hung for 1 s; --transport staged .*\n\Z")
        self.seam("run", self.input, *self.row, "--transport", "staged")

    def test_a_slow_display_card_is_left_out(self):
        self.env.update(SEAM_TEST_FAULT="display 0", SEAM_TEST_GPUS="0 1")
        plan = self.result("plan", "--executor", "plain")
        self.assertEqual([part["device"] for part in plan["parts"]], ["gpu 1"])


class Placement(EmulatedTest):
    def setUp(self):
        super().setUp()
        listed = "".join(f"GPU {i}: Emulated (UUID: GPU-a{i})\n" for i in range(4))
        (self.folder / "-L").write_text(listed)
        (self.folder / "topo").write_text(BRIDGED_ACROSS)
        tool = self.folder / "nvidia-smi"
        tool.write_text('#!/bin/sh\ncat "./$1"\n')
        tool.chmod(0o755)
        self.env.update(PATH=f"{self.folder}:{self.env['PATH']}", SEAM_TEST_HOST="a", SEAM_TEST_FAULT="even")

    def test_a_study_has_a_series_for_nvlink_and_one_for_pcie(self):
        flags = ["--parts", "1,2", "--executor", "plain", "--repeats", 1, "--set", "time.steps=1"]
        series = self.result("scale", "--devices", "gpu", *flags)["series"]
        self.assertEqual([one["label"] for one in series], ["nvlink, devices 0,2", "pcie, devices 0,1"])
        self.assertEqual([{link["kind"] for link in one["links"]} for one in series], [{"nvlink"}, {"pcie"}])

    def test_two_parts_go_where_the_driver_reports_nvlink(self):
        links = self.result("run", "--parts", 2, "--executor", "plain")["links"]
        self.assertEqual(by_pair(links, "kind"), {(0, 2): "nvlink", (2, 0): "nvlink"})


class Links(EmulatedTest):
    def pairs(self, *flags):
        return self.json_of("links", *flags)["pairs"]

    def test_measures_each_transport_size_and_load(self):
        self.env["SEAM_TEST_FAULT"] = "none"
        for pair in self.pairs("--devices", "0,1"):
            cells = {(m["transport"], m["load"], m["bytes"]) for m in pair["measurements"] if m["gbps"] > 0}
            self.assertEqual(len(cells), 4 * 3 * 4)
            self.assertEqual(pair["verdict"], "ok")

    def test_gives_each_fault_its_verdict_and_keeps_the_rest_of_the_table(self):
        for fault, verdict in [("refuse", "no-peer"), ("slow", "slow-peer"), ("corrupt", "corrupt"), ("hang", "hung")]:
            with self.subTest(fault):
                self.env["SEAM_TEST_FAULT"] = f"{fault} 0 1"
                bad, good = self.pairs("--devices", "0,1", "--timeout", 5)
                self.assertEqual((bad["verdict"], bad["transport"], good["verdict"]), (verdict, "staged", "ok"))
                self.assertGreater(bad["staged_gbps"], 0)
                self.assertIn(f"gpu 0 to gpu 1:\n  {bad['advice']}", self.printed)

    def test_refuses_a_gpu_that_is_not_there(self):
        self.assertIn("this machine has 4 GPUs", self.seam("links", "--devices", "0,7", status=2).stderr)


class Verify(EmulatedTest):
    def test_covers_every_pair_with_every_transport(self):
        cases = self.result("verify", "--executor", "plain")["cases"]
        for transport in ("direct", "copy", "nccl", "staged"):
            rows = [case["devices"] for case in cases if case["transport"] == transport and case["split"] == [4, 1, 1]]
            self.assertEqual(len({frozenset(pair) for row in rows for pair in zip(row, row[1:])}), 6)
        self.assertGreater(len({tuple(case["split"]) for case in cases}), 10)
        self.assertGreater(len({case["fuse"] for case in cases}), 2)

    def test_names_the_first_cell_that_differs(self):
        self.env["SEAM_TEST_FAULT"] = "corrupt 1 2"
        flags = [*self.row, "--transport", "copy", "--set", "time.steps=1"]
        failure = self.seam("verify", self.input, *flags, status=1)
        self.assertRegex(failure.stderr, r"temperature at \(\d+, 0, 0\) on gpu 2 is [\d.]+, and should be")
        self.assertIn("gpu 1 to gpu 2: copy corrupts data", failure.stdout)

    def test_shortens_a_huge_input(self):
        flags = ["--set", "grid.cells=[9000,9000,9000]", "--set", "time={steps=2, dt=1e-9}", "--split", "1x1x2"]
        result = self.result("verify", "--devices", "cpu", *flags)
        x, y, z = result["input"]["grid"]["cells"]
        self.assertTrue(result["passed"] and 2**19 < x * y * z <= 2**20)


if __name__ == "__main__":
    unittest.main()
