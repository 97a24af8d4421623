"""`--link`, `--trace`, `seam scale`, `seam predict` and `seam report`. Times are checked only from below."""

import csv
import html.parser
import json
import unittest

from program import ProgramTest
from samples import BRIDGED_ACROSS, P2P, REFERENCE

CPU = ["--devices", "cpu"]
LARGE = ["--set", "grid={cells=[1024,1024,1024], size=[1,1,1]}", "--set", "time={steps=1000}"]


class Page(html.parser.HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


class Emulation(ProgramTest):
    def test_holds_messages_back_on_every_transport_and_changes_no_bit(self):
        plain = self.result("run", *CPU, "--set", "output.fields=[]")
        self.assertEqual(plain["basis"], "measured")
        for transport in ("auto", "copy", "staged"):
            flags = ["--split", "2x1x1", "--fuse", 1, "--link", "28kB/s,5ms", "--transport", transport, "--overwrite"]
            run = self.result("run", *CPU, *flags)
            self.assertEqual((run["checksum"], run["basis"]), (plain["checksum"], "emulated"))
            for link in run["links"]:
                self.assertTrue(link["emulated"])
                self.assertGreater(link["busy_seconds"], 0.95 * 10 * (5e-3 + 7 * 5 * 8 / 28e3))
                self.assertAlmostEqual(link["hidden_seconds"] + link["exposed_seconds"], link["busy_seconds"])
            self.assertEqual(self.printed.splitlines()[-1], run["bottleneck"])
            self.assertIn("a second (emulated)", self.printed)

    def test_says_so_if_there_is_nothing_to_hold_back(self):
        self.assertEqual(self.result("run", *CPU, "--link", "pcie4")["basis"], "measured")
        self.assertIn("no link is emulated", self.printed)

    def test_reads_links_as_people_type_them(self):
        def step(link):
            flags = [*LARGE, "--machine", link, "--gpus", 8, "--step-time", 1e-3]
            return self.result("predict", *flags)["series"][0]["points"][0]["seconds_per_step"]

        for link in ("PCIe4", "pcie 4", "25GB/s,3us", "3µs, 25 gb/s", "200Gb/s,0.003ms", "25000MB/s,3000ns"):
            self.assertAlmostEqual(step(link), step("pcie4"), msg=link)

    def test_refuses_links_that_make_no_sense(self):
        for link, words in [
            ("nvlnk3", "did you mean nvlink3?"),
            ("12", "with their units"),
            ("12GB,10us", "with their units"),
            ("1,5GB/s", "with their units"),
            ("0GB/s", "give a rate"),
            ("1GB/s,-1us", "give a latency"),
            ("1GB/s,9s", "longer --timeout"),
        ]:
            self.assertIn(words, self.refusal(*CPU, "--parts", 2, "--link", link, "--timeout", 5), link)


class Ledger(ProgramTest):
    def test_gives_the_share_of_cells_that_are_computed_twice(self):
        parts = self.result("run", *CPU, "--split", "3x1x1", "--fuse", 2)["parts"]
        self.assertEqual([part["computed_twice"] for part in parts], [1 / 9, 2 / 10, 1 / 9])

    def test_adds_up_to_the_wall_time_however_short_and_crowded_the_run(self):
        for flags in (["--parts", 1], ["--parts", 8, "--set", "output.every=2"], ["--set", "time.steps=5000"]):
            run = self.result("run", *CPU, "--overwrite", *flags)
            for part in run["parts"]:
                self.assertAlmostEqual(sum(part["seconds"].values()) / run["wall_seconds"], 1, delta=0.02)

    def test_a_trace_has_what_the_ledger_has_on_tracks_that_never_overlap(self):
        flags = ["--split", "2x1x1", "--overlap", "on", "--fuse", 1, "--set", "output.every=5", "--trace", "a/t.json"]
        run = self.result("run", *CPU, *flags)
        events = json.loads((self.folder / "a/t.json").read_text())["traceEvents"]
        names = [event["args"]["name"] for event in events if event["ph"] == "M"]
        self.assertEqual(names, ["cpu 0 (measured)", "exchange", "part 0", "cpu 1 (measured)", "exchange", "part 1"])
        spans = [event for event in events if event["ph"] == "X"]
        for track in {span["tid"] for span in spans}:
            own = [span for span in spans if span["tid"] == track]
            self.assertTrue(all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in zip(own, own[1:])))
        for cause in ("compute", "output"):
            traced = sum(span["dur"] for span in spans if span["name"] == cause and span["pid"] == 1)
            self.assertAlmostEqual(traced, 1e6 * run["parts"][0]["seconds"][cause], delta=0.1)
        self.assertIn("is the input", self.refusal("--trace", self.input))


