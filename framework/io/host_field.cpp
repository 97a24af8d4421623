#include "seam/io/host_field.hpp"

namespace seam {
namespace {

void copy_overlap(const Array& source, const Array& target) {
  const Box box = source.layout.box & target.layout.box;
  host_array_kernels.copy_boxes(std::array{BoxCopy::between(source, target, box)}, nullptr);
}

/// In rank 0, returns what each piece has of `chunk`.
std::vector<HostArray> gather_cuts(const HostField& field, const Box& chunk) {
  const bool is_first = field.ranks.is_first();
  std::vector<HostArray> cuts;
  std::vector<mpi::Letter> sends;
  std::vector<mpi::Letter> receives;
  auto next_own = field.own.begin();
  for (const HostField::Piece& piece : field.pieces) {
    const Array* source = piece.rank == field.ranks.own() ? &(next_own++)->array : nullptr;
    const Box cut = piece.box & chunk;
    if (cut.empty() || (source == nullptr && !is_first)) continue;
    const Array& array = cuts.emplace_back(cut, field.precision).array;
    const std::span bytes(array.data, cut.volume() * size_of(field.precision));
    if (source != nullptr) copy_overlap(*source, array);
    if (source == nullptr) receives.push_back({piece.rank, mpi::snapshot_tag, bytes});
    if (!is_first) sends.push_back({0, mpi::snapshot_tag, bytes});
  }
  mpi::transfer(sends, receives);
  return cuts;
}

}  // namespace

HostField::HostField(std::string field_name, Axes staggered_axes, const Box& all_points, Precision field_precision,
                     std::vector<Piece> all_pieces, Ranks holders)
    : name(std::move(field_name)),
      staggered(staggered_axes),
      points(all_points),
      precision(field_precision),
      pieces(std::move(all_pieces)),
      ranks(holders) {
  for (const Piece& piece : pieces)
    if (piece.rank == ranks.own()) own.emplace_back(piece.box, precision);
}

void HostField::stream(const Box& box, const std::function<void(const Array&)>& visit) const {
  constexpr std::int64_t chunk_points = 1 << 21;
  if (pieces.size() == 1) return visit(own.front().array);
  for (const Box& chunk : chunks(box, chunk_points)) {
    const std::vector<HostArray> cuts = gather_cuts(*this, chunk);
    if (!ranks.is_first()) continue;
    const HostArray whole(chunk, precision);
    for (const HostArray& cut : cuts) copy_overlap(cut.array, whole.array);
    visit(whole.array);
  }
}

}  // namespace seam
