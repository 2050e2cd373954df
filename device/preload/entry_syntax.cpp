#include "device/preload/entry_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "device/preload/words.h"

namespace npu::preload {
namespace {

constexpr size_t kMaxValueLength = 1024;
constexpr std::array<std::string_view, 7> kEntryKeys{
    "input_shape", "input_type", "output_shape", "output_type", "attr_name", "attr_type", "attr_val"};

class FieldReader {
 public:
  FieldReader(const std::vector<Field>& fields, Complaints& complaints)
      : fields_(fields), complaints_(complaints) {}

  Listing::Side side(std::string_view name, std::string_view shape_key, std::string_view type_key) {
    Listing::Side side{.name = name};
    for (const std::string_view text : required_list(shape_key))
      side.shapes.push_back(shape(shape_key, text));
    side.types = required_list(type_key);
    if (!side.shapes.empty() && !side.types.empty() && side.shapes.size() != side.types.size()) {
      complaints_.push_back(
          fmt::format("wrong count: {} lists {} and {} lists {}; expected a type for each shape", type_key,
                      side.types.size(), shape_key, side.shapes.size()));
    }
    return side;
  }

  // Empty if it is absent or an empty string, and nothing if it cannot be read.
  std::optional<Words> optional_list(std::string_view key) {
    const auto field = std::ranges::find(fields_, key, &Field::key);
    if (field == fields_.end()) return Words();
    if (!is_legible(*field)) return std::nullopt;
    return field->text->empty() ? Words() : split(*field->text, ';');
  }

 private:
  Words required_list(std::string_view key) {
    const auto field = std::ranges::find(fields_, key, &Field::key);
    if (field == fields_.end()) complaints_.push_back(fmt::format("key '{}' is missing", key));
    return field != fields_.end() && is_legible(*field) ? split(*field->text, ';') : Words();
  }

  bool is_legible(const Field& field) {
    if (field.text == nullptr) {
      complaints_.push_back(fmt::format("{} is of type {}; expected a string", field.key, field.json_type));
    } else if (field.text->size() > kMaxValueLength) {
      complaints_.push_back(fmt::format("{} has {} characters; expected at most {}", field.key,
                                        field.text->size(), kMaxValueLength));
    } else if (!has_plain_characters(*field.text)) {
      complaints_.push_back(fmt::format("{} is {:?}; expected only letters, digits, space and _+-/,;.",
                                        field.key, *field.text));
    } else {
      return true;
    }
    return false;
  }

  Shape shape(std::string_view key, std::string_view text) {
    const Words pieces = split(text, ',');
    Shape dims;
    for (const std::string_view piece : pieces) {
      const std::optional<int64_t> dim = parse_integer(piece);
      if (dim && *dim >= 1 && *dim <= kLongestDimension) {
        dims.push_back(*dim);
      } else {
        complaints_.push_back(fmt::format("{}: dimension {}; expected an integer from 1 to {}", key,
                                          in_quotes(piece), kLongestDimension));
      }
    }
    if (dims.size() != pieces.size()) return {};
    int64_t count = 1;
    if (std::ranges::any_of(dims, [&](int64_t dim) { return __builtin_mul_overflow(count, dim, &count); })) {
      complaints_.push_back(
          fmt::format("{}: {} has more elements than 64 bits can count", key, in_quotes(text)));
      return {};
    }
    return dims;
  }

  const std::vector<Field>& fields_;
  Complaints& complaints_;
};

}  // namespace

Listing parse_entry(const std::vector<Field>& fields, Complaints& complaints) {
  for (const Field& field : fields) {
    if (std::ranges::count(kEntryKeys, field.key) == 0)
      complaints.push_back("unknown key " + misspelt(field.key, kEntryKeys));
  }
  FieldReader reader(fields, complaints);
  Listing listing{.inputs = reader.side("input", "input_shape", "input_type"),
                  .outputs = reader.side("output", "output_shape", "output_type")};
  const auto attribute_list = [&](std::string_view key) {
    const std::optional<Words> list = reader.optional_list(key);
    if (!list) listing.attributes_are_legible = false;
    return list.value_or(Words());
  };
  listing.attribute_names = attribute_list("attr_name");
  listing.attribute_types = attribute_list("attr_type");
  listing.attribute_values = attribute_list("attr_val");
  return listing;
}

}  // namespace npu::preload
