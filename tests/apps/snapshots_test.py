"""Snapshots as outside readers see them: h5py, and VTK's readers of XDMF and PNG."""

import unittest

import h5py
import numpy as np
from program import ProgramTest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkFiltersCore import vtkCompositeDataProbeFilter
from vtkmodules.vtkIOImage import vtkPNGReader
from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

SPACING = (0.25, 0.5, 2.0)
FLAT = ["--set", "grid={cells=[12,7], size=[3,3.5]}"]


def ramp(x, y, z=0):
    return x + 10 * y + 1000 * z


class Snapshots(ProgramTest):
    def open(self, step):
        file = h5py.File(self.folder / f"out/case/snapshot_{step:08}.h5")
        self.addCleanup(file.close)
        return file

    def probe(self, name, point, time=0):
        reader = vtkXdmfReader()
        reader.SetFileName(str(self.folder / "out/case/snapshots.xdmf"))
        reader.UpdateTimeStep(time)
        points = vtkPoints()
        points.InsertNextPoint(point)
        cloud = vtkPolyData()
        cloud.SetPoints(points)
        probe = vtkCompositeDataProbeFilter()
        probe.SetPassPartialArrays(True)
        probe.SetInputData(cloud)
        probe.SetSourceData(reader.GetOutputDataObject(0))
        probe.Update()
        return probe.GetOutput().GetPointData().GetArray(name).GetValue(0)

    def test_h5py_reads_values_and_attributes(self):
        self.seam("run", self.input, "--split", "3x2x2", "--set", "output.every=4")
        z, y, x = np.meshgrid(*[(np.arange(n) + 0.5) * h for n, h in zip((5, 7, 12), SPACING[::-1])], indexing="ij")
        np.testing.assert_array_equal(self.open(0)["temperature"], ramp(x, y, z))
        self.assertEqual([self.open(step).attrs["time"] for step in (0, 4, 8, 10)], [0, 0.04, 0.08, 0.1])
        attributes = self.open(10).attrs
        self.assertEqual((attributes["format_version"], attributes["step"]), (1, 10))
        self.assertEqual((tuple(attributes["spacing"]), tuple(attributes["origin"])), (SPACING, (0, 0, 0)))

    def test_the_stored_input_repeats_the_run(self):
        checksum = self.result("run", "--set", "heat.diffusivity=0.1234567890123456")["checksum"]
        self.input.write_text(self.open(10).attrs["input"])
        self.assertEqual(self.result("run", "--output", "again")["checksum"], checksum)

    def test_vtk_finds_each_value_in_its_place_and_time(self):
        self.seam("run", self.input, "--parts", 4, "--set", "output.every=5")
        for cell in [(0, 0, 0), (11, 0, 0), (0, 6, 0), (0, 0, 4), (7, 2, 3), (11, 6, 4)]:
            centre = [(i + 0.5) * h for i, h in zip(cell, SPACING)]
            for within in (0.05, 0.95):
                point = [(i + within) * h for i, h in zip(cell, SPACING)]
                self.assertEqual(self.probe("temperature", point), ramp(*centre))
            self.assertEqual(self.probe("temperature", centre, 0.05), self.open(5)["temperature"][cell[::-1]])

    def test_two_dimensions_in_single_precision(self):
        self.seam("run", self.input, *FLAT, "--set", "precision=f32", "--set", "time.steps=0")
        self.assertEqual((self.open(0)["temperature"].shape, self.open(0)["temperature"].dtype), ((7, 12), "float32"))
        self.assertEqual(self.probe("temperature", (2.8, 1.1, 0)), ramp(2.875, 1.25))

    def test_a_staggered_field_has_one_more_point_between_walls(self):
        self.input.write_text("""
            solver = "yee"
            precision = "f32"
            grid = { cells = [12, 7, 5], size = [3.0, 3.5, 10.0] }
            time.steps = 0
            initial.ex = "x + 10 * y + 1000 * z"
            boundary = { all = "even", z = "periodic" }""")
        self.seam("run", self.input, "--split", "2x2x1")
        self.assertEqual((self.open(0)["ex"].shape, self.open(0)["hx"].shape), ((5, 8, 12), (5, 7, 13)))
        self.assertEqual(self.open(0)["ex"][2, 7, 3], ramp(0.875, 3.5, 4))
        self.assertEqual(self.probe("ex", (0.875, 3.4, 3.1)), ramp(0.875, 3.5, 4))

    def test_the_picture_has_x_to_the_right_and_y_up(self):
        self.seam("run", self.input, "--set", "time.steps=0")
        reader = vtkPNGReader()
        reader.SetFileName(str(self.folder / "out/case/slice.png"))
        reader.Update()
        self.assertEqual(reader.GetOutput().GetDimensions(), (658, 768, 1))
        from_bottom = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).sum(axis=1).reshape(768, 658)
        corners = [from_bottom[0, 0], from_bottom[0, -1], from_bottom[-1, 0], from_bottom[-1, -1]]
        self.assertEqual(corners, sorted(set(corners)))


if __name__ == "__main__":
    unittest.main()
