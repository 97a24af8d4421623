// What Input and Entry share. It keeps toml++'s headers out of everything else.
#pragma once

#include <toml++/toml.h>

#include <map>
#include <set>
#include <sstream>

#include "seam/input/input.hpp"

namespace seam {

struct Entry::Document {
  std::string name;
  toml::table root;
  std::map<const toml::node*, std::string> flags;            // the values that a flag set, and which
  std::map<const toml::node*, std::set<std::string>> asked;  // the keys that were looked up in each table
  std::map<std::string, Formula::Function> functions;        // by the texts that stand for them
};

std::string lower_case(std::string_view text);

template <class Formatter>
std::string printed(Formatter formatter) {
  std::ostringstream text;
  text << formatter;
  return text.str();
}

}  // namespace seam
