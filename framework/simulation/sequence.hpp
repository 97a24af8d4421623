// What a step does: runs of stages, updates of scalars, and loops over them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "seam/kernels/chain.hpp"

namespace seam {

struct Action;
using Sequence = std::vector<Action>;

/// Holds once the scalar is below the bound.
struct Condition {
  std::string_view scalar;
  double bound = 0;
  std::string advice{};  // for a run that fails for want of it
};

/// A chain of stages, an update, or else a loop.
struct Action {
  std::shared_ptr<const Chain> chain{};
  std::shared_ptr<const Update> update{};
  Sequence body{};
  std::int64_t count = 1;  // exactly, or at most if there is a condition
  std::optional<Condition> condition{};
};

inline Action repeat(std::int64_t count, Sequence body) { return {.body = std::move(body), .count = count}; }

/// Runs `body` until it leaves the scalar `S` below `bound`. The run fails if `limit` times are not enough.
template <class S>
Action until_below(double bound, std::int64_t limit, Sequence body, std::string advice = "") {
  return {.body = std::move(body), .count = limit, .condition = Condition{S::id.name, bound, std::move(advice)}};
}

/// The chain, if `body` is only that and it has no reduction. Several repeats of such a body can share a pass.
inline const Chain* repeatable_chain(const Sequence& body) {
  const Chain* chain = body.size() == 1 ? body.front().chain.get() : nullptr;
  return chain != nullptr && !chain->reduces() ? chain : nullptr;
}

/// Calls `visit(chain, times)` for each chain, with how often it can run in one pass if `body` runs `count` times.
template <class Visit>
void for_each_chain(const Sequence& body, std::int64_t count, Visit&& visit) {
  for (const Action& action : body) {
    if (action.chain) visit(*action.chain, repeatable_chain(body) != nullptr ? count : 1);
    for_each_chain(action.body, action.condition ? 1 : action.count, visit);
  }
}

/// At any depth.
template <class Visit>
void for_each_action(const Sequence& body, Visit&& visit) {
  for (const Action& action : body) visit(action), for_each_action(action.body, visit);
}

inline bool has_conditions(const Sequence& body) {
  return std::ranges::any_of(body,
                             [](const Action& action) { return action.condition || has_conditions(action.body); });
}

inline bool has_hand_written(const Sequence& body) {
  return std::ranges::any_of(body, [](const Action& action) {
    return (action.chain && action.chain->is_hand_written) || has_hand_written(action.body);
  });
}

/// Whether the stop flag can idle `body`, so that a loop's iterations may be issued before they are known to be needed.
/// A loop within it would take the flag for itself.
inline bool can_be_idled(const Sequence& body) { return !has_conditions(body) && !has_hand_written(body); }

}  // namespace seam
