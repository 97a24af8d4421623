#include "seam/io/host_field.hpp"

#include "seam/device/host.hpp"

namespace seam {
namespace {

constexpr std::int64_t chunk_points = 1 << 21;

void copy_overlap(const Array& source, const Array& target) {
  const Box box = source.layout.box & target.layout.box;
  host_array_kernels.copy_boxes(std::array{BoxCopy::between(source, target, box)}, nullptr);
}

/// What one piece has of a chunk.
struct Portion {
  HostArray values;
  const Array* own;  // the piece, if this rank has it
  int rank;
};

/// All of them in rank 0, and in another rank its own.
std::vector<Portion> portions_of(const HostField& field, const Box& chunk) {
  std::vector<Portion> portions;
  auto next_own = field.own.begin();
  for (const HostField::Piece& piece : field.pieces) {
    const Array* own = piece.rank == field.ranks.own() ? &(next_own++)->array : nullptr;
    const Box box = piece.box & chunk;
    if (!box.empty() && (own != nullptr || field.ranks.is_first()))
      portions.push_back({{box, field.precision}, own, piece.rank});
  }
  return portions;
}

/// Between rank 0 and the ranks that they belong to.
void transfer(const std::vector<Portion>& portions, const Ranks& ranks, bool to_first) {
  std::vector<mpi::Letter> letters;
  for (const Portion& portion : portions) {
    const Array& array = portion.values.array;
    const std::span bytes(array.data, array.layout.box.volume() * size_of(array.precision));
    if (portion.rank != 0) letters.push_back({ranks.is_first() ? portion.rank : 0, mpi::snapshot_tag, bytes});
  }
  to_first == ranks.is_first() ? ranks.communicator()->transfer({}, letters)
                               : ranks.communicator()->transfer(letters, {});
}

}  // namespace

HostArray::HostArray(const Box& box, Precision precision)
    : memory(new std::byte[box.volume() * size_of(precision)]), array{memory.get(), Layout::dense(box), precision} {
  prefer_huge_pages(memory.get(), box.volume() * size_of(precision));
}

HostField::HostField(std::string field_name, Axes staggered_axes, const Box& all_points, Precision field_precision,
                     std::vector<Piece> all_pieces, Ranks holders)
    : name(std::move(field_name)),
      staggered(staggered_axes),
      points(all_points),
      precision(field_precision),
      pieces(std::move(all_pieces)),
      ranks(std::move(holders)) {
  for (const Piece& piece : pieces)
    if (piece.rank == ranks.own()) own.emplace_back(piece.box, precision);
}

void HostField::stream(const Box& box, const std::function<void(const Array&)>& visit) const {
  if (!ranks.are_several()) return visit(own.front().array);
  for (const Box& chunk : chunks(box, chunk_points)) {
    const std::vector<Portion> portions = portions_of(*this, chunk);
    for (const Portion& portion : portions)
      if (portion.own != nullptr) copy_overlap(*portion.own, portion.values.array);
    transfer(portions, ranks, true);
    if (!ranks.is_first()) continue;
    const HostArray whole(chunk, precision);
    for (const Portion& portion : portions) copy_overlap(portion.values.array, whole.array);
    visit(whole.array);
  }
}

void HostField::scatter(const std::function<void(const Array&)>& fill) const {
  if (!ranks.are_several()) return fill(own.front().array);
  for (const Box& chunk : chunks(points, chunk_points)) {
    const std::vector<Portion> portions = portions_of(*this, chunk);
    if (ranks.is_first()) {
      const HostArray whole(chunk, precision);
      fill(whole.array);
      for (const Portion& portion : portions) copy_overlap(whole.array, portion.values.array);
    }
    transfer(portions, ranks, false);
    for (const Portion& portion : portions)
      if (portion.own != nullptr) copy_overlap(portion.values.array, *portion.own);
  }
}

}  // namespace seam
