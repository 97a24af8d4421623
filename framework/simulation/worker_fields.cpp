// How the host gets at a worker's fields, between steps.
#include "seam/io/host_field.hpp"
#include "seam/simulation/worker.hpp"

namespace seam {

Digest Worker::digest(std::span<const int> fields, std::int64_t step) {
  const Problem& problem = plan_.problem;
  auto* total = reinterpret_cast<Digest*>(digest_.get());
  queue_.run([this, total](Stream stream) { kernels_.set_bytes(total, 0, sizeof *total, stream); });
  for (Lane& lane : lanes_)
    for (const int field : fields) {
      const Layout whole = Layout::dense(problem.grid.points(problem.fields[field].staggered));
      lane.part.pin_walls(queue_, field, step);
      for (const Box& box : lane.part.owned(field))
        queue_.run([this, task = DigestTask{lane.part.array(field, box.low), box, whole, field, total}](Stream stream) {
          kernels_.digest(task, stream);
        });
    }
  Digest sum;
  copy_and_wait(device_, queue_, &sum, total, sizeof sum);
  return sum;
}

void Worker::download(int field, std::int64_t step, const Array& target) {
  for (Lane& lane : lanes_)
    for (const Box& owned : lane.part.owned(field)) {
      const Box box = owned & target.layout.box;
      if (box.empty()) continue;
      lane.part.pin_walls(queue_, field, step);
      conveyor_.download(lane.part.array(field, box.low), box, target);
    }
}

void Worker::upload(const Part& part, int field, const Array& source) {
  for (const Box& owned : part.owned(field)) {
    const Box box = owned & source.layout.box;
    if (box.empty()) continue;
    conveyor_.upload(part.array(field, box.low), box,
                     [&](const Array& chunk) { copy_in_parallel(source, chunk, chunk.layout.box); });
  }
}

void Worker::restore(const Checkpoint& checkpoint) {
  for (const HostField& field : checkpoint.state.fields)
    for (const HostArray& piece : field.own)
      for (const Lane& lane : lanes_) upload(lane.part, plan_.problem.field_named(field.name), piece.array);
  scalars_.assign(checkpoint.scalars);
  fabric_.meet(number_);  // a link would take a long wait for a hang
  exchange_all_ghosts();
}

void Worker::visit(int field, std::int64_t step, const FieldVisit& visit) {
  for (Lane& lane : lanes_)
    for (const Box& box : lane.part.owned(field)) {
      lane.part.pin_walls(queue_, field, step);
      queue_.synchronize();
      const Array array = lane.part.array(field, box.low);
      if (!device_.info().is_gpu()) {
        visit.call({box, array});
      } else if (!visit.needs_host) {
        lane.queue.run([&](Stream stream) {
          visit.call({box, array, Memory::device, stream, &lane.part.stream_state()});
        });
        lane.queue.synchronize();
      } else {
        const HostArray copy(box, array.precision);
        conveyor_.download(array, box, copy.array);
        visit.call({box, copy.array});
        if (visit.writes) upload(lane.part, field, copy.array);
      }
    }
}

}  // namespace seam
