#pragma once

#include <string>

namespace seam {

/// Text that stays text in XML and HTML, also within an attribute's double quotes.
inline std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : text)
    markup += std::string_view("<>&\"").find(letter) == std::string_view::npos ? std::string{letter}
                                                                               : "&#" + std::to_string(letter) + ";";
  return markup;
}

}  // namespace seam
