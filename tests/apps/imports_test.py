"""`seam links --import`: other tools' output, clean and as people paste it."""

import json
import random
import unittest

from program import ProgramTest
from samples import BRIDGED_ACROSS, P2P, SAMPLES, by_pair

NVBANDWIDTH = """\
Running host_to_device_memcpy_ce.
memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
           0         1         2
 0     25.00     12.00     25.00
Running device_to_host_memcpy_ce.
memcpy CE CPU(row) <- GPU(column) bandwidth (GB/s)
           0         1         2
 0     20.00     26.00     26.00
Running device_to_device_memcpy_write_ce.
memcpy CE GPU(row) <- GPU(column) bandwidth (GB/s)
           0         1         2
 0       N/A      3.00       N/A
 1     22.00       N/A       N/A
 2       N/A       N/A       N/A
Running all_to_host_memcpy_ce.
memcpy CE CPU(row) <- GPU(column) bandwidth (GB/s)
           0         1         2
 0     99.00     99.00     99.00
"""
OSU = """\
# OSU MPI Bandwidth Test v7.4
# Size      Bandwidth (MB/s)
1024                  512.00
4194304             12000.00
"""
NCCL = """\
#  Rank  0 Group  0 Pid 11 on a device  0 [0x31] Card
#  Rank  1 Group  0 Pid 12 on b device  0 [0x31] Card
#   size  count   type  redop  root   time  algbw  busbw #wrong   time  algbw  busbw #wrong
     256     64  float    sum    -1  32.00   0.01   0.01      0  33.00   0.01   0.01    N/A
a:11:11 [0] NCCL INFO Connected all rings
 4000000 1000000 float    sum    -1  400.0  10.00  15.00      0  400.0  10.00  15.00    N/A
"""


def as_pasted(text):
    rows = text.splitlines()
    return [
        "\ufeff" + "\r\n".join(rows).expandtabs(),
        "\r".join(rows),
        "My GPU0 is slow!\n0 1 2\n$ ./test\n" + "".join(f"> {row}\n>\n" for row in rows) + "Thanks",
        "\n".join("| " + " | ".join(row.split()) + " |" for row in rows),
        "```\n" + text.replace("  ", "\u00a0 ") + "```",
        "".join(f"[1,0]<stdout>:\x1b[32m{row}\x1b[0m\n" for row in rows),
        text.replace(">", "&gt;").replace("<", "&lt;"),
    ]


