#include "seam/exchange/exchange.hpp"

namespace seam {
namespace {

template <class Condition>
std::vector<Route*> those(std::vector<Route*> routes, Condition&& condition) {
  std::erase_if(routes, [&](const Route* route) { return !std::invoke(condition, *route); });
  return routes;
}

Flags flags_of(const std::vector<Route*>& routes, Flag Milestones::*milestone) {
  Flags flags(routes.size());
  std::ranges::transform(routes, flags.begin(), [&](const Route* route) { return &(route->flags().*milestone); });
  return flags;
}

std::vector<double*> totals_of(const std::vector<Route*>& routes, double Traffic::*seconds) {
  std::vector<double*> totals(routes.size());
  std::ranges::transform(routes, totals.begin(), [&](Route* route) { return &(route->traffic.*seconds); });
  return totals;
}

}  // namespace

/// Books a queue's work stretch by stretch. A graph goes without that, and without the flags that serve only the ledger
/// and the watchdog, since on a small grid they would take longer than the rest.
class Exchange::Laps {
 public:
  explicit Laps(const Round& round) : round_(round), last_(are_taken() ? round.timeline.mark(round.queue) : nullptr) {}

  bool are_taken() const { return !round_.timeline.is_recording(); }
  void book(Cause cause, std::vector<double*> totals = {}) {
    if (are_taken()) last_ = round_.timeline.lap(round_.queue, last_, cause, 0, std::move(totals));
  }
  Timeline::Mark last() const { return last_; }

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
  for (const int device : fabric.local()) stations_[device].kernels = &fabric.device(device).kernels();
  for (Route& route : routes_.all) {
    const Link& link = route.link;
    if (route.is_refused) continue;
    Station& sender = stations_[link.from];
    const bool is_direct = link.transport == TransportKind::direct;
    if (!is_direct) transports_[link.transport] = &fabric.transport(link.transport);
    sender.sending.push_back(&route);
    (link.is_inner() ? sender.inner : is_direct ? sender.direct : sender.dispatched).push_back(&route);
    if (!link.is_inner()) sender.outgoing.push_back(&route), stations_[link.to].incoming.push_back(&route);
  }
}

void Exchange::start(const Round& round) {
  Station& station = stations_[round.device];
  if (station.sending.empty()) return;
  const std::int64_t count = station.finished + 1;
  Laps laps(round);
  if (const RouteList one_way = those(station.outgoing, &Route::needs_receipt); !one_way.empty()) {
    await_threads(one_way, &Link::to, &Station::finished, count - slots);
    round.queue.await(flags_of(one_way, &Milestones::unpacked), count - slots);
    laps.book(Cause::imbalance);
  }

  std::vector<BoxCopy> copies;
  pack(round, station.inner, copies), pack(round, station.dispatched, copies);
  if (!copies.empty()) copy(round, std::exchange(copies, {})), laps.book(Cause::halo);

  if (laps.are_taken()) round.queue.post(flags_of(station.outgoing, &Milestones::began), count);
  if (!station.direct.empty()) {
    pack(round, station.direct, copies);
    copy(round, std::move(copies));
    laps.book(Cause::link, totals_of(station.direct, &Traffic::sender_seconds));
    round.queue.post(flags_of(station.direct, &Milestones::sent), count);
  }
  for (Route* route : station.dispatched) {
    for (const Parcel& parcel : parcels_of({route}, round))
      transports_.at(route->link.transport)->dispatch(round.queue, parcel);
    laps.book(Cause::link, {&route->traffic.sender_seconds});
    round.queue.post({&route->flags().sent}, count);
  }
  if (!station.outgoing.empty()) laps.book(Cause::link);
  fabric_.crew().announce([&] { station.started = count; });
}

Timeline::Mark Exchange::finish(const Round& round) {
  Station& station = stations_[round.device];
  const std::int64_t count = station.finished + 1;
  Laps laps(round);
  if (const RouteList flagged = those(station.incoming, &Route::shares_flags); !flagged.empty()) {
    await_threads(flagged, &Link::from, &Station::started, count);
    if (laps.are_taken()) round.queue.await(flags_of(flagged, &Milestones::began), count);
    laps.book(Cause::imbalance);
    round.queue.await(flags_of(flagged, &Milestones::sent), count);
    laps.book(Cause::link);
  }
  deliver(round, laps);
  if (!station.incoming.empty()) {
    unpack(round);
    const auto is_heeded = [&](const Route& route) {
      return route.needs_receipt || (laps.are_taken() && route.is_delivered());
    };
    round.queue.post(flags_of(those(station.incoming, is_heeded), &Milestones::unpacked), count);
    laps.book(Cause::halo);
  }
  fabric_.crew().announce([&] { station.finished = count; });
  return laps.last();
}

void Exchange::deliver(const Round& round, Laps& laps) {
  const Station& station = stations_[round.device];
  for (const auto& entry : transports_) {
    const TransportKind kind = entry.first;
    if (needs_peer_access(kind)) continue;
    if (is_matched(kind)) fabric_.crew().meet();  // or a thread that has failed would leave the others stuck
    const auto is_carried = [&](const Route& route) { return route.link.transport == kind; };
    const RouteList incoming = those(station.incoming, is_carried);
    std::vector<Parcel> sends = parcels_of(those(station.outgoing, is_carried), round);
    std::vector<Parcel> receives = parcels_of(incoming, round);
    if (receives.empty() && (sends.empty() || !is_matched(kind))) continue;
    if (laps.are_taken()) round.queue.post(flags_of(incoming, &Milestones::taking), station.finished + 1);
    entry.second->deliver(round.device, round.queue, std::move(sends), std::move(receives));
    laps.book(Cause::link, totals_of(incoming, &Traffic::receiver_seconds));
  }
}

void Exchange::pack(const Round& round, const RouteList& routes, std::vector<BoxCopy>& copies) {
  for (Route* route : routes) {
    const Link& link = route->link;
    const Parcel parcel = route->parcel(stations_[round.device].finished, 0);
    std::byte* start = link.transport == TransportKind::direct ? parcel.inbox : parcel.outbox;
    link.lay_out(precision_, round.fields, [&](const Message& message, std::size_t offset) {
      const Array source = round.array_of(message.from, message.field);
      copies.push_back(
          link.is_inner()
              ? BoxCopy::between(source, round.array_of(message.to, message.field), message.box, message.shift)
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
                                        round.array_of(message.to, message.field), message.box, message.shift));
    });
  }
  copy(round, std::move(copies));
}

Exchange::Recording Exchange::record(int device, const std::function<void()>& issue) {
  Station& station = stations_[device];
  Recording recording{station.finished, 0, std::vector<Traffic>(station.sending.size())};
  const auto swap_counts = [&] {
    for (std::size_t i = 0; i < station.sending.size(); ++i) {
      std::swap(station.sending[i]->traffic.bytes, recording.traffic[i].bytes);
      std::swap(station.sending[i]->traffic.messages, recording.traffic[i].messages);
    }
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
  for (std::size_t i = 0; i < station.sending.size(); ++i) {
    station.sending[i]->traffic.bytes += recording.traffic[i].bytes;
    station.sending[i]->traffic.messages += recording.traffic[i].messages;
  }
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
