#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {

// A value in a JSON file that knows where it stands. Each accessor throws an InputError that says so.
class JsonField {
 public:
  static JsonField read(const std::filesystem::path& path);
  // `source` names the text in messages.
  static JsonField parse(std::string_view text, const std::string& source);

  const nlohmann::json& raw() const { return *value_; }
  [[noreturn]] void refuse(std::string_view cause) const;

  void allow_only(const std::vector<std::string>& keys) const;
  // An absent format_version is 1.
  void check_format_version(int newest) const;
  std::optional<JsonField> find(const std::string& key) const;
  JsonField at(const std::string& key) const;
  std::vector<std::pair<std::string, JsonField>> members() const;
  std::vector<JsonField> items() const;
  // One value stands for a list of one. An empty list is refused.
  std::vector<JsonField> one_or_more() const;

  std::string text() const;
  bool boolean() const;
  int64_t integer() const;
  double non_negative_number() const;
  // The position of the text among `names`.
  size_t choice(const std::vector<std::string>& names) const;

 private:
  JsonField(std::shared_ptr<const nlohmann::json> value, std::string source, std::string path)
      : value_(std::move(value)), source_(std::move(source)), path_(std::move(path)) {}

  JsonField child(const nlohmann::json& value, const std::string& step) const;
  void expect(bool holds, std::string_view expected) const;

  // Shares ownership of the whole document.
  std::shared_ptr<const nlohmann::json> value_;
  std::string source_;
  std::string path_;
};

}  // namespace opcert