class Imports(ProgramTest):
    def pairs(self, *flags):
        return self.json_of("links", *flags)["pairs"]

    def saved(self, texts):
        names = [f"{number}.txt" for number in range(len(texts))]
        for name, text in zip(names, texts):
            (self.folder / name).write_text(text)
        return names

    def imported(self, *texts):
        return self.pairs("--import", *self.saved(texts))

    def refused(self, *texts):
        return self.seam("links", "--import", *self.saved(texts), status=2).stderr

    def test_a_topology_gives_kinds_and_no_verdicts(self):
        pairs = self.imported("GPU0 X OK\nGPU1 OK X\n" + BRIDGED_ACROSS)
        nvlinks = [pair for pair, kind in by_pair(pairs, "kind").items() if kind != "pcie"]
        self.assertEqual((len(pairs), nvlinks), (12, [(0, 2), (1, 3), (2, 0), (3, 1)]))
        self.assertEqual({(pair["verdict"], pair["peer_gbps"]) for pair in pairs}, {("unknown", None)})

    def test_the_p2p_test_is_put_in_pci_order_and_believed_only_with_peer_access(self):
        pairs = self.imported(P2P)
        verdicts = by_pair(pairs, "verdict")
        self.assertEqual([verdicts[pair] for pair in [(0, 1), (1, 0), (0, 2)]], ["slow-peer", "ok", "no-peer"])
        self.assertEqual([by_pair(pairs, "peer_gbps")[pair] for pair in [(0, 1), (0, 2)]], [2.5, None])
        self.assertEqual(by_pair(pairs, "transport")[0, 1], "staged")
        rates_alone = by_pair(self.imported(P2P[P2P.index("Unidirectional"):]), "verdict")
        self.assertEqual((rates_alone[0, 1], rates_alone[1, 2]), ("unknown", "slow-peer"))
        old = P2P[:P2P.index("P2P Conn")] + "P2P Cliques:\n[0]\n[1 2]\n" + P2P[P2P.index("Unidirectional"):]
        self.assertEqual(self.imported(old), pairs)
        reads = P2P[P2P.index("Unidirectional P2P=Enabled"):].replace("Writes", "Reads").replace("2.50", "9.50")
        self.assertEqual(self.imported(P2P + reads), pairs)

    def test_nvbandwidth_follows_its_arrows(self):
        found = {
            key: [by_pair(self.imported(NVBANDWIDTH), key)[pair] for pair in [(0, 1), (1, 0), (0, 2)]]
            for key in ("peer_gbps", "staged_gbps", "verdict")
        }
        self.assertEqual(found["peer_gbps"], [22, 3, None])
        self.assertEqual(found["staged_gbps"], [12, 25, 20])
        self.assertEqual(found["verdict"], ["ok", "slow-peer", "no-peer"])

    def test_nvbandwidth_as_json(self):
        case = {"name": "device_to_device_memcpy_write_ce", "bandwidth_matrix": [["N/A", "200"], ["300.5", "N/A"]]}
        case["bandwidth_description"] = "memcpy CE GPU(row) <- GPU(column) bandwidth (GB/s)"
        pairs = self.imported("$ nvbandwidth -j\n" + json.dumps({"nvbandwidth": {"testcases": [case]}}) + "\n$")
        self.assertEqual(by_pair(pairs, "peer_gbps"), {(0, 1): 300.5, (1, 0): 200})

    def test_libraries_give_a_curve_each(self):
        osu, nccl = self.imported(OSU + "# OSU MPI Latency Test\n# Size Latency (us)\n8388608 9.00\n", NCCL)
        self.assertEqual([(one["bytes"], one["gbps"]) for one in osu["measurements"]], [(1024, 0.512), (4194304, 12)])
        self.assertEqual((nccl["kind"], nccl["transport"], nccl["verdict"]), ("network", "nccl", "ok"))
        self.assertAlmostEqual(nccl["measurements"][-1]["gbps"], 15)
        self.assertEqual(self.imported(NCCL.replace("15.00      0", "15.00     96"))[0]["verdict"], "corrupt")
        self.assertEqual(self.imported(NCCL.replace("15.00      0", "15.00  2e-07"))[0]["verdict"], "ok")
        self.assertEqual(self.imported(OSU.replace("12000.00", "700.00"))[0]["verdict"], "unknown")

    def test_each_tool_gives_the_clean_result_however_it_was_pasted(self):
        for text in (BRIDGED_ACROSS, P2P, NVBANDWIDTH, OSU, NCCL):
            clean = self.imported(text)
            for pasted in as_pasted(text):
                with self.subTest(pasted[:80]):
                    self.assertEqual(self.imported(pasted), clean)

    def test_output_that_is_cut_off_never_gives_a_wrong_figure(self):
        cuts = random.Random(1)
        for text in (P2P, NVBANDWIDTH):
            clean = by_pair(self.imported(text), "peer_gbps")
            first_row = text.rindex("     0 900" if text == P2P else " 0       N/A")
            for end in cuts.sample(range(first_row, len(text)), 25):
                for pair, gbps in by_pair(self.imported(text[:end]), "peer_gbps").items():
                    self.assertIn(gbps, (None, clean[pair]), text[:end])

    def test_refuses_what_is_ambiguous_or_has_no_links(self):
        self.assertIn("has no table of GPUs", self.refused("solver = 'heat'"))
        self.assertIn("import one run at a time", self.refused(P2P + P2P.replace("2.50", "25.0")))
        self.assertIn("import one machine at a time", self.refused(BRIDGED_ACROSS, P2P))


@unittest.skipUnless(SAMPLES.exists(), f"needs the samples in {SAMPLES}")
class RealSamples(ProgramTest):
    def counted(self, key, *names):
        pairs = self.json_of("links", "--import", *(SAMPLES / f"{name}.txt" for name in names))["pairs"]
        self.seam("predict", self.input, "--machine", "result.json", "--gpus", "1,2", "--step-time", 1)
        return {value: [pair[key] for pair in pairs].count(value) for value in {pair[key] for pair in pairs}}

    def test_have_their_kinds(self):
        self.assertEqual(self.counted("kind", "topo_dgx1_v100"), {"nvlink": 32, "pcie": 24})
        self.assertEqual(self.counted("kind", "topo_8xa100_nvswitch"), {"nvlink": 56})
        self.assertEqual(self.counted("kind", "p2p_4xa100_pcie_healthy", "topo_4xa100_pcie_2socket"), {"pcie": 12})
        self.assertEqual(self.counted("kind", "topo_4xa100_bridge_pairs"), {"nvlink": 4, "pcie": 8})

    def test_have_their_verdicts(self):
        for name, verdicts in {
            "nccl_sendrecv_8xa100": {"ok": 1},
            "nvbandwidth_8xh100": {"ok": 56},
            "osu_bw_2xa100_nv4": {"ok": 1},
            "osu_bw_mvapich19_internode": {"ok": 1},
            "osu_bw_mvapich19_intranode": {"ok": 1},
            "p2p_2x2080ti_no_peer_access": {"no-peer": 2},
            "p2p_4xa100_bridge_pairs": {"ok": 4, "no-peer": 8},
            "p2p_4xa100_pcie_healthy": {"ok": 12},
            "p2p_8xa100_nvlink_healthy": {"ok": 56},
            "topo_4xa100_pcie_2socket": {"unknown": 12},
            "p2p_k80_broken_oldformat": {"slow-peer": 2},
        }.items():
            with self.subTest(name):
                self.assertEqual(self.counted("verdict", name), verdicts)


if __name__ == "__main__":
    unittest.main()
