"""The examples, built from the package, against answers that owe nothing to Seam."""

import math
import os
import pathlib
import re
import unittest

import h5py
import numpy as np
from package import HAS_CUDA, HAS_MPI, PackageTest, call
from program import settings


def field_of(folder, result, name):
    with h5py.File(folder / result["snapshots"][-1]) as file:
        return file[name][...]


def centres(count):
    return (np.arange(count) + 0.5) / count


class ExamplesTest(PackageTest):
    def fields(self, names, *flags):
        self.last = self.result("run", "--overwrite", *flags)
        return [field_of(self.folder, self.last, name) for name in names]

    def check_fading_mode(self, dims):
        (temperature,) = self.fields(["temperature"], "--parts", 4)
        mode = math.prod(np.meshgrid(*[np.sin(np.pi * centres(len(temperature)))] * dims))
        self.assertLess(np.abs(temperature - mode * math.exp(-dims * np.pi**2 * 0.01)).max(), 1e-4)

    def printed_by_ranks(self, count):
        return call(os.environ["SEAM_MPIEXEC"], "-n", count, self.binary)

    def test_heat_is_a_whole_program(self):
        self.build("heat")
        self.assertLessEqual(len((self.project / "heat.cpp").read_text().splitlines()), 30)
        self.check_fading_mode(3)

        small = settings("grid.cells=[24,24,24]")
        quick = [*small, "--repeats", 1, "--seconds", 0.02]
        self.assertEqual(len(self.result("plan", "--parts", 8)["parts"]), 8)
        self.assertTrue(self.result("verify", *small)["passed"])
        measured = self.result("scale", *quick, "--parts", "1,2", "--output", "measured")
        predicted = self.result("predict", "--machine", "nvlink4", "--gpus", "1,2", "--step-time", 1e-3, "--overwrite")
        for study in (measured, predicted):
            self.assertEqual([point["parts"] for point in study["series"][0]["points"]], [1, 2])
        (case,) = self.result("bench", *quick)["cases"]
        self.assertEqual(case["name"], "heat")
        self.assertGreater(min(case["gcells_per_second"], case["one_pass_gcells_per_second"]), 0)

        self.assertIn("heat.speed", self.refusal(*settings("heat.speed=1")))
        self.assertIn("difusivity is there; did you mean diffusivity?", self.refusal(*settings("heat={difusivity=1}")))
        self.assertIn("not built for 2D", self.refusal(*settings("grid.cells=[8,8]")))
        self.assertIn("one spacing", self.refusal(*settings("grid.size=[1,1,2]")))

    def test_gray_scott_follows_numpy(self):
        self.build("gray_scott")
        short = settings("precision=f64", "time={steps=50, dt=0.5}", "output.every=50")
        found = self.fields("uv", *short)
        with h5py.File(self.folder / self.last["snapshots"][0]) as start:
            u, v = start["u"][...], start["v"][...]

        def laplacian(f):
            return sum(np.roll(f, by, axis) for by in (-1, 1) for axis in (0, 1)) - 4 * f

        for _ in range(50):
            change_u = 0.2 * laplacian(u) - u * v * v + 0.037 * (1 - u)
            u, v = u + 0.5 * change_u, v + 0.5 * (0.1 * laplacian(v) + u * v * v - 0.097 * v)
        np.testing.assert_allclose(found, [u, v], atol=1e-13, rtol=0)

    def test_shallow_water_sloshes_and_keeps_its_volume(self):
        self.build("shallow_water")
        self.assertAlmostEqual(self.result("run", "--parts", 4)["scalars"]["volume"], math.pi * 40**2, places=6)
        period = 2 / (math.sqrt(9.81 * 40) * math.hypot(1 / 2000, 1 / 1000))
        seiche = settings("shallow_water.depth=40", "initial.height=cos(pi*x/2000) * cos(pi*y/1000)")
        (height,) = self.fields(["height"], *seiche, *settings(f"time.end={period / 2}"))
        start = np.outer(np.cos(np.pi * centres(200)), np.cos(np.pi * centres(400)))
        self.assertLess(np.abs(height + start).max(), 1e-4)

    def test_cavity_meets_ghia(self):
        self.build("cavity")
        u, v = self.fields("uv")
        self.assertLess(np.abs(np.diff(u, axis=1) + np.diff(v, axis=0)).max(), 1e-5)
        self.assertTrue(self.result("verify", *settings("time={steps=3}", "grid.cells=[16,16]"))["passed"])
        for name, along, line in (("u", "y", u[:, 24]), ("v", "x", v[24])):
            file = pathlib.Path(os.environ["SEAM_REFERENCE"]) / f"ghia1982_{name}.csv"
            if not file.exists():
                self.skipTest(f"needs {file}")
            table = np.genfromtxt(file, delimiter=",", names=True)[1:-1]
            error = np.abs(np.interp(table[along], centres(48), line) - table[f"{name}_re100"]).max()
            print(f"{name} is within {100 * error:.2f}% of the lid's speed of Ghia's")
            self.assertLess(error, 0.015)

    def test_kokkos_kernel_runs_and_is_caught_reading_too_far(self):
        self.build("kokkos_kernel")
        self.check_fading_mode(2)
        self.assertTrue(self.result("verify")["passed"])
        source = self.project / "kokkos_kernel.cpp"
        source.write_text(source.read_text().replace("t(i + 1, j)", "t(i + 1, j + 1)"))
        call("cmake", "--build", self.binary.parent)
        self.assertIn("reads temperature at the offset (1, 1)", self.seam("verify", self.input, status=1).stderr)

    @unittest.skipUnless(HAS_CUDA, "needs CUDA")
    def test_cuda_kernel_needs_a_gpu(self):
        self.build("cuda_kernel")
        self.assertIn("has no kernel for the CPU", self.refusal("--devices", "cpu"))
        if not self.json_of("links")["machine"]["cards"]:
            self.skipTest("needs a GPU")
        self.check_fading_mode(2)
        self.assertTrue(self.result("verify")["passed"])

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_embedding_gives_the_programs_shots(self):
        self.build("embedding")
        shots = dict(re.findall(r"shot (\d+): squares (\S+)", self.printed_by_ranks(3)))
        self.assertEqual(len(shots), 100)
        self.binary = self.prefix / "bin/seam"
        self.input.write_text(
            """solver = "wave"
            grid = { cells = [300, 200], size = [3000, 2000] }
            time.end = 0.6
            wave.velocity = "y < 1000 ? 1500 : 2500"
            boundary.all = "absorbing"
            """
        )
        for shot in (0, 51, 98):
            source = f"source=[{{position=[{1000 + 10 * shot}, 600], frequency=15}}]"
            (pressure,) = self.fields(["pressure"], *settings(source))
            self.assertAlmostEqual(float(shots[str(shot)]) / (pressure**2).sum(), 1, places=8)

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_exchange_damps_a_wave_as_fourier_says(self):
        self.build("exchange")
        for count in (1, 4):
            printed = self.printed_by_ranks(count)
            amplitude = float(re.search(r"amplitude: (\S+)", printed)[1])
            self.assertAlmostEqual(amplitude, ((1 + 4 * math.cos(2 * math.pi / 256)) / 5) ** 500, places=11)
            self.assertIn("compute", printed)


if __name__ == "__main__":
    unittest.main()
