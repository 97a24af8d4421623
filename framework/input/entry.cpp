#include <fmt/ranges.h>

#include <cmath>

#include "seam/input/document.hpp"
#include "seam/input/field_file.hpp"

namespace seam {
namespace {

toml::node_view<const toml::node> view(const void* node) {
  return toml::node_view(static_cast<const toml::node*>(node));
}

std::string spelling(toml::node_view<const toml::node> node) {
  constexpr std::size_t longest = 60;
  if (node.is_table()) return "a table";
  if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
  const std::string text = printed(toml::toml_formatter(*node.node(), toml::format_flags::allow_unicode_strings));
  return text.size() > longest ? text.substr(0, longest) + "..." : text;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

Entry Entry::operator[](std::string_view key) const {
  Entry child(document_, nullptr, node_ != nullptr ? node_ : parent_, (path_.empty() ? "" : path_ + ".").append(key));
  if (node_ == nullptr) return child;
  if (!is_table()) refuse(fmt::format("write it as a table, under [{}]", path_));
  document_->asked[view(node_).node()].insert(lower_case(key));
  for (const auto& [name, node] : *view(node_).as_table()) {
    if (lower_case(name) != lower_case(key)) continue;
    if (child) child.origin().refuse("is given twice, in different letter case; remove one");
    child.node_ = &node;
  }
  return child;
}

bool Entry::is_text() const { return view(node_).is_string(); }
bool Entry::is_table() const { return view(node_).is_table(); }
bool Entry::is_list() const { return view(node_).is_array(); }
bool Entry::is(std::string_view word) const { return is_text() && lower_case(text()) == lower_case(word); }

double Entry::number() const {
  const auto node = view(node_);
  const double value = node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.value_or(NAN * 1.0);
  if (!node.is_number() || !std::isfinite(value)) refuse("give a finite number, without quotes");
  return value;
}

double Entry::positive() const {
  if (number() <= 0) refuse("give a number above 0");
  return number();
}

std::int64_t Entry::integer(std::int64_t least, std::int64_t greatest) const {
  const double value = view(node_).is_number() ? number() : NAN;
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(greatest))
    refuse(fmt::format("give a whole number from {} to {}", least, greatest));
  return static_cast<std::int64_t>(value);
}

bool Entry::boolean() const {
  if (!view(node_).is_boolean()) refuse("use true or false");
  return view(node_).as_boolean()->get();
}

std::string Entry::text() const {
  if (!is_text()) refuse("give a text in quotes");
  return view(node_).as_string()->get();
}

std::size_t Entry::choice(std::span<const std::string_view> words) const {
  for (std::size_t i = 0; i < words.size(); ++i)
    if (is(words[i])) return i;
  refuse(suggest(is_text() ? lower_case(text()) : "", words));
}

std::vector<Entry> Entry::list() const {
  if (!is_list()) refuse("give a list in square brackets");
  std::vector<Entry> items;
  for (const toml::node& item : *view(node_).as_array())
    items.push_back({document_, &item, node_, fmt::format("{}[{}]", path_, items.size())});
  return items;
}

Formula Entry::formula(std::string_view variables) const {
  if (is_text() && document_->functions.contains(text())) {
    if (!variables.starts_with("xyz")) refuse(fmt::format("give a formula in {}", fmt::join(variables, ", ")));
    return {document_->functions.at(text()), origin()};
  }
  if (is_text()) return {lower_case(text()), variables, origin()};
  if (!view(node_).is_number())
    refuse(fmt::format("give a number, or a formula in {} within quotes", fmt::join(variables, ", ")));
  return Formula(number(), origin());
}

Formula Entry::field(Index points, int dims) const {
  if (is_table()) return {std::make_shared<const FieldFile>(*this, points, dims), origin()};
  if (!is_text() && !view(node_).is_number())
    refuse("give a number, a formula in x, y, z within quotes, or { file = ... }");
  return formula("xyz");
}

std::filesystem::path Entry::path() const {
  if (document_->flags.contains(view(node_).node())) return text();
  return std::filesystem::path(document_->name).parent_path() / text();
}

std::vector<Entry> Entry::one_or_more() const { return is_list() ? list() : std::vector<Entry>(*this ? 1 : 0, *this); }

void Entry::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) static_cast<void>((*this)[key]);
  refuse_unasked_keys(false);
}

void Entry::refuse_unasked_keys(bool recursive) const {
  if (is_list() && recursive)
    for (const Entry& item : list()) item.refuse_unasked_keys(true);
  if (!is_table()) return;
  const std::set<std::string> asked = document_->asked[view(node_).node()];
  for (const auto& [name, node] : *view(node_).as_table()) {
    const Entry child = (*this)[name];
    if (!asked.contains(lower_case(name)))
      child.origin().refuse("is not a known key; " +
                            suggest(lower_case(name), std::vector<std::string_view>(asked.begin(), asked.end())));
    if (recursive) child.refuse_unasked_keys(true);
  }
}

Origin Entry::origin() const {
  const toml::node* node = view(node_ != nullptr ? node_ : parent_).node();
  const auto flag = document_->flags.find(node);
  if (flag != document_->flags.end() && node_ != nullptr) return {fmt::format("{}: {}", flag->second, path_)};
  if (node == &document_->root || flag != document_->flags.end())
    return {fmt::format("{}: {}", document_->name, path_)};
  return {fmt::format("{}:{}: {}", document_->name, node->source().begin.line, path_)};
}

void Entry::refuse(std::string_view remedy) const {
  if (node_ != nullptr) origin().refuse(fmt::format("is {}; {}", spelling(view(node_)), remedy));
  // A key that nothing has asked for yet may be this one, misspelt.
  const std::string own = lower_case(path_.substr(path_.rfind('.') + 1));
  if (const toml::table* table = view(parent_).as_table())
    for (const auto& [name, node] : *table)
      if (!document_->asked[table].contains(lower_case(name)) && is_near(lower_case(name), own))
        origin().refuse(
            fmt::format("is missing, and {} is there; did you mean {}? If not, {}", name.str(), own, remedy));
  origin().refuse(fmt::format("is missing; {}", remedy));
}

}  // namespace seam
