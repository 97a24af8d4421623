#include "seam/exchange/exchange.hpp"

namespace seam {
namespace {

/// Calls `visit(message, offset)` for each message that a parcel holds, and returns the parcel's size.
template <class Holds, class Visit>
std::size_t lay_out(const Link& link, Precision precision, Holds&& holds, Visit&& visit) {
  constexpr std::size_t alignment = 16;  // lets the copy kernel move whole vectors
  std::size_t offset = 0;
  for (const Message& message : link.messages) {
    if (!holds(message)) continue;
    visit(message, offset);
    offset += round_up(message.box.volume() * size_of(precision), alignment);
  }
  return offset;
}

template <class Visit>
std::size_t lay_out(const Link& link, Precision precision, const Round& round, Visit&& visit) {
  const auto holds = [&](const Message& message) { return round.fields[message.field]; };
  return lay_out(link, precision, holds, visit);
}

void ignore(const Message& /*message*/, std::size_t /*offset*/) {}

}  // namespace

std::size_t Link::capacity(Precision precision) const {
  const auto all = [](const Message& /*message*/) { return true; };
  return is_direct() ? 0 : lay_out(*this, precision, all, ignore);
}

std::vector<Link> group_into_links(const std::vector<Message>& messages, int parts, int devices,
                                   std::optional<TransportKind> transport) {
  std::map<std::pair<int, int>, std::vector<Message>> by_pair;
  for (const Message& message : messages)
    by_pair[{device_of(message.from, parts, devices), device_of(message.to, parts, devices)}].push_back(message);
  std::vector<Link> links;
  links.reserve(by_pair.size());
  for (auto& [pair, carried] : by_pair) links.push_back({pair.first, pair.second, std::move(carried), transport});
  return links;
}

Exchange::Exchange(const std::vector<Link>& links, const Devices& devices, Precision precision, Crew& crew)
    : precision_(precision), crew_(crew) {
  for (const auto& device : devices) stations_.emplace_back(*device, crew);
  for (const Link& link : links) {
    Route& route = routes_.emplace_back(Route{link, {link.from, link.to, {}}, link.capacity(precision)});
    if (link.is_direct()) {
      stations_[link.from].direct = &route;
      continue;
    }
    Device& from = *devices[link.from];
    Device& to = *devices[link.to];
    const bool are_peers = link.transport.value_or(TransportKind::copy) == TransportKind::copy && from.enable_peer(to);
    const TransportKind kind = link.transport.value_or(are_peers ? TransportKind::copy : TransportKind::staged);
    if (!transports_.contains(kind)) transports_[kind] = make_transport(kind, devices);

    route.traffic.transport = kind;
    route.outbox = from.allocate(route.capacity);
    // The gaps between messages travel too.
    const auto queue = from.make_queue(Priority::normal);
    queue->run([&](Stream stream) { from.kernels().set_bytes(route.outbox.get(), 0, route.capacity, stream); });
    route.inbox = to.allocate(Signal::slots * route.capacity);
    if (kind == TransportKind::staged) route.relay = from.allocate_host(Signal::slots * route.capacity);
    stations_[link.from].outgoing.push_back(&route);
    stations_[link.to].incoming.push_back(&route);
  }
}

void Exchange::start(const Round& round) {
  if (routes_.empty()) return;
  Station& station = stations_[round.device];
  std::vector<BoxCopy> copies;
  const auto add_copies = [&](Route& route, auto&& copy_of) {
    lay_out(route.link, precision_, round, [&](const Message& message, std::size_t offset) {
      copies.push_back(copy_of(round.array_of(message.from, message.field), message, offset));
      route.traffic.bytes += message.box.volume() * static_cast<std::int64_t>(size_of(precision_));
      ++route.traffic.messages;
    });
  };
  for (Route* route : station.outgoing)
    add_copies(*route, [&](const Array& source, const Message& message, std::size_t offset) {
      return BoxCopy::between(source, {route->outbox.get() + offset, Layout::dense(message.box), precision_},
                              message.box);
    });
  if (station.direct != nullptr)
    add_copies(*station.direct, [&](const Array& source, const Message& message, std::size_t /*offset*/) {
      return BoxCopy::between(source, round.array_of(message.to, message.field), message.box, message.shift);
    });

  Timeline::Mark mark = round.timeline.mark(round.queue);
  for (const Route* route : station.outgoing)
    stations_[route->link.to].unpacked.await(round.queue, station.round - Signal::slots);
  if (!station.outgoing.empty()) mark = round.timeline.lap(round.queue, mark, Cause::imbalance);
  copy(round, std::move(copies));
  mark = round.timeline.lap(round.queue, mark, Cause::halo);
  if (station.outgoing.empty()) return;

  station.packed.post(round.queue, station.round);
  for (Route* route : station.outgoing) {
    const Parcel parcel = parcel_of(*route, round);
    if (parcel.bytes == 0) continue;
    transports_.at(*route->traffic.transport)->dispatch(round.queue, parcel);
    mark = round.timeline.lap(round.queue, mark, Cause::link, 0, {&route->traffic.sender_seconds});
  }
  station.sent.post(round.queue, station.round);
}

Timeline::Mark Exchange::finish(const Round& round) {
  Station& station = stations_[round.device];
  Timeline::Mark mark = round.timeline.mark(round.queue);
  if (transports_.empty()) return mark;

  for (const Route* route : station.incoming) stations_[route->link.from].packed.await(round.queue, station.round);
  mark = round.timeline.lap(round.queue, mark, Cause::imbalance);
  for (const Route* route : station.incoming) stations_[route->link.from].sent.await(round.queue, station.round);
  mark = round.timeline.lap(round.queue, mark, Cause::link);

  for (const auto& [kind, transport] : transports_) {
    std::vector<Parcel> outgoing = parcels_of(station.outgoing, kind, round);
    std::vector<Parcel> incoming = parcels_of(station.incoming, kind, round);
    std::vector<double*> totals;
    for (Route* route : station.incoming)
      if (route->traffic.transport == kind) totals.push_back(&route->traffic.receiver_seconds);
    if (transport->is_collective()) crew_.meet();  // or one that has failed would leave the others' queues stuck
    if (outgoing.empty() && incoming.empty()) continue;
    transport->deliver(round.device, round.queue, std::move(outgoing), std::move(incoming));
    mark = round.timeline.lap(round.queue, mark, Cause::link, 0, std::move(totals));
  }

  std::vector<BoxCopy> copies;
  for (const Route* route : station.incoming) {
    std::byte* inbox = parcel_of(*route, round).inbox;
    lay_out(route->link, precision_, round, [&](const Message& message, std::size_t offset) {
      copies.push_back(BoxCopy::between({inbox + offset, Layout::dense(message.box), precision_},
                                        round.array_of(message.to, message.field), message.box, message.shift));
    });
  }
  copy(round, std::move(copies));
  station.unpacked.post(round.queue, station.round++);
  return round.timeline.lap(round.queue, mark, Cause::halo);
}

std::vector<Traffic> Exchange::traffic() const {
  std::vector<Traffic> all;
  all.reserve(routes_.size());
  for (const Route& route : routes_) all.push_back(route.traffic);
  return all;
}

void Exchange::forget_traffic() {
  for (Route& route : routes_) route.traffic = {route.link.from, route.link.to, route.traffic.transport};
}

Parcel Exchange::parcel_of(const Route& route, const Round& round) const {
  const std::size_t slot = stations_[round.device].round % Signal::slots * route.capacity;
  return {.from = route.link.from,
          .to = route.link.to,
          .outbox = route.outbox.get(),
          .relay = route.relay ? route.relay.get() + slot : nullptr,
          .inbox = route.inbox.get() + slot,
          .bytes = lay_out(route.link, precision_, round, ignore)};
}

std::vector<Parcel> Exchange::parcels_of(const std::vector<Route*>& routes, TransportKind kind,
                                         const Round& round) const {
  std::vector<Parcel> parcels;
  for (const Route* route : routes)
    if (route->traffic.transport == kind) parcels.push_back(parcel_of(*route, round));
  std::erase_if(parcels, [](const Parcel& parcel) { return parcel.bytes == 0; });
  return parcels;
}

void Exchange::copy(const Round& round, std::vector<BoxCopy> copies) const {
  round.queue.run([&kernels = stations_[round.device].kernels, copies = std::move(copies)](Stream stream) {
    kernels.copy_boxes(copies, stream);
  });
}

}  // namespace seam
