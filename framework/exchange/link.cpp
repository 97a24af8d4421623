#include "seam/exchange/link.hpp"

#include <map>

namespace seam {

std::vector<Link> group_into_links(const std::vector<Message>& messages, int parts, int devices,
                                   TransportKind transport) {
  std::map<std::pair<int, int>, std::vector<Message>> by_pair;
  for (const Message& message : messages)
    by_pair[{device_of(message.from, parts, devices), device_of(message.to, parts, devices)}].push_back(message);
  std::vector<Link> links;
  links.reserve(by_pair.size());
  for (auto& [pair, carried] : by_pair) links.push_back({pair.first, pair.second, std::move(carried), transport});
  return links;
}

}  // namespace seam
