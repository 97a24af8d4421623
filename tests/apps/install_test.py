"""Each way to get Seam runs the same job to the same bits."""

import os
import shutil
import unittest

from package import CHECKOUT, PackageTest, call

FETCHING = CHECKOUT / "tests/apps/fetching/CMakeLists.txt"


class InstallTest(PackageTest):
    def checksum(self):
        return self.result("run", "--overwrite", "--parts", 2, "--set", "grid.cells=[20,20,20]")["checksum"]

    def expected(self):
        self.build("heat", "-DSEAM_CUDA=OFF")
        return self.checksum()

    def test_the_package_does_not_lead_back_to_the_checkout(self):
        files = list(self.prefix.glob("lib*/**/*.cmake"))
        self.assertTrue(files)
        for file in files:
            self.assertNotIn(str(CHECKOUT), file.read_text(), file)
        self.assertEqual([path for path in self.prefix.rglob("*") if path.is_symlink()], [])

    def test_the_installed_program_runs_the_installed_demo(self):
        self.binary, self.input = self.prefix / "bin/seam", self.prefix / "share/seam/inputs/heat3d.toml"
        self.assertEqual(self.result("run", "--set", "time.steps=3")["steps"], 3)

    @unittest.skipUnless(shutil.which("dpkg-deb"), "needs dpkg")
    def test_from_the_deb(self):
        expected = self.expected()
        call("dpkg-deb", "--extract", self.pack("DEB", "*.deb"), self.home / "root")
        self.build("heat", "-DSEAM_CUDA=OFF", prefix=self.home / "root/usr")
        self.assertEqual(self.checksum(), expected)

    @unittest.skipUnless((CHECKOUT / ".git").exists(), "needs a git checkout")
    def test_from_a_git_url(self):
        """It takes what has been committed."""
        expected = self.expected()
        shutil.rmtree(self.binary.parent)
        shutil.copy(FETCHING, self.project)
        commit = call("git", "-C", CHECKOUT, "rev-parse", "HEAD").strip()
        options = [f"-DSEAM_URL={CHECKOUT.as_uri()}", f"-DSEAM_TAG={commit}"]
        options.append(f"-DKokkos_DIR={os.environ['SEAM_KOKKOS_DIR']}")
        call("cmake", "-S", self.project, "-B", self.binary.parent, *options)
        call("cmake", "--build", self.binary.parent, "--parallel", os.cpu_count())
        self.assertEqual(self.checksum(), expected)


if __name__ == "__main__":
    unittest.main()
