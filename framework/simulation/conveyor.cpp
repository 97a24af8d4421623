#include "seam/simulation/conveyor.hpp"

#include "seam/device/host.hpp"

namespace seam {
namespace {

constexpr std::size_t tray_count = 2;

/// Large enough to keep the host's threads busy, between all devices.
std::int64_t tray_points(const Plan& plan, int device) {
  const std::int64_t share = std::max<std::int64_t>(1 << 18, (1 << 23) / std::ssize(plan.devices));
  std::int64_t largest = 1;
  for (const int part : plan.parts_on(device)) largest = std::max(largest, plan.box(part).volume());
  return std::min(largest, share);
}

}  // namespace

void copy_in_parallel(const Array& source, const Array& target, const Box& box) {
  const std::vector<Box> pieces = chunks(box, 1 << 18);
  parallel_for(std::ssize(pieces), [&](std::int64_t piece) {
    host_array_kernels.copy_boxes(std::array{BoxCopy::between(source, target, pieces[piece])}, nullptr);
  });
}

std::size_t Conveyor::host_bytes(const Plan& plan, int device) {
  return tray_count * tray_points(plan, device) * size_of(plan.problem.precision);
}

Conveyor::Conveyor(const Plan& plan, int device, Queue& queue)
    : queue_(queue),
      kernels_(plan.devices[device]->kernels()),
      precision_(plan.problem.precision),
      capacity_(tray_points(plan, device)) {
  for (std::size_t i = 0; i < tray_count; ++i)
    trays_.push_back(
        {plan.devices[device]->allocate_host(capacity_ * size_of(precision_)), plan.devices[device]->make_event()});
}

void Conveyor::upload(const Array& target, const Box& box, const std::function<void(const Array&)>& fill) {
  const std::vector<Box> boxes = chunks(box, capacity_);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    trays_[i % tray_count].moved->synchronize();
    fill(on_tray(i, boxes[i]));
    move(i, BoxCopy::between(on_tray(i, boxes[i]), target, boxes[i]));
  }
}

void Conveyor::download(const Array& source, const Box& box, const Array& target) {
  const std::vector<Box> boxes = chunks(box, capacity_);
  const auto fetch = [&](std::size_t i) {
    if (i < boxes.size()) move(i, BoxCopy::between(source, on_tray(i, boxes[i]), boxes[i]));
  };
  fetch(0);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    fetch(i + 1);
    trays_[i % tray_count].moved->synchronize();
    copy_in_parallel(on_tray(i, boxes[i]), target, boxes[i]);
  }
}

Array Conveyor::on_tray(std::size_t chunk, const Box& box) const {
  return {trays_[chunk % tray_count].memory.get(), Layout::dense(box), precision_};
}

void Conveyor::move(std::size_t chunk, const BoxCopy& copy) {
  queue_.run([&kernels = kernels_, copy](Stream stream) { kernels.copy_boxes({&copy, 1}, stream); });
  queue_.record(*trays_[chunk % tray_count].moved);
}

}  // namespace seam
