#include "seam/exchange/route.hpp"

#include <set>

namespace seam {
namespace {

struct Offer {
  int route;
  Ticket board, inbox;
};

std::size_t board_bytes(const Route& route) { return memory_for(route.link.transport, route.capacity).host; }

/// Returns what a sender in another process must borrow.
std::optional<Offer> open_receiving_end(Route& route, Fabric& fabric) {
  Device& device = fabric.device(route.link.to);
  const bool is_borrowed = route.shares_flags && !fabric.is_local(route.link.from);
  const std::size_t inbox_bytes = memory_for(route.link.transport, route.capacity).receiver;
  Loan board =
      is_borrowed ? device.lend(Memory::host, board_bytes(route)) : Loan{device.allocate_host(board_bytes(route)), {}};
  Loan inbox = is_borrowed && needs_peer_access(route.link.transport) ? device.lend(Memory::device, inbox_bytes)
                                                                      : Loan{device.allocate(inbox_bytes), {}};
  route.board = std::move(board.memory), route.inbox = std::move(inbox.memory);
  route.flags() = {};
  return is_borrowed ? std::optional(Offer{route.number, board.ticket, inbox.ticket}) : std::nullopt;
}

/// Returns whether the receiver's memory is within reach.
bool open_sending_end(Route& route, const Offer* offer, Fabric& fabric) {
  Device& device = fabric.device(route.link.from);
  Device& receiver = fabric.device(route.link.to);
  const bool needs_peer = needs_peer_access(route.link.transport);
  if (const std::size_t bytes = memory_for(route.link.transport, route.capacity).sender; bytes > 0) {
    route.outbox = device.allocate(bytes);
    // The gaps between messages travel too.
    device.make_queue(Priority::normal)->run([&, bytes](Stream stream) {
      device.kernels().set_bytes(route.outbox.get(), 0, bytes, stream);
    });
  }
  if (fabric.is_local(route.link.to)) return !needs_peer || device.enable_peer(receiver);
  if (offer == nullptr) {
    route.board = device.allocate_host(board_bytes(route));
    route.flags() = {};
    return true;
  }
  if (device.info().host != receiver.info().host || offer->board.bytes == 0) return false;
  route.board = device.borrow(Memory::host, offer->board);
  if (offer->inbox.bytes > 0) route.inbox = device.borrow(Memory::device, offer->inbox);
  return route.board && (route.inbox || !needs_peer);
}

/// Where parcels also come back, each shows that its sender has unpacked the round before, and serves as the receipt.
void ask_for_receipts(std::vector<Route>& routes) {
  std::set<std::pair<int, int>> awaited;
  for (const Route& route : routes)
    if (route.shares_flags && !route.is_refused) awaited.emplace(route.link.from, route.link.to);
  for (Route& route : routes)
    route.needs_receipt = !is_matched(route.link.transport) && !awaited.contains({route.link.to, route.link.from});
}

}  // namespace

std::vector<double> transfer_seconds(std::span<const Link> links, std::span<const Traffic> traffic, int devices) {
  std::vector<double> sending(devices);
  std::vector<double> awaited(devices);
  std::vector<double> receiving(devices);
  // Links that share a launch or a call each have all of its time.
  std::set<std::pair<int, TransportKind>> deliveries;
  std::set<int> stores;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i];
    const double sent = traffic[i].sending.busy;
    if (link.transport != TransportKind::direct || (sent > 0 && stores.insert(link.from).second))
      sending[link.from] += sent;
    if (!is_matched(link.transport) || deliveries.emplace(link.to, link.transport).second)
      receiving[link.to] += traffic[i].receiving.busy;
    awaited[link.to] = std::max(awaited[link.to], sent);
  }
  for (int device = 0; device < devices; ++device) receiving[device] += std::max(sending[device], awaited[device]);
  return receiving;
}

RouteMemory memory_for(TransportKind transport, std::size_t capacity) {
  return {transport == TransportKind::direct ? 0 : capacity, slots * capacity,
          sizeof(Milestones) + (passes_host(transport) ? slots * capacity : 0)};
}

Parcel Route::parcel(std::int64_t round, std::size_t bytes) const {
  const std::size_t slot = round % slots * capacity;
  Parcel parcel{link.from, link.to, number, outbox.get()};
  parcel.bytes = bytes;
  if (inbox) parcel.inbox = inbox.get() + slot;
  if (passes_host(link.transport)) {
    // MPI is done with a round before the next begins, so it has a slot for each end instead.
    std::byte* relay = board.get() + sizeof(Milestones);
    parcel.leaving = relay + (is_matched(link.transport) ? 0 : slot);
    parcel.arriving = relay + (is_matched(link.transport) ? capacity : slot);
  }
  return parcel;
}

Routes::Routes(const std::vector<Link>& links, Precision precision, Fabric& fabric)
    : all(links.size()), fabric_(fabric) {
  std::vector<Offer> offers;
  for (int number = 0; number < std::ssize(links); ++number) {
    const Link& link = links[number];
    Route& route = all[number];
    route.link = link, route.number = number, route.capacity = link.parcel_bytes(precision);
    route.shares_flags =
        !is_matched(link.transport) || fabric.device(link.from).info().rank == fabric.device(link.to).info().rank;
    if (link.is_inner() || !fabric.is_local(link.to)) continue;
    if (const auto offer = open_receiving_end(route, fabric)) offers.push_back(*offer);
  }

  std::map<int, Offer> offered;
  for (const Offer& offer : fabric.ranks().gather(offers)) offered[offer.route] = offer;
  std::vector<int> refused;
  for (Route& route : all) {
    const Link& link = route.link;
    const Offer* offer = offered.contains(route.number) ? &offered[route.number] : nullptr;
    if (!link.is_inner() && fabric.is_local(link.from) && !open_sending_end(route, offer, fabric))
      refused.push_back(route.number);
  }
  for (const int number : fabric.ranks().gather(refused)) all[number].is_refused = true;
  ask_for_receipts(all);
}

// Borrowed memory is handed back before its owner frees it. A rank that is failing does not wait for that.
Routes::~Routes() {
  for (Route& route : all)
    if (!fabric_.is_local(route.link.to)) route.inbox.reset(), route.board.reset();
  if (std::uncaught_exceptions() == 0) fabric_.ranks().meet();
}

}  // namespace seam
