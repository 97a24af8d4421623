#include <fmt/format.h>

#include <fstream>

#include "seam/input/document.hpp"
#include "seam/input/nesting.hpp"

namespace seam {
namespace {

using FlagByNode = std::map<const toml::node*, std::string>;

[[noreturn]] void refuse_nesting(const std::string& where) {
  Origin{where}.refuse(fmt::format("keys, lists and tables may be nested at most {} deep", deepest_nesting));
}

void attribute(const toml::node& node, const std::string& flag, FlagByNode& flags) {
  flags[&node] = flag;
  if (const auto* table = node.as_table())
    for (const auto& [key, child] : *table) attribute(child, flag, flags);
  if (const auto* list = node.as_array())
    for (const toml::node& item : *list) attribute(item, flag, flags);
}

/// The key as the table spells it.
std::string key_in(const toml::table& table, std::string_view key) {
  for (const auto& [name, node] : table)
    if (lower_case(name) == lower_case(key)) return std::string(name.str());
  return std::string(key);
}

void assign(toml::table& root, std::string_view key, const toml::node& value, const std::string& flag,
            FlagByNode& flags) {
  const toml::path path(key);
  if (path.empty()) Origin{flag}.refuse(fmt::format("cannot read the key \"{}\"; write it as in time.steps", key));
  if (path.size() > deepest_nesting) refuse_nesting(flag);
  toml::node* node = &root;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool is_last = i + 1 == path.size();
    if (path[i].type() == toml::path_component_type::array_index) {
      toml::array* list = node->as_array();
      if (list == nullptr || path[i].index() >= list->size())
        Origin{flag}.refuse(fmt::format("{} has no item {}", path.subpath(0, i).str(), path[i].index()));
      if (is_last) list->replace(list->cbegin() + static_cast<std::ptrdiff_t>(path[i].index()), value);
      node = list->get(path[i].index());
    } else {
      toml::table* table = node->as_table();
      if (table == nullptr)
        Origin{flag}.refuse(fmt::format("{} is not a table; set it as a whole", path.subpath(0, i).str()));
      const std::string name = key_in(*table, path[i].key());
      if (is_last) table->insert_or_assign(name, value);
      if (table->insert(name, toml::table{}).second) flags[table->get(name)] = flag;
      node = table->get(name);
    }
  }
  attribute(*node, flag, flags);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string read_text(const std::filesystem::path& file, int most_mib) {
  const std::size_t max_bytes = std::size_t{1} * most_mib << 20;
  const Origin origin{file.string()};
  std::ifstream stream(file, std::ios::binary);
  if (!stream) origin.refuse("cannot open it: " + std::generic_category().message(errno));
  std::string text;
  for (std::array<char, 1 << 16> block{}; stream && text.size() <= max_bytes;)
    text.append(block.data(), stream.read(block.data(), std::ssize(block)).gcount());
  if (stream.bad()) origin.refuse("cannot read it: " + std::generic_category().message(errno));
  if (text.size() > max_bytes) origin.refuse(fmt::format("such a file may have at most {} MiB", most_mib));
  if (text.find('\0') != std::string::npos) origin.refuse("is binary or UTF-16; save it as UTF-8 text");
  return text;
}

Input Input::read(const std::filesystem::path& file) { return parse(read_text(file), file.string()); }

Input Input::parse(std::string_view text, const std::string& name) {
  auto document = std::make_shared<Entry::Document>();
  document->name = name;
  if (const int line = line_nested_too_deep(text)) refuse_nesting(fmt::format("{}:{}", name, line));
  try {
    document->root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: not valid TOML: {}", name, error.source().begin.line, error.description()));
  }
  return Input(document);
}

void Input::set(std::string_view assignment, const std::string& flag) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) Origin{flag}.refuse(fmt::format("\"{}\" is not KEY=VALUE", assignment));
  const std::string_view key = trimmed(assignment.substr(0, equals));
  const std::string_view value = trimmed(assignment.substr(equals + 1));
  // A formula may have any number of dots.
  if (line_nested_too_deep(value) != 0) {
    if (value.starts_with('[') || value.starts_with('{')) refuse_nesting(flag);
    return set_text(key, value, flag);
  }
  try {
    const toml::table parsed = toml::parse(fmt::format("value = {}", value));
    if (parsed.size() == 1) return assign(document_->root, key, *parsed.get("value"), flag, document_->flags);
  } catch (const toml::parse_error& error) {
    if (value.starts_with('[') || value.starts_with('{'))
      Origin{flag}.refuse(fmt::format("{}: not valid TOML: {}", key, error.description()));
  }
  set_text(key, value, flag);
}

void Input::set_text(std::string_view key, std::string_view text, const std::string& flag) {
  assign(document_->root, key, toml::value<std::string>(text), flag, document_->flags);
}

void Input::set_number(std::string_view key, double number) {
  assign(document_->root, key, toml::value(number), "set_number", document_->flags);
}

void Input::set_numbers(std::string_view key, const std::vector<double>& numbers) {
  toml::array list;
  for (const double number : numbers) list.push_back(number);
  assign(document_->root, key, list, "set_numbers", document_->flags);
}

void Input::set_function(std::string_view key, Formula::Function function) {
  const std::string text = fmt::format("<function {}>", document_->functions.size());
  set_text(key, text, "set_function");
  document_->functions[text] = std::move(function);
}

Entry Input::root() const {
  const toml::node* root = &document_->root;
  return {document_, root, root, ""};
}

const std::string& Input::name() const { return document_->name; }

std::string Input::as_toml() const { return printed(toml::toml_formatter(document_->root)); }

std::string Input::as_json() const { return printed(toml::json_formatter(document_->root)); }

}  // namespace seam
