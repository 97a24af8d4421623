// The text of a formula, which muparser reads, as a tree of terms that are evaluated a row at a time.
#pragma once

#include <functional>
#include <vector>

#include "seam/input/error.hpp"

namespace seam {

class Expression {
 public:
  static constexpr std::string_view all_variables = "xyzt";
  /// A value for each point of a row, or one for them all.
  using Row = std::span<const double>;

  struct Term {
    std::function<void(std::span<const Row> operands, std::span<double> results)> operation;
    std::vector<int> operands{};  // earlier terms
    bool is_choice = false;       // between its last two operands
    unsigned used = 0;            // a bit for each variable
  };

  /// Refuses a text that is not one expression in the `variables`.
  Expression(std::string text, std::string_view variables, const Origin& origin);

  /// A bit for each variable that the text names.
  unsigned used() const { return used_; }

  /// For one thread. It keeps each term until one of that term's variables changes, so from row to row,
  /// sin(x) * exp(y) takes one exponential and a product for each point.
  class Evaluation {
   public:
    explicit Evaluation(const Expression& expression);

    /// The rows of all variables have one value, or the same number.
    void set(int variable, Row values);
    Row result();

   private:
    struct State {
      std::vector<double> values;
      std::vector<Row> operands;
      bool is_stale = true;
    };

    const std::vector<double>& values_of(int index);

    const Expression& expression_;
    std::vector<State> states_;  // by term
    unsigned changed_ = 0;       // variables, since the last result
  };

 private:
  std::vector<Term> terms_;  // the variables first
  int root_ = 0;
  unsigned used_ = 0;
};

}  // namespace seam
