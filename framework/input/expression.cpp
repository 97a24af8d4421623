#include "seam/input/expression.hpp"

#include <fmt/ranges.h>
#include <muParser.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace seam {
namespace {

using Row = Expression::Row;
using Operands = std::span<const Row>;
using Operation = decltype(Expression::Term::operation);
using Variables = std::array<double, Expression::all_variables.size()>;

double in_row(Row row, std::size_t i) { return row[row.size() == 1 ? 0 : i]; }

Operation unary(auto function) {
  return [function](Operands in, std::span<double> out) { std::ranges::transform(in[0], out.begin(), function); };
}

/// Each case has its own loop, so that it vectorises.
Operation binary(auto function) {
  return [function](Operands in, std::span<double> out) {
    if (in[0].size() == in[1].size())
      std::transform(in[0].begin(), in[0].end(), in[1].begin(), out.begin(), function);
    else if (in[0].size() == 1)
      std::ranges::transform(in[1], out.begin(), [&, a = in[0][0]](double b) { return function(a, b); });
    else
      std::ranges::transform(in[0], out.begin(), [&, b = in[1][0]](double a) { return function(a, b); });
  };
}

Operation of_a_list(mu::generic_callable_type function) {
  return [function](Operands in, std::span<double> out) {
    std::vector<double> list(in.size());
    for (std::size_t i = 0; i < out.size(); ++i) {
      std::ranges::transform(in, list.begin(), [i](Row row) { return in_row(row, i); });
      out[i] = function.call_multfun(list.data(), static_cast<int>(list.size()));
    }
  };
}

void choose_by_point(Operands in, std::span<double> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = in_row(in[0], i) == 0 ? in_row(in[2], i) : in_row(in[1], i);
}

/// What muparser does for a token, with the same roundings, and how many operands that takes.
std::pair<Operation, int> operation_of(const mu::SToken& token) {
  switch (token.Cmd) {
    case mu::cmVAL: return {[value = token.Val.data2](Operands /*none*/, std::span<double> out) { out[0] = value; }, 0};
    case mu::cmVARPOW2: return {unary([](double a) { return a * a; }), 1};
    case mu::cmVARPOW3: return {unary([](double a) { return a * a * a; }), 1};
    case mu::cmVARPOW4: return {unary([](double a) { return a * a * a * a; }), 1};
    case mu::cmVARMUL: return {unary([line = token.Val](double a) { return a * line.data + line.data2; }), 1};
    case mu::cmLE: return {binary(std::less_equal{}), 2};
    case mu::cmGE: return {binary(std::greater_equal{}), 2};
    case mu::cmNEQ: return {binary(std::not_equal_to{}), 2};
    case mu::cmEQ: return {binary(std::equal_to{}), 2};
    case mu::cmLT: return {binary(std::less{}), 2};
    case mu::cmGT: return {binary(std::greater{}), 2};
    case mu::cmADD: return {binary(std::plus{}), 2};
    case mu::cmSUB: return {binary(std::minus{}), 2};
    case mu::cmMUL: return {binary(std::multiplies{}), 2};
    case mu::cmDIV: return {binary(std::divides{}), 2};
    case mu::cmPOW: return {binary([](double a, double b) { return std::pow(a, b); }), 2};
    case mu::cmLAND: return {binary(std::logical_and{}), 2};
    case mu::cmLOR: return {binary(std::logical_or{}), 2};
    case mu::cmENDIF: return {choose_by_point, 3};
    case mu::cmFUNC: {
      const mu::generic_callable_type function = token.Fun.cb;
      const int count = token.Fun.argc;
      if (count < 0) return {of_a_list(function), -count};
      if (count == 1) return {unary([function](double a) { return function.call_fun<1>(a); }), 1};
      if (count == 2) return {binary([function](double a, double b) { return function.call_fun<2>(a, b); }), 2};
      [[fallthrough]];
    }
    default:  // such as the random numbers of later versions, which would differ between parts
      throw mu::ParserError("it uses a function or an operator that Seam does not have");
  }
}

/// Adds the terms of muparser's code, which is in postfix order, and returns the one that has the result.
int add_terms(const mu::ParserByteCode& code, const Variables& variables, std::vector<Expression::Term>& terms) {
  std::vector<int> stack;
  for (const mu::SToken* token = code.GetBase(); token->Cmd != mu::cmEND; ++token) {
    const mu::ECmdCode kind = token->Cmd;
    if (kind == mu::cmVAR || (kind >= mu::cmVARPOW2 && kind <= mu::cmVARMUL))
      stack.push_back(static_cast<int>(token->Val.ptr - variables.data()));
    if (kind == mu::cmVAR || kind == mu::cmIF || kind == mu::cmELSE) continue;
    auto [operation, count] = operation_of(*token);
    if (count > std::ssize(stack)) throw mu::ParserError(mu::ecTOO_FEW_PARAMS);
    Expression::Term term{std::move(operation), {stack.end() - count, stack.end()}, kind == mu::cmENDIF};
    for (const int operand : term.operands) term.used |= terms[operand].used;
    stack.resize(stack.size() - count);
    stack.push_back(static_cast<int>(terms.size()));
    terms.push_back(std::move(term));
  }
  if (stack.size() != 1) throw mu::ParserError(mu::ecUNEXPECTED_ARG);
  return stack.back();
}

std::string tidied(std::string text, const Origin& origin) {
  // As they come with a formula that is pasted from a page.
  for (const auto& [pasted, meant] : {std::pair<std::string_view, const char*>{"\u00a0", " "}, {"\u2212", "-"}})
    for (std::size_t at = 0; (at = text.find(pasted, at)) != std::string::npos;) text.replace(at, pasted.size(), meant);
  if (text.find("**") != std::string::npos) origin.refuse("write a power as x^2, not as x**2");
  for (std::size_t i = text.find('='); i != std::string::npos; i = text.find('=', i + 2))
    if (text[i + 1] != '=' && (i == 0 || std::string_view("<>!").find(text[i - 1]) == std::string::npos))
      origin.refuse("a formula cannot assign: compare with ==, not with =");
  return text;
}

void define_names(mu::Parser& parser, Variables& variables) {
  using Function = double (*)(double);
  for (std::size_t i = 0; i < variables.size(); ++i) parser.DefineVar({Expression::all_variables[i]}, &variables[i]);
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineConst("_pi", std::numbers::pi);  // muparser's own has 13 digits
  parser.DefineConst("e", std::numbers::e);
  parser.DefineFun("erf", static_cast<Function>(std::erf));
  parser.DefineFun("floor", static_cast<Function>(std::floor));
  parser.DefineFun("ceil", static_cast<Function>(std::ceil));
}

}  // namespace

