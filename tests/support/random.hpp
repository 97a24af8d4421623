// Seeded choices for property tests. They are the same with every standard library.
#pragma once

#include <cstdlib>
#include <iterator>
#include <random>
#include <string>

namespace seam::test {

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  int between(int least, int greatest) { return least + static_cast<int>(engine_() % (greatest - least + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }

  template <class List>
  auto pick(const List& list) {
    return std::data(list)[between(0, static_cast<int>(std::size(list)) - 1)];
  }
  std::string word(std::initializer_list<const char*> words) { return pick(words); }

 private:
  std::mt19937 engine_;
};

/// SEAM_RANDOM_CASES sets how many seeds each random test of a whole simulation tries.
inline int random_cases() {
  const char* count = std::getenv("SEAM_RANDOM_CASES");
  return count != nullptr ? std::stoi(count) : 40;
}

}  // namespace seam::test
