#include "seam/exchange/exchange.hpp"

#include "seam/device/range.hpp"

namespace seam {
namespace {

template <class Condition>
std::vector<Route*> those(std::vector<Route*> routes, Condition&& condition) {
  std::erase_if(routes, [&](const Route* route) { return !std::invoke(condition, *route); });
  return routes;
}

Flags flags_of(const std::vector<Route*>& routes, Flag Milestones::*milestone) {
  Flags flags;
  for (const Route* route : routes)
    if (!route->link.is_inner()) flags.push_back(&(route->flags().*milestone));
  return flags;
}

std::vector<Tally*> tallies_of(const std::vector<Route*>& routes, Tally Traffic::*end) {
  std::vector<Tally*> tallies(routes.size());
  std::ranges::transform(routes, tallies.begin(), [&](Route* route) { return &(route->traffic.*end); });
  return tallies;
}

Array target_of(const Message& message, const Round& round) {
  return round.array_of(message.to, message.field, message.box.low + message.shift);
}

/// Of a transfer's time. The receiver has the rest.
double senders_share(TransportKind kind) { return needs_peer_access(kind) ? 1 : is_matched(kind) ? 0 : 0.5; }

}  // namespace

/// Books a queue's work stretch by stretch, if the round is timed.
class Exchange::Laps {
 public:
  explicit Laps(const Round& round) : round_(round), last_(round.timeline.begin_lap(round.queue)) {}

  void book(Cause cause, std::vector<Tally*> tallies = {}, double longest = HUGE_VAL) {
    last_ = round_.timeline.lap(round_.queue, last_, {cause, 0, std::move(tallies), longest});
  }
  Timeline::Mark last() const { return last_; }
  /// A graph goes without the flags that serve only the ledger and the watchdog, which would take longer than the rest.
  bool are_watched() const { return !round_.timeline.is_recording(); }