Expression::Expression(std::string text, std::string_view variables, const Origin& origin) {
  text = tidied(std::move(text), origin);
  for (std::size_t i = 0; i < all_variables.size(); ++i) terms_.push_back({nullptr, {}, false, 1U << i});
  try {
    Variables zeros{};
    mu::Parser parser;
    define_names(parser, zeros);
    parser.SetExpr(text);
    for (const auto& [name, address] : parser.GetUsedVar()) {
      if (name.size() != 1 || variables.find(name) == std::string_view::npos)
        origin.refuse(fmt::format("\"{}\" uses {}; its variables are {}", text, name, fmt::join(variables, ", ")));
      used_ |= 1U << all_variables.find(name);
    }
    const double value = parser.Eval();
    if (parser.GetNumResults() != 1)
      origin.refuse(fmt::format("\"{}\" is a list; write decimals with a point, as in 0.5", text));
    if (used_ == 0 && !std::isfinite(value)) origin.refuse(fmt::format("\"{}\" is {}; it must be finite", text, value));
    root_ = add_terms(parser.GetByteCode(), zeros, terms_);
  } catch (const mu::ParserError& error) {
    origin.refuse(fmt::format("cannot read the formula \"{}\": {}", text, error.GetMsg()));
  }
}

Expression::Evaluation::Evaluation(const Expression& expression)
    : expression_(expression), states_(expression.terms_.size()) {
  for (std::size_t i = 0; i < all_variables.size(); ++i) states_[i].values = {0};
}

void Expression::Evaluation::set(int variable, Row values) {
  std::vector<double>& known = states_[variable].values;
  if (std::ranges::equal(std::as_bytes(values), std::as_bytes(Row(known)))) return;
  known.assign(values.begin(), values.end());
  changed_ |= 1U << variable;
}

Row Expression::Evaluation::result() {
  for (std::size_t i = 0; i < states_.size(); ++i) states_[i].is_stale |= (expression_.terms_[i].used & changed_) != 0;
  changed_ = 0;
  return values_of(expression_.root_);
}

const std::vector<double>& Expression::Evaluation::values_of(int index) {
  const Term& term = expression_.terms_[index];
  State& state = states_[index];
  if (!term.operation || !std::exchange(state.is_stale, false)) return state.values;
  if (term.is_choice) {
    // A branch that no point of the row takes costs nothing.
    const Row conditions = values_of(term.operands[0]);
    const auto failing = std::ranges::count(conditions, 0.0);
    if (failing == 0 || failing == std::ssize(conditions))
      return state.values = values_of(term.operands[failing == 0 ? 1 : 2]);
  }
  std::size_t length = 1;
  state.operands.clear();
  for (const int operand : term.operands)
    length = std::max(length, state.operands.emplace_back(values_of(operand)).size());
  state.values.resize(length);
  term.operation(state.operands, state.values);
  return state.values;
}

}  // namespace seam
