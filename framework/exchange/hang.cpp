#include "seam/exchange/hang.hpp"

#include <fmt/ranges.h>

#include <atomic>

namespace seam {
namespace {

Flag seen(Flag& flag) { return std::atomic_ref(flag).load(std::memory_order_relaxed); }

struct Stall {
  const Route* route;
  bool is_sending;
  Flag round;

  /// Any of the links that a device's one launch or call carries may be what holds it.
  bool is_one_with(const Stall& other) const {
    const Link& a = route->link;
    const Link& b = other.route->link;
    return route == other.route || (is_joint(a.transport) && a.transport == b.transport && round == other.round &&
                                    is_sending == other.is_sending && (is_sending ? a.from == b.from : a.to == b.to));
  }
};

Failure blame(const std::vector<Stall>& stalls, const Fabric& fabric, double seconds) {
  const Stall& first = *std::ranges::min_element(stalls, {}, &Stall::round);
  std::vector<std::string> pairs;
  for (const Stall& stall : stalls)
    if (const Link& link = stall.route->link; stall.is_one_with(first))
      pairs.push_back(
          fmt::format("from {} to {}", fabric.device(link.from).info().label, fabric.device(link.to).info().label));
  const TransportKind transport = first.route->link.transport;
  const Link& link = first.route->link;
  const bool is_one_host = fabric.device(link.from).info().host == fabric.device(link.to).info().host;
  const std::string_view other = transport == TransportKind::mpi ? (is_one_host ? "staged" : "nccl")
                                 : transport == TransportKind::staged || !is_one_host ? "mpi"
                                                                                      : "staged";
  return {1,
          fmt::format("the {} link {} has hung for {:g} s; --transport {} avoids it, and `seam links` tests all pairs",
                      name_of(transport), fmt::join(pairs, " or "), seconds, other),
          first.round};
}

}  // namespace

Patrol watch_for_hangs(const std::vector<Route>& routes, const Fabric& fabric) {
  return Patrol([&, last_total = Flag{0}, last_change = 0.0, limit = timeout()](double now) mutable {
    Flag total = 0;
    std::vector<Stall> stalls;
    for (const Route& route : routes) {
      if (!route.board) continue;
      const auto look = [&](int device, bool is_sending, Flag begun, Flag done) {
        total += begun + done;
        if (fabric.is_local(device) && begun > done) stalls.push_back({&route, is_sending, done});
      };
      look(route.link.from, true, seen(route.flags().began), seen(route.flags().sent));
      look(route.link.to, false, seen(route.flags().taking), seen(route.flags().unpacked));
    }
    if (std::exchange(last_total, total) != total || stalls.empty()) last_change = now;
    if (now - last_change > limit) end_job(blame(stalls, fabric, limit));
  });
}

}  // namespace seam
