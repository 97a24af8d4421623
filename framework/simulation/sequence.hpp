// What a step does: runs of stages, and loops over them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "seam/kernels/chain.hpp"

namespace seam {

struct Action;
using Sequence = std::vector<Action>;

struct Condition {
  std::string_view maximum;  // its name
  double bound = 0;
};

/// A chain of stages, or else a loop.
struct Action {
  std::shared_ptr<const Chain> chain;
  Sequence body;
  std::int64_t count = 1;  // exactly, or at most if there is a condition
  std::optional<Condition> condition;
};

inline Action repeat(std::int64_t count, Sequence body) { return {nullptr, std::move(body), count, std::nullopt}; }

/// Runs `body` until the `Maximum` that it computes is below `bound`. The run fails if `limit` times are not enough.
template <class Maximum>
Action until_below(double bound, std::int64_t limit, Sequence body) {
  return {nullptr, std::move(body), limit, Condition{Maximum::id.name, bound}};
}

/// The chain, if `body` is only that and it has no reduction. Several repeats of such a body can share a pass.
inline const Chain* repeatable_chain(const Sequence& body) {
  const Chain* chain = body.size() == 1 ? body.front().chain.get() : nullptr;
  return chain != nullptr && !chain->reduction() ? chain : nullptr;
}

/// Calls `visit(chain, times)` for each chain, with how often it can run in one pass if `body` runs `count` times.
template <class Visit>
void for_each_chain(const Sequence& body, std::int64_t count, Visit&& visit) {
  for (const Action& action : body) {
    if (action.chain) visit(*action.chain, repeatable_chain(body) != nullptr ? count : 1);
    for_each_chain(action.body, action.condition ? 1 : action.count, visit);
  }
}

}  // namespace seam