class Scale(ProgramTest):
    brief = [*CPU, "--parts", "2,1", "--repeats", 3, "--seconds", 0.01]

    def test_has_a_series_for_each_mix_of_flags(self):
        flags = ["--link", "none", "--link", "1GB/s,1ms", "--transport", "copy", "--transport", "staged"]
        series = self.result("scale", *self.brief, *flags)["series"]
        self.assertEqual(
            [(one["label"], one["basis"]) for one in series],
            [(f"{link}, {way}", basis) for link, basis in [("real links", "measured"), ("1GB/s,1ms", "emulated")]
             for way in ("copy", "staged")],
        )
        for one, two in (one["points"] for one in series):
            self.assertEqual((one["parts"], one["efficiency"], two["parts"]), (1, 1, 2))
            self.assertEqual(two["seconds_per_step"], sorted(two["repeats"])[1])
            self.assertAlmostEqual(two["efficiency"], one["seconds_per_step"] / two["seconds_per_step"] / 2)
        rows = list(csv.DictReader((self.folder / "out/case/scale.csv").read_text().splitlines()))
        links = [point["seconds"]["link"] for one in series for point in one["points"]]
        self.assertEqual([float(row["link"]) for row in rows], links)

    def test_a_weak_study_gives_each_part_the_inputs_grid(self):
        one, two = self.result("scale", *self.brief, "--weak")["series"][0]["points"]
        self.assertEqual((one["cells"], two["cells"], two["split"]), ([12, 7, 5], [12, 7, 10], [1, 1, 2]))
        self.assertAlmostEqual(two["efficiency"], one["seconds_per_step"] / two["seconds_per_step"])

    def test_a_split_gives_the_one_point_and_auto_does_not(self):
        for split, first in [("3x1x1", 3), ("auto", 1)]:
            flags = [*CPU, "--split", split, "--set", "grid.cells=[12,12,256]", "--set", "time={steps=1}"]
            self.assertEqual(self.result("scale", *flags)["series"][0]["points"][0]["parts"], first)

    def test_keeps_earlier_studies_and_writes_no_snapshots(self):
        for flags in ([], [], ["--overwrite"]):
            self.seam("scale", self.input, *self.brief, *flags)
        names = {f"scale{number}.{kind}" for number in ("", "-2") for kind in ("html", "csv", "json")}
        self.assertEqual({file.name for file in (self.folder / "out/case").iterdir()}, names)

    def test_refuses_mistakes_before_it_measures(self):
        for flags in (["--parts", "1,0"], ["--parts", "1,13"], ["--link", "pcie4", "--link", "x"], ["--seconds", "nan"],
                      ["--set", "time.steps=0"], ["--output", "case.toml/x"]):
            self.assertEqual(self.seam("scale", self.input, *CPU, *flags, status=2).stdout, "", flags)


