"""The usual mistakes in a solver each give one short error, which names the field and the remedy."""

import unittest

from package import HAS_CUDA, PackageTest, attempt
from program import settings

MISTAKES = [
    ("t(1_z)", "t(2_z)", "temperature is read outside its footprint: widen its seam::Read"),
    ("t(1_z)", "t(1_x + 1_z)", "temperature is read outside its footprint: widen its seam::Read"),
    ("6 * t()", 'cell[Field<"salt">{}]()', "salt is read but not declared: add a seam::Read"),
    (", Write<T>>", ">", "temperature is written but not declared so: add a seam::Write"),
    ("<double, 3>", "<double, 2>", "temperature is read along z in 2D: use for_each_axis"),
]


class MistakesTest(PackageTest):
    def first_error(self, right, wrong):
        """Of the project's source with one change."""
        (source,) = self.project.glob("*.cpp")
        text = source.read_text()
        self.assertEqual(text.count(right), 1)
        source.write_text(text.replace(right, wrong))
        done = attempt("cmake", "--build", self.binary.parent)
        source.write_text(text)
        self.assertNotEqual(done.returncode, 0)
        self.assertLess(len(done.stdout.splitlines()), 25, done.stdout)
        return next(line for line in done.stdout.splitlines() if "error" in line)

    def check_mistakes(self):
        for right, wrong, advice in MISTAKES:
            with self.subTest(wrong):
                error = self.first_error(right, wrong)
                self.assertIn(advice, error.partition("error")[2][:250])
                self.assertRegex(error, r"heat\.cpp[:(]1[34]\b")

    def test_for_the_cpu(self):
        self.configure("heat", "-DSEAM_CUDA=OFF")
        self.check_mistakes()

    @unittest.skipUnless(HAS_CUDA, "needs CUDA")
    def test_for_gpus(self):
        self.configure("heat")
        self.check_mistakes()
        self.assertIn("calling a __host__ function", self.first_error("SEAM_POINTWISE ", ""))

    def test_in_a_hand_written_stage(self):
        self.configure("kokkos_kernel", "-DSEAM_CUDA=OFF")
        self.assertIn("temperature is written but not declared so", self.first_error(", Write<T>>", ">"))
        self.assertIn("temperature is read but not declared", self.first_error("Read<T, star(1)>, ", ""))

    def test_a_missing_wall(self):
        self.build("heat", "-DSEAM_CUDA=OFF")
        error = self.refusal(*settings("boundary={x='odd', y='odd', z_low='odd'}"))
        self.assertRegex(error, r"z_high.*temperature needs a wall there; set this key")
        self.assertEqual(len(error.splitlines()), 1)


if __name__ == "__main__":
    unittest.main()
