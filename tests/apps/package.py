"""Packs the build, unpacks it far from the checkout, and builds users' projects against that."""

import os
import pathlib
import shutil
import subprocess
import tempfile

from program import ProgramTest

CHECKOUT = pathlib.Path(__file__).resolve().parents[2]
HAS_CUDA = os.environ["SEAM_HAS_CUDA"] == "TRUE"
HAS_MPI = os.environ["SEAM_HAS_MPI"] == "TRUE"


def attempt(*command):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def call(*command):
    done = attempt(*command)
    assert done.returncode == 0, done.stdout
    return done.stdout


class PackageTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        home = tempfile.TemporaryDirectory()
        cls.addClassCleanup(home.cleanup)
        cls.home = pathlib.Path(home.name)
        call("tar", "xf", cls.pack("TGZ", "*.tar.gz"), "-C", cls.home)
        cls.prefix = next(cls.home.glob("seam-*")).rename(cls.home / "moved package")

    @classmethod
    def pack(cls, generator, pattern):
        config = pathlib.Path(os.environ["SEAM_BUILD"]) / "CPackConfig.cmake"
        # The build is up to date, and several tests pack it at once.
        options = ["-G", generator, "-D", "CPACK_CMAKE_GENERATOR=Ninja"]
        call("cpack", "--config", config, *options, "-B", cls.home / "packed")
        return next((cls.home / "packed").glob(pattern))

    def configure(self, name, *options, prefix=None):
        """Copies an installed example, which `self.seam` then runs."""
        prefix = prefix or self.prefix
        self.project = pathlib.Path(tempfile.mkdtemp(dir=self.folder)) / name
        shutil.copytree(prefix / "share/seam/examples" / name, self.project)
        self.input = self.project / f"{name}.toml"
        self.binary = self.project / "build" / name
        call("cmake", "-S", self.project, "-B", self.binary.parent, f"-DCMAKE_PREFIX_PATH={prefix}", *options)

    def build(self, name, *options, **keys):
        self.configure(name, *options, **keys)
        call("cmake", "--build", self.binary.parent)

    def command(self, arguments):
        return [str(self.binary), *map(str, arguments)]
