#include <png.h>

#include <cmath>
#include <stdexcept>

#include "seam/io/snapshot.hpp"

namespace seam {
namespace {

using Colour = std::array<std::uint8_t, 3>;

/// From dark to bright, so that it also reads in grey. `share` is from 0 to 1.
Colour colour_of(double share) {
  constexpr std::array<Colour, 6> ramp{
      {{8, 8, 32}, {68, 20, 112}, {152, 40, 104}, {224, 84, 56}, {250, 168, 32}, {252, 250, 190}}};
  if (!std::isfinite(share)) return {0, 255, 0};
  const double place = share * (ramp.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), ramp.size() - 2);
  Colour colour{};
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] =
        static_cast<std::uint8_t>(std::lerp(ramp[below][i], ramp[below + 1][i], place - static_cast<double>(below)));
  return colour;
}

/// Which of so many `cells` along an axis has the centre of a pixel.
int cell_at(int pixel, int pixels, int cells) { return static_cast<int>((pixel + 0.5) / pixels * cells); }

}  // namespace

void write_picture(const HostField& field, const Grid& grid, const std::filesystem::path& file) {
  constexpr double longer_side = 768;  // pixels
  const Index size = field.points.size();
  const double width = size.x * grid.spacing[0];
  const double height = size.y * grid.spacing[1];
  const auto pixels = [&](double length) {
    return std::max(1, static_cast<int>(std::lround(longer_side * length / std::max(width, height))));
  };
  const Index image{pixels(width), pixels(height), 1};

  const Box plane = middle_plane(field.points);
  const Layout samples = Layout::dense({{}, min(image, size)});  // pixels that show one cell share one
  const Index count = samples.box.size();
  std::vector<double> values(count.product());
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  field.stream(plane, [&](const Array& chunk) {
    for_each(samples.box, [&](Index sample) {
      const Index point{cell_at(sample.x, count.x, size.x), size.y - 1 - cell_at(sample.y, count.y, size.y),
                        plane.low.z};
      if (!chunk.layout.box.contains(point)) return;
      const double value = values[samples.offset(sample)] = value_at(chunk, point);
      if (std::isfinite(value)) least = std::min(least, value), greatest = std::max(greatest, value);
    });
  });
  std::vector<Colour> colours(values.size());
  std::transform(values.begin(), values.end(), colours.begin(),
                 [&](double value) { return colour_of((value - least) / (greatest > least ? greatest - least : 1)); });
  std::vector<int> columns(image.x);
  for (int x = 0; x < image.x; ++x) columns[x] = cell_at(x, image.x, count.x);
  std::vector<Colour> rows(image.product());
  for (int y = 0; y < image.y; ++y) {
    const Colour* row = &colours[cell_at(y, image.y, count.y) * samples.row];
    std::ranges::transform(columns, &rows[y * image.x], [&](int column) { return row[column]; });
  }

  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.x, png.height = image.y;
  png.format = PNG_FORMAT_RGB;
  png.flags = PNG_IMAGE_FLAG_FAST;
  if (png_image_write_to_file(&png, file.c_str(), 0, rows.data(), 0, nullptr) == 0)
    throw std::runtime_error(png.message);
}

}  // namespace seam