class Predict(ProgramTest):
    def points(self, *flags):
        return self.result("predict", *flags)["series"][0]["points"]

    def machine_file(self, text):
        (self.folder / "tool.txt").write_text(text)
        self.seam("links", "--import", "tool.txt", "--json", "machine.json")
        return "machine.json"

    def test_adds_up_from_one_gpu_to_thousands_and_faster_links_are_never_slower(self):
        machines = ["--machine", "nvlink4", "--machine", "pcie4", "--machine", "pcie3-staged"]
        series = self.result("predict", *LARGE, *machines, "--gpus", "1,7,64,4096", "--step-time", 2e-3)["series"]
        self.assertEqual({one["basis"] for one in series}, {"predicted"})
        for points in zip(*(one["points"] for one in series)):
            times = [point["seconds_per_step"] for point in points]
            self.assertEqual(times, sorted(times))
            for point in points:
                self.assertAlmostEqual(sum(point["seconds"].values()), point["seconds_per_step"])
                self.assertAlmostEqual(point["efficiency"], 2e-3 / point["parts"] / point["seconds_per_step"])
                self.assertLessEqual(point["efficiency"], 1 + 1e-9)

    def test_a_slow_link_takes_its_bytes_over_its_rate(self):
        flags = ["--machine", "1MB/s,1s", "--split", "1x1x2", "--fuse", 1, "--overlap", "off", "--step-time", 4]
        (point,) = self.points(*LARGE, *flags)
        self.assertAlmostEqual(point["seconds"]["link"], 1 + 1024 * 1024 * 8 / 1e6, places=4)
        self.assertAlmostEqual(point["seconds"]["compute"], 2)

    def test_latency_deepens_passes_as_it_does_in_a_run(self):
        grid = [*CPU, "--set", "grid.cells=[200,200,100]", "--set", "time={steps=64}"]
        depths = []
        for link in ("10GB/s,1us", "10GB/s,50ms"):
            plan = self.result("plan", *grid, "--parts", 2, "--link", link)
            (point,) = self.points(*grid, "--gpus", 2, "--machine", link, "--set", "time.steps=64")
            self.assertEqual((point["split"], point["fuse"]), (plan["split"], plan["fuse"]))
            depths.append(plan["fuse"])
        self.assertGreater(depths[1], 4 * depths[0])

    def test_a_machine_file_sets_each_pairs_transport_and_a_network_joins_its_nodes(self):
        flags = [*LARGE, "--machine", self.machine_file(P2P), "--step-time", 1e-3]
        self.assertEqual(self.points(*flags, "--gpus", 3, "--split", "1x1x3")[0]["transport"], "1 copy, 3 staged")
        self.assertIn("nccl", self.points(*flags, "--gpus", 6)[0]["transport"])
        self.assertIn("nodes of 3 GPUs are joined by ib-hdr", self.printed)

    def test_a_plan_for_another_machine_takes_its_nvlink_pairs(self):
        plan = self.result("plan", *LARGE, "--machine", self.machine_file(BRIDGED_ACROSS), "--parts", 2)
        self.assertEqual([part["device"] for part in plan["parts"]], ["gpu 0", "gpu 2"])

    @unittest.skipUnless(REFERENCE.exists(), f"needs the figures in {REFERENCE}")
    def test_agrees_with_a_published_study(self):
        jacobi = ["--set", "grid={cells=[16384,16384]}", "--set", "time={steps=9}", "--set", "precision=f32"]
        jacobi += ["--set", "initial.temperature=0", "--fuse", 1, "--machine", "nvlink3", "--gpus", "1,2,3,4,5,6,7,8"]
        for _, exchange, *times in list(csv.reader((REFERENCE / "published_scaling.csv").read_text().splitlines()))[1:]:
            flags = ["--transport", "copy" if "copy" in exchange else "direct", "--step-time", 1e-6 * float(times[0])]
            points = self.points(*jacobi, *flags, "--overlap", "on" if "overlapped" in exchange else "off")
            for point, time in zip(points, times):
                self.assertAlmostEqual(1e6 * point["seconds_per_step"] / float(time), 1, delta=0.05)

    def test_names_what_it_cannot_use(self):
        (self.folder / "odd.json").write_text('{"pairs": [{"from": "a", "to": "b", "peer_gbps": -1}]}')
        for flags, words in [
            (["--machine", "missing.json"], "No such file"),
            (["--machine", "case.toml"], "is not JSON"),
            (["--machine", "odd.json"], "peer_gbps is -1"),
            (["--machine", "pcie4", "--gpus", 5000], "up to 4096"),
            (["--machine", "pcie4", "--gpus", 13], "cannot be cut into 13"),
            (["--machine", "pcie4", "--step-time", 0], "--step-time"),
        ]:
            self.assertIn(words, self.seam("predict", self.input, *flags, status=2).stderr)


