#include "json/strict_json.h"

#include <fmt/format.h>

#include <set>
#include <vector>

namespace opcert::json {
namespace {

using Json = nlohmann::json;

// A first pass that builds nothing, so that its cost is linear and a hostile file stops early.
class StructureCheck final : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return value(); }
  bool boolean(bool) override { return value(); }
  bool number_integer(number_integer_t) override { return value(); }
  bool number_unsigned(number_unsigned_t) override { return value(); }
  bool number_float(number_float_t, const string_t&) override { return value(); }
  bool string(string_t&) override { return value(); }
  bool binary(binary_t&) override { return value(); }
  bool start_object(size_t) override { return open(true); }
  bool start_array(size_t) override { return open(false); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    open_.back().key = name;
    if (!open_.back().keys.insert(name).second)
      throw SyntaxError(fmt::format("{}: the key is repeated", path()));
    return true;
  }

  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    const std::string_view message = error.what();
    throw SyntaxError(fmt::format("not valid JSON: {:.300}", message.substr(message.find("] ") + 2)));
  }

 private:
  struct Container {
    bool is_object;
    size_t items = 0;
    std::string key;
    std::set<std::string> keys;
  };

  bool value() {
    if (!open_.empty()) ++open_.back().items;
    return true;
  }

  bool open(bool is_object) {
    value();
    if (open_.size() == kMaxDepth)
      throw SyntaxError(fmt::format("nested more than {} levels deep", kMaxDepth));
    open_.push_back({is_object});
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string path() const {
    std::string text;
    for (const Container& level : open_) {
      text += level.is_object ? (text.empty() ? "" : ".") + level.key : fmt::format("[{}]", level.items - 1);
    }
    return text;
  }

  std::vector<Container> open_;
};

}  // namespace

Json parse_strictly(std::string_view text) {
  // The parser would take a zero byte for the end of the text.
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.find('\0') != std::string_view::npos) {
    throw SyntaxError("it is UTF-16 or binary; save it as UTF-8");
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) throw SyntaxError("it is empty");
  StructureCheck check;
  Json::sax_parse(text, &check);
  return Json::parse(text);
}

}  // namespace opcert::json