 private:
  const Round& round_;
  Timeline::Mark last_;
};

Exchange::Exchange(const std::vector<Link>& links, Precision precision, Fabric& fabric)
    : precision_(precision),
      fabric_(fabric),
      routes_(links, precision, fabric),
      stations_(fabric.devices().size()),
      watchdog_(watch_for_hangs(routes_.all, fabric)) {
  const bool emulates = std::ranges::any_of(links, [](const Link& link) { return link.emulated.has_value(); });
  for (const int device : fabric.local()) {
    stations_[device].kernels = &fabric.device(device).kernels();
    if (emulates) stations_[device].stamp_memory = fabric.device(device).allocate(sizeof(std::int64_t));
  }
  for (Route& route : routes_.all) {
    const Link& link = route.link;
    if (route.is_refused) continue;
    Station& sender = stations_[link.from];
    const bool is_direct = link.transport == TransportKind::direct;
    if (!is_direct) transports_[link.transport] = &fabric.transport(link.transport);
    sender.sending.push_back(&route);
    (link.is_inner() && !link.emulated ? sender.inner
     : is_direct                       ? sender.direct
                                       : sender.dispatched)
        .push_back(&route);
    if (!link.is_inner()) sender.outgoing.push_back(&route), stations_[link.to].incoming.push_back(&route);
  }
}

Timeline::Mark Exchange::pack(const Round& round) {
  const Station& station = stations_[round.device];
  if (station.sending.empty()) return nullptr;
  const Range range("pack");
  Laps laps(round);
  if (const RouteList one_way = those(station.outgoing, &Route::needs_receipt); !one_way.empty()) {
    const std::int64_t freeing_round = station.finished + 1 - slots;
    await_threads(one_way, &Link::to, &Station::finished, freeing_round);
    round.queue.await(flags_of(one_way, &Milestones::unpacked), freeing_round);
    laps.book(Cause::imbalance);
  }
  std::vector<BoxCopy> copies;
  add_copies(round, station.inner, copies), add_copies(round, station.dispatched, copies);
  if (!copies.empty()) copy(round, std::move(copies));
  start_holding(round, station.sending);
  laps.book(Cause::halo);
  return laps.last();
}

void Exchange::send(const Round& round) {
  Station& station = stations_[round.device];
  if (station.direct.empty() && station.dispatched.empty()) return;
  const std::int64_t count = station.finished + 1;
  const Range range("send");
  Laps laps(round);
  const auto transfer = [&](const RouteList& routes, const auto& issue) {
    if (laps.are_watched()) round.queue.post(flags_of(routes, &Milestones::began), count);
    issue();
    hold_back(round, routes, senders_share(routes.front()->link.transport));
    laps.book(Cause::link, tallies_of(routes, &Traffic::sending));
    round.queue.post(flags_of(routes, &Milestones::sent), count);
  };
  std::vector<BoxCopy> stores;
  add_copies(round, station.direct, stores);
  if (!station.direct.empty()) transfer(station.direct, [&] { copy(round, std::move(stores)); });
  for (Route* route : station.dispatched)
    transfer({route}, [&] {
      for (const Parcel& parcel : parcels_of({route}, round))
        transports_.at(route->link.transport)->dispatch(round.queue, parcel);
    });
  if (!station.outgoing.empty()) laps.book(Cause::link);
  fabric_.crew().announce([&] { station.started = count; });
}

void Exchange::start_holding(const Round& round, const RouteList& routes) {
  Station& station = stations_[round.device];
  station.held_seconds = 0;
  if (std::ranges::any_of(routes, [](const Route* route) { return route->link.emulated.has_value(); }))
    round.queue.run([&station](Stream stream) { station.kernels->stamp_time(station.stamp(), stream); });
}

void Exchange::hold_back(const Round& round, const RouteList& routes, double share) {
  SendingTime emulated;
  for (const Route* route : routes)
    if (const double bytes = route->link.emulated_bytes(precision_, round.fields); bytes > 0)
      emulated.add(*route->link.emulated, bytes, is_joint(route->link.transport));
  if (share * emulated.seconds() == 0) return;
  Station& station = stations_[round.device];
  round.queue.run([&station, until = station.held_seconds += share * emulated.seconds()](Stream stream) {
    station.kernels->hold(station.stamp(), until, stream);
  });
}

Timeline::Mark Exchange::finish(const Round& round) {
  Station& station = stations_[round.device];
  const std::int64_t count = station.finished + 1;
  const Range range("receive");
  Laps laps(round);
  if (const RouteList flagged = those(station.incoming, &Route::shares_flags); !flagged.empty()) {
    await_threads(flagged, &Link::from, &Station::started, count);
    if (round.timeline.is_timing()) round.queue.await(flags_of(flagged, &Milestones::began), count);
    laps.book(Cause::imbalance);
    round.queue.await(flags_of(flagged, &Milestones::sent), count);
    laps.book(Cause::link);
  }
  deliver(round, laps);
  if (!station.incoming.empty()) {
    unpack(round);
    const auto is_heeded = [&](const Route& route) {
      return route.needs_receipt || (laps.are_watched() && route.is_delivered());
    };
    round.queue.post(flags_of(those(station.incoming, is_heeded), &Milestones::unpacked), count);
    laps.book(Cause::halo);
  }
  fabric_.crew().announce([&] { station.finished = count; });
  return laps.last();
}

void Exchange::gauge(const Round& round) {
  constexpr std::size_t tries = 5;
  if (std::ranges::none_of(transports_, [](const auto& entry) { return is_matched(entry.first); })) return;
  auto& deliveries = stations_[round.device].deliveries;
  std::map<TransportKind, std::vector<double>> seconds;
  for (std::size_t i = 0; i < tries; ++i) {
    deliveries.clear();
    fabric_.meet(round.device);
    round.timeline.start(round.queue);
    start(round), finish(round);
    round.timeline.stop(round.queue);
    for (const auto& [kind, delivery] : deliveries) seconds[kind].push_back(delivery.tally.busy);
  }
  for (auto& [kind, all] : seconds) {
    std::ranges::sort(all);
    if (is_matched(kind)) deliveries[kind].gauged_seconds = all[tries / 2];
  }
}

void Exchange::deliver(const Round& round, Laps& laps) {
  const Station& station = stations_[round.device];
  for (const auto& entry : transports_) {
    const TransportKind kind = entry.first;
    const auto is_carried = [&](const Route& route) { return route.link.transport == kind; };
    const RouteList incoming = those(station.incoming, is_carried);
    if (is_matched(kind)) {
      fabric_.crew().meet();  // or a thread that has failed would leave the others stuck
      receive(round, kind, those(station.outgoing, is_carried), incoming, laps);
    } else if (!needs_peer_access(kind)) {
      for (Route* route : incoming) receive(round, kind, {}, {route}, laps);
    }
  }
}

void Exchange::receive(const Round& round, TransportKind kind, const RouteList& outgoing, const RouteList& incoming,
                       Laps& laps) {
  Station& station = stations_[round.device];
  std::vector<Parcel> sends = parcels_of(outgoing, round);
  std::vector<Parcel> receives = parcels_of(incoming, round);
  if (sends.empty() && receives.empty()) return;
  if (laps.are_watched()) round.queue.post(flags_of(incoming, &Milestones::taking), station.finished + 1);
  start_holding(round, incoming);
  transports_.at(kind)->deliver(round.device, round.queue, std::move(sends), std::move(receives));
  hold_back(round, incoming, 1 - senders_share(kind));
  Delivery& delivery = station.deliveries[kind];
  std::vector<Tally*> tallies = tallies_of(incoming, &Traffic::receiving);
  tallies.push_back(&delivery.tally);
  laps.book(Cause::link, std::move(tallies), delivery.gauged_seconds);
}

void Exchange::add_copies(const Round& round, const RouteList& routes, std::vector<BoxCopy>& copies) {
  for (Route* route : routes) {
    const Link& link = route->link;
    const Parcel parcel = route->parcel(stations_[round.device].finished, 0);
    std::byte* start = link.transport == TransportKind::direct ? parcel.inbox : parcel.outbox;
    link.lay_out(precision_, round.fields, [&](const Message& message, std::size_t offset) {
      const Array source = round.array_of(message.from, message.field, message.box.low);
      copies.push_back(
          link.is_inner()
              ? BoxCopy::between(source, target_of(message, round), message.box, message.shift)
              : BoxCopy::between(source, {start + offset, Layout::dense(message.box), precision_}, message.box));
      route->traffic.bytes += message.box.volume() * static_cast<std::int64_t>(size_of(precision_));
      ++route->traffic.messages;
    });
  }
}

void Exchange::unpack(const Round& round) {
  const Station& station = stations_[round.device];
  std::vector<BoxCopy> copies;
  for (const Route* route : station.incoming) {
    std::byte* inbox = route->parcel(station.finished, 0).inbox;
    route->link.lay_out(precision_, round.fields, [&](const Message& message, std::size_t offset) {
      copies.push_back(BoxCopy::between({inbox + offset, Layout::dense(message.box), precision_},
                                        target_of(message, round), message.box, message.shift));
    });
  }
  copy(round, std::move(copies));
}

Exchange::Recording Exchange::record(int device, const std::function<void()>& issue) {
  Station& station = stations_[device];
  Recording recording{station.finished, 0, std::vector<Sent>(station.sending.size())};
  const auto swap_counts = [&] {
    for (std::size_t i = 0; i < station.sending.size(); ++i)
      std::swap<Sent>(station.sending[i]->traffic, recording.sent[i]);
  };
  swap_counts();
  issue();
  swap_counts();
  recording.rounds = station.finished - recording.first_round;
  fabric_.crew().meet();  // no thread is still waiting for the recorded rounds
  fabric_.crew().announce([&] { station.started = station.finished = recording.first_round; });
  return recording;
}

std::int64_t Exchange::replay(int device, Queue& queue, const Recording& recording) {
  Station& station = stations_[device];
  const std::int64_t later = station.finished - recording.first_round;
  for (std::size_t i = 0; i < station.sending.size(); ++i)
    station.sending[i]->traffic.Sent::operator+=(recording.sent[i]);
  fabric_.crew().meet();  // graphs wait for each other, so all threads launch theirs or none does
  fabric_.crew().announce([&] { station.started = station.finished += recording.rounds; });
  queue.post(flags_of(station.outgoing, &Milestones::began), station.finished);
  return later;
}

std::vector<Traffic> Exchange::traffic() const {
  std::vector<Traffic> own(routes_.all.size());
  std::ranges::transform(routes_.all, own.begin(), &Route::traffic);
  return fabric_.ranks().sum(own);
}

std::vector<Ledger> Exchange::joined(const std::vector<Ledger>& own) const {
  std::vector<Ledger> all = fabric_.ranks().sum(own);
  const auto devices = static_cast<int>(stations_.size());
  if (devices == 1) return all;
  // A device that sends while its neighbour is still computing books that as link time, yet has lost none by it.
  std::vector<Link> links;
  for (const Route& route : routes_.all) links.push_back({route.link.from, route.link.to, {}, route.link.transport});
  const std::vector<double> transfers = transfer_seconds(links, traffic(), devices);
  for (int part = 0; part < std::ssize(all); ++part) {
    const double transfer = transfers[device_of(part, static_cast<int>(all.size()), devices)];
    const double beyond = std::max(0.0, all[part][Cause::link] - transfer);
    all[part][Cause::link] -= beyond, all[part][Cause::imbalance] += beyond;
  }
  return all;
}

void Exchange::forget_traffic() {
  for (Route& route : routes_.all) route.traffic = {};
}

std::vector<Parcel> Exchange::parcels_of(const RouteList& routes, const Round& round) const {
  std::vector<Parcel> parcels;
  for (const Route* route : routes)
    if (const std::size_t bytes = route->link.parcel_bytes(precision_, round.fields); bytes > 0)
      parcels.push_back(route->parcel(stations_[round.device].finished, bytes));
  return parcels;
}

void Exchange::copy(const Round& round, std::vector<BoxCopy> copies) const {
  round.queue.run([kernels = stations_[round.device].kernels, copies = std::move(copies)](Stream stream) {
    kernels->copy_boxes(copies, stream);
  });
}

void Exchange::await_threads(const RouteList& routes, int Link::*end, std::int64_t Station::*count,
                             std::int64_t least) {
  fabric_.crew().await([&] {
    return std::ranges::all_of(routes, [&](const Route* route) {
      return !fabric_.is_local(route->link.*end) || stations_[route->link.*end].*count >= least;
    });
  });
}

}  // namespace seam
