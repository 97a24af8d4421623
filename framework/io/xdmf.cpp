// XDMF lists sizes, origins and spacings slowest axis first, as z, y, x.
#include <fmt/format.h>

#include <set>

#include "seam/io/files.hpp"
#include "seam/io/markup.hpp"
#include "seam/io/snapshot.hpp"

namespace seam {
namespace {

/// The fields of one staggering, as the cells of a mesh that is shifted to centre them on their points. A 2D grid is
/// a slab one cell thick, since VTK lays a 2D mesh in the y-z plane.
std::string mesh(const Snapshot& like, Axes staggered, const SeriesEntry& entry) {
  const Grid& grid = like.grid;
  const Index size = grid.points(staggered).size();
  std::array<double, 3> spacing = grid.spacing;
  if (grid.dims == 2) spacing[2] = std::min(spacing[0], spacing[1]);
  const auto corner = [&](int axis) { return grid.position(axis, 0, staggered) - spacing[axis] / 2; };

  std::string xml = fmt::format(R"(      <Grid Name="staggered_{}" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="3DCoRectMesh" Dimensions="{} {} {}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{} {} {}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{} {} {}</DataItem>
        </Geometry>
)",
                                staggered, entry.time, size.z + 1, size.y + 1, size.x + 1, corner(2), corner(1),
                                corner(0), spacing[2], spacing[1], spacing[0]);
  for (const HostField& field : like.fields)
    if (field.staggered == staggered && std::ranges::count(entry.fields, field.name) > 0)
      xml += fmt::format(R"(        <Attribute Name="{0}" Center="Cell">
          <DataItem Format="HDF" NumberType="Float" Precision="{1}" Dimensions="{2} {3} {4}">{5}:/{0}</DataItem>
        </Attribute>
)",
                         escaped(field.name), size_of(field.precision), size.z, size.y, size.x, escaped(entry.file));
  return xml + "      </Grid>\n";
}

}  // namespace

void write_xdmf(const Snapshot& like, const Series& series, const std::filesystem::path& file) {
  std::set<Axes> staggerings;
  for (const HostField& field : like.fields) staggerings.insert(field.staggered);
  std::string xml = "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n  <Domain>\n";
  for (const Axes staggered : staggerings) {
    xml +=
        fmt::format("    <Grid Name=\"series_{}\" GridType=\"Collection\" CollectionType=\"Temporal\">\n", staggered);
    for (const auto& [step, entry] : series) xml += mesh(like, staggered, entry);
    xml += "    </Grid>\n";
  }
  write_text(file, xml + "  </Domain>\n</Xdmf>\n");
}

}  // namespace seam
