#include "device/preload/entry_syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace npu::preload {
namespace {

constexpr size_t kMaxValueLength = 1024;
constexpr size_t kRequiredKeys = 4;
constexpr std::array<std::string_view, 7> kKeys{"input_shape", "input_type", "output_shape", "output_type",
                                                "attr_name",   "attr_type",  "attr_val"};

// Keeps empty pieces, so that "1,,3" is an error and not "1,3".
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start <= text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return pieces;
}

std::vector<int64_t> parse_dims(std::string_view key, std::string_view shape, Complaints& complaints) {
  std::vector<int64_t> dims;
  int64_t size = 1;
  for (std::string_view text : split(shape, ',')) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    int32_t dim = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), dim);
    if (error != std::errc() || end != text.end() || dim < 1) {
      complaints.push_back(
          fmt::format("{}: dimension '{}'; expected an integer from 1 to {}", key, text, INT32_MAX));
      break;
    }
    if (__builtin_mul_overflow(size, dim, &size)) {
      complaints.push_back(fmt::format("{}: '{}' has more elements than 64 bits can count", key, shape));
      break;
    }
    dims.push_back(dim);
  }
  return dims;
}

std::vector<TensorSpec> parse_side(const std::string& side, const Fields& fields, Complaints& complaints) {
  const auto shapes = split(fields.at(side + "_shape"), ';');
  const auto types = split(fields.at(side + "_type"), ';');
  if (shapes.size() != types.size()) {
    complaints.push_back(fmt::format("wrong count: {0}_type has {1} types, but {0}_shape has {2} shapes",
                                     side, types.size(), shapes.size()));
  }
  std::vector<TensorSpec> tensors;
  tensors.reserve(shapes.size());
  for (size_t i = 0; i < shapes.size(); ++i) {
    tensors.push_back(
        {parse_dims(side + "_shape", shapes[i], complaints), std::string(i < types.size() ? types[i] : "")});
  }
  return tensors;
}

std::vector<AttributeSpec> parse_attributes(const Fields& fields, Complaints& complaints) {
  const auto list = [&](std::string_view key) {
    const auto found = fields.find(key);
    return found == fields.end() || found->second.empty() ? std::vector<std::string_view>{}
                                                          : split(found->second, ';');
  };
  const auto names = list("attr_name");
  const auto types = list("attr_type");
  const auto values = list("attr_val");
  if (names.size() != types.size() || names.size() != values.size()) {
    complaints.push_back(
        fmt::format("attr_name, attr_type and attr_val have {}, {} and {} items; expected as many of each",
                    names.size(), types.size(), values.size()));
    return {};
  }
  std::vector<AttributeSpec> attributes;
  attributes.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    attributes.push_back({std::string(names[i]), std::string(types[i]), std::string(values[i])});
  }
  return attributes;
}

void check_keys(const Fields& fields, Complaints& complaints) {
  for (const auto& [key, value] : fields) {
    if (std::ranges::find(kKeys, key) == kKeys.end()) {
      complaints.push_back(fmt::format("unknown key '{}'{}", key, spelling_hint(key, kKeys)));
    } else if (value.size() > kMaxValueLength) {
      complaints.push_back(
          fmt::format("{} has {} characters; expected at most {}", key, value.size(), kMaxValueLength));
    } else if (!has_plain_characters(value)) {
      complaints.push_back(
          fmt::format("{} is {:?}; expected only letters, digits, space and _+-/,;.", key, value));
    }
  }
  for (const std::string_view key : std::span(kKeys).first(kRequiredKeys)) {
    if (!fields.contains(key)) complaints.push_back(fmt::format("key '{}' is missing", key));
  }
}

}  // namespace

bool has_plain_characters(std::string_view text) {
  return text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _+-/,;.") ==
         std::string_view::npos;
}

Entry parse_entry(const std::string& op, const Fields& fields, Complaints& complaints) {
  check_keys(fields, complaints);
  if (!complaints.empty()) return {};
  return {op, parse_side("input", fields, complaints), parse_side("output", fields, complaints),
          parse_attributes(fields, complaints)};
}

}  // namespace npu::preload
