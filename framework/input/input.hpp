// A TOML input. Every value knows its key and line, and a key that nothing asks for is an error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "seam/input/formula.hpp"

namespace seam {

/// A place in the input, which may be empty. Each reader refuses a value that is missing or of the wrong kind.
class Entry {
 public:
  /// Letter case does not matter.
  Entry operator[](std::string_view key) const;
  explicit operator bool() const { return node_ != nullptr; }

  bool is_text() const;
  bool is_table() const;
  bool is_list() const;
  /// Whether it is this word, in any letter case.
  bool is(std::string_view word) const;

  double number() const;
  double positive() const;
  double number_or(double otherwise) const { return *this ? number() : otherwise; }
  std::int64_t integer(std::int64_t least, std::int64_t greatest) const;
  bool boolean() const;
  std::string text() const;
  /// The position of its word among `words`.
  std::size_t choice(std::span<const std::string_view> words) const;
  std::vector<Entry> list() const;
  /// A number, or a formula in the given variables, such as "xyz".
  Formula formula(std::string_view variables) const;
  /// A number, a formula in x, y and z, or a file with a value for each of these points.
  Formula field(Index points, int dims) const;
  /// A path in the input counts from the input's folder, and one in a flag from the current one.
  std::filesystem::path path() const;
  /// The items of a list, or else itself, or none if it is missing.
  std::vector<Entry> one_or_more() const;

  /// Refuses the keys of this table that are not among these, before a misspelt one is taken for a missing one.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  Origin origin() const;
  /// Refuses this value: "KEY: is VALUE; `remedy`".
  [[noreturn]] void refuse(std::string_view remedy) const;

 private:
  friend class Input;
  struct Document;
  using Node = void;  // a toml::node

  Entry(std::shared_ptr<Document> document, const Node* node, const Node* parent, std::string path)
      : document_(std::move(document)), node_(node), parent_(parent), path_(std::move(path)) {}

  void refuse_unasked_keys(bool recursive) const;

  std::shared_ptr<Document> document_;
  const Node* node_;
  const Node* parent_;  // the nearest that exists
  std::string path_;
};

/// Refuses a file that is not text, or has more mebibytes than that.
std::string read_text(const std::filesystem::path& file, int most_mib = 1);

class Input {
 public:
  /// An empty one, for a program to fill. Copies of an input share its contents.
  Input() : Input(parse("", "input")) {}
  static Input read(const std::filesystem::path& file);
  /// `name` stands for the file in messages.
  static Input parse(std::string_view text, const std::string& name);

  /// Applies KEY=VALUE. A value that is not TOML is taken as text. `flag` is named in messages about it.
  void set(std::string_view assignment, const std::string& flag = "--set");
  /// As `set`, for a value that is text whatever it looks like.
  void set_text(std::string_view key, std::string_view text, const std::string& flag = "set_text");
  void set_number(std::string_view key, double number);
  void set_numbers(std::string_view key, const std::vector<double>& numbers);
  /// For a key that takes a formula in x, y and z.
  void set_function(std::string_view key, Formula::Function function);

  Entry root() const;
  Entry operator[](std::string_view key) const { return root()[key]; }

  /// Call once everything has been read.
  void refuse_unknown_keys() const { root().refuse_unasked_keys(true); }

  const std::string& name() const;
  std::string as_toml() const;
  std::string as_json() const;

 private:
  explicit Input(std::shared_ptr<Entry::Document> document) : document_(std::move(document)) {}

  std::shared_ptr<Entry::Document> document_;
};

}  // namespace seam
