#include "seam/io/host_field.hpp"

namespace seam {
namespace {

void copy_overlap(const Array& source, const Array& target) {
  const Box box = source.layout.box & target.layout.box;
  host_array_kernels.copy_boxes(std::array{BoxCopy::between(source, target, box)}, nullptr);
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
    std::vector<HostArray> cuts;
    std::vector<mpi::Letter> letters;
    auto next_own = own.begin();
    for (const Piece& piece : pieces) {
      const Array* source = piece.rank == ranks.own() ? &(next_own++)->array : nullptr;
      const Box cut = piece.box & chunk;
      if (cut.empty() || (source == nullptr && !ranks.is_first())) continue;
      const Array& array = cuts.emplace_back(cut, precision).array;
      if (source != nullptr) copy_overlap(*source, array);
      if (piece.rank != 0)
        letters.push_back(
            {ranks.is_first() ? piece.rank : 0, mpi::snapshot_tag, {array.data, cut.volume() * size_of(precision)}});
    }
    if (!ranks.is_first()) {
      mpi::transfer(letters, {});
      continue;
    }
    mpi::transfer({}, letters);
    const HostArray whole(chunk, precision);
    for (const HostArray& cut : cuts) copy_overlap(cut.array, whole.array);
    visit(whole.array);
  }
}

}  // namespace seam