class Report(ProgramTest):
    def test_joins_studies_runs_and_links_and_keeps_their_text_as_text(self):
        self.seam("predict", self.input, "--machine", "pcie4", "--gpus", "1,2", "--step-time", 1, "--json", "a.json")
        self.seam("run", self.input, *CPU, "--parts", 2, "--json", "run.json")
        (self.folder / "p2p.txt").write_text(P2P)
        self.seam("links", "--import", "p2p.txt", "--json", "links.json")
        study = json.loads((self.folder / "a.json").read_text())
        label = '=1+1"><script src="x">'
        study["series"][0].update(label=label, devices=label, notes=[label])
        study["series"][0]["links"][0]["kind"] = label
        (self.folder / "b.json").write_text("\ufeff" + json.dumps(study))

        joined = self.json_of("report", "a.json", "b.json", "run.json", "links.json", "--output", "page.html")["series"]
        self.assertEqual([one["basis"] for one in joined], ["predicted", "predicted", "measured", "imported"])
        self.assertEqual(joined[1], study["series"][0])
        page = Page(self.folder / "page.html")
        self.assertEqual((page.tags.count("section"), page.tags.count("script")), (4, 0))
        self.assertFalse(page.attributes & {"src", "href"})
        for words in (label, "Speed-up", "Efficiency", "Where the time goes", "slow-peer"):
            self.assertIn(words, page.text)
        rows = csv.reader((self.folder / "page.csv").read_text().splitlines())
        self.assertIn("'" + label, [row[0] for row in rows])

    def test_refuses_a_count_that_overflows(self):
        study = self.result("predict", "--machine", "pcie4", "--gpus", 1, "--step-time", 1e-3)
        (point,) = study["series"][0]["points"]
        for key, value in [("fuse", 1e42), ("split", [1e42]), ("cells", [2**40]), ("device_bytes", -1)]:
            study["series"][0]["points"] = [{**point, key: value}]
            (self.folder / "bad.json").write_text(json.dumps(study))
            self.assertIn("is no count", self.seam("report", "bad.json", status=2).stderr)

    def test_names_a_file_that_is_no_study(self):
        for text in ("", "[1]", '{"series": [{"label": 1}]}', '{"a": 1}', "[" * 100000):
            (self.folder / "a.json").write_text(text)
            self.assertRegex(self.seam("report", "a.json", status=2).stderr, "a.json: is (not|nested)")


class Bench(ProgramTest):
    def test_runs_named_cases_and_lists_them_after_a_typing_mistake(self):
        listed = self.seam("bench", "heat3d-f64-1000", status=2).stderr.strip().split("none of ")[1].split(", ")
        self.assertEqual(len(set(listed)), 11)
        for name in listed:
            cells = [16] * (2 if "2d" in name else 3)
            small = ["--set", f"grid={{cells={cells}, size={cells}}}", "--repeats", 1, "--seconds", 0.01]
            (case,) = self.json_of("bench", name, *small, *CPU)["cases"]
            self.assertEqual((case["name"], case["input"]["precision"]), (name, name.split("-")[1]))
            self.assertGreater(case["gcells_per_second"], 0)


if __name__ == "__main__":
    unittest.main()
