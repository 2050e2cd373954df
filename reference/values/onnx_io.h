#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "reference/values/model.h"

// ONNX's protobuf messages. What cannot be read is an InputError that names the field and the cause.
namespace opcert {

// External data is read from inside this folder. Without one, it is refused.
using DataFolder = std::optional<std::filesystem::path>;

struct ParsedModel {
  Model model;
  // The bytes that were given, unless external data had to be brought in.
  std::string serialized;
};

ParsedModel parse_model(std::string serialized, const DataFolder& folder = std::nullopt);

// With the lowest IR version that the opsets and types allow.
std::string serialize_model(const Model& model);

struct NamedValue {
  std::string name;
  Value value;
};

// The bytes do not say whether they are a tensor, a sequence or an optional, so `type` does.
NamedValue parse_value(std::string_view serialized, const ValueType& type,
                       const DataFolder& folder = std::nullopt);

// The name alone. It is in another field for a tensor than for a sequence or an optional.
std::string parse_value_name(std::string_view serialized, const ValueType& type);

std::string serialize_value(const std::string& name, const Value& value);

}  // namespace opcert
