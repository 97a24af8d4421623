"""Fields and wavelets from files, as NumPy and h5py write them."""

import itertools
import unittest

import h5py
import numpy as np
from program import HEAT, ProgramTest

VALUES = np.arange(5 * 7 * 12).reshape(5, 7, 12) % 101


class FieldFiles(ProgramTest):
    def flags(self, table):
        return ["--set", f"initial.temperature={{{table}}}", "--set", "time.steps=0", "--overwrite"]

    def assert_reads(self, table, expected=VALUES):
        (snapshot,) = self.result("run", *self.flags(table), "--split", "3x2x2")["snapshots"]
        with h5py.File(self.folder / snapshot) as file:
            np.testing.assert_array_equal(file["temperature"], expected)

    def assert_refuses(self, table, words):
        self.assertIn(words, self.refusal(*self.flags(table)))

    def test_npy_of_any_real_type_and_order(self):
        for kind in ["<f4", ">f8", "u1", ">i2", "i8", "?"]:
            for order in "CF":
                with self.subTest(kind=kind, order=order):
                    np.save(self.folder / "t.npy", VALUES.astype(kind, order=order))
                    self.assert_reads("file='t.npy'", VALUES.astype(kind))
        with open(self.folder / "t.npy", "wb") as file:
            np.lib.format.write_array(file, VALUES.transpose(2, 0, 1), version=(2, 0))
        self.assert_reads("file='t.npy', axes='XZY'")

    def test_hdf5_plain_compressed_and_boolean(self):
        with h5py.File(self.folder / "t.h5", "w", userblock_size=512) as file:
            file.create_dataset("group/packed", data=VALUES.astype(">f4"), compression="gzip", chunks=(2, 3, 5))
        self.assert_reads("file='t.h5'")
        with h5py.File(self.folder / "t.h5", "a") as file:
            file["mask"], file["turned"] = VALUES > 50, VALUES.T
        self.assert_reads("file='t.h5', dataset='/group/packed'")
        self.assert_reads("file='t.h5', dataset='mask'", VALUES > 50)
        self.assert_reads("file='t.h5', dataset='turned', axes='xyz'")
        self.assert_refuses("file='t.h5'", "use group/packed, mask or turned")
        self.assert_refuses("file='t.h5', dataset='masc'", "did you mean mask?")

    def test_hdf5_however_its_numbers_are_stored(self):
        with h5py.File(self.folder / "other.h5", "w") as file:
            file["t"] = VALUES + 1.0
        (self.folder / "outside.bin").touch()
        with h5py.File(self.folder / "t.h5", "w", userblock_size=1024) as file:
            file["single"], file["double"], file["swapped"] = (VALUES.astype(kind) for kind in ("<f4", "<f8", ">f8"))
            file.create_dataset("unwritten", VALUES.shape, "f8", fillvalue=3)
            file.create_dataset("outside", data=VALUES + 2.0, external=str(self.folder / "outside.bin"))
            file["linked"] = h5py.ExternalLink("other.h5", "t")
        others = {"unwritten": 3, "outside": VALUES + 2, "linked": VALUES + 1}
        for name in ["single", "double", "swapped", *others]:
            with self.subTest(name):
                self.assert_reads(f"file='t.h5', dataset='{name}'", others.get(name, VALUES))

    def test_many_blocks_in_every_order_of_axes(self):
        values = np.random.default_rng(1).random((150, 70, 45))
        self.input.write_text(HEAT.replace("[12, 7, 5]", "[45, 70, 150]").replace("dt = 0.01", ""))
        for axes, order in itertools.product(itertools.permutations("zyx"), "CF"):
            with self.subTest(axes=axes, order=order):
                np.save(self.folder / "t.npy", values.transpose(["zyx".index(axis) for axis in axes]).copy(order))
                self.assert_reads(f"file='t.npy', axes='{''.join(axes)}'", values)

    def test_raw_with_a_header_and_either_byte_order(self):
        (self.folder / "t.bin").write_bytes(b"head!" + VALUES.T.astype(">f4").tobytes())
        self.assert_reads("file='t.bin', type='f32', axes='xyz', byte_order='big', skip=5")

    def test_a_wrong_shape_type_or_order_is_named(self):
        np.save(self.folder / "turned.npy", VALUES.T)
        self.assert_refuses("file='turned.npy'", 'is (5, 7, 12); if its axes are in that order, add axes = "xyz"')
        np.save(self.folder / "flat.npy", VALUES[0])
        self.assert_refuses("file='flat.npy'", "its shape is (7, 12), and the field's (z, y, x) is (5, 7, 12)")
        np.save(self.folder / "complex.npy", VALUES * 1j)
        self.assert_refuses("file='complex.npy'", "NumPy's type <c16")
        VALUES.astype("f8").tofile(self.folder / "t.bin")
        self.assert_refuses("file='t.bin'", "if it is raw binary, give its type")
        self.assert_refuses("file='t.bin', type='f32', axes='zyx'", "is its type f64?")
        self.assert_refuses("file='t.bin', type='f64'", "a raw file does not show its order")
        self.assert_refuses("file='t.bin', type='f64', axes='xy'", 'as in "zyx"')
        with h5py.File(self.folder / "text.h5", "w") as file:
            file["t"] = VALUES.astype("S3")
        self.assert_refuses("file='text.h5'", "does not hold real numbers")

    def test_a_damaged_or_missing_file_is_named(self):
        self.assert_refuses("file='none.npy'", "No such file")
        self.assert_refuses("file='.'", "Is a directory")
        np.savez(self.folder / "t.npz", VALUES)
        self.assert_refuses("file='t.npz'", ".npz archive")
        np.save(self.folder / "t.npy", np.where(VALUES == 100, np.nan, 1))
        self.assert_refuses("file='t.npy'", "is nan at x = ")
        with h5py.File(self.folder / "t.h5", "w") as file:
            layout = h5py.VirtualLayout(VALUES.shape, "f8")
            layout[...] = h5py.VirtualSource("gone.h5", "t", VALUES.shape)
            file.create_virtual_dataset("t", layout)
        self.assert_refuses("file='t.h5'", "gone.h5, which is missing")
        for name, words in (("t.npy", "it is cut short"), ("t.h5", "cannot read it")):
            (self.folder / name).write_bytes((self.folder / name).read_bytes()[:-9])
            self.assert_refuses(f"file='{name}'", words)

    def test_a_shape_that_overflows_is_refused(self):
        for shape in [(10**17, 10**17, 0), (0,)]:
            with open(self.folder / "t.npy", "wb") as file:
                np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
            self.assert_refuses("file='t.npy'", "an array has from 1 to 1e16 numbers")
        with h5py.File(self.folder / "t.h5", "w") as file:
            file.create_dataset("t", (10**9, 10**9), "u1", chunks=(1, 1))
        self.assert_refuses("file='t.h5'", "an array has from 1 to 1e16 numbers")

    def test_a_coefficient_beside_its_input_runs_as_its_formula_does(self):
        checksum = self.result("run", "--set", "heat.diffusivity=1 + x / 4")["checksum"]
        self.input = self.folder / "elsewhere" / "case.toml"
        self.input.parent.mkdir()
        self.input.write_text(
            (self.folder / "case.toml").read_text().replace("diffusivity = 1", "diffusivity.file = 'k.npy'")
        )
        np.save(self.input.parent / "k.npy", np.broadcast_to(1 + (np.arange(12) + 0.5) / 16, VALUES.shape))
        self.assertEqual(self.result("run", "--overwrite", "--parts", 4)["checksum"], checksum)

    def test_a_snapshot_starts_another_run(self):
        whole = self.result("run", "--output", "whole")["checksum"]
        (half,) = self.result("run", "--set", "time.steps=5", "--output", "half")["snapshots"]
        rest = self.result("run", "--set", "time.steps=5", "--set", f"initial.temperature={{file='{half}'}}")
        self.assertEqual(rest["checksum"], whole)


if __name__ == "__main__":
    unittest.main()
