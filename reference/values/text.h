#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reference/values/model.h"

// Values and models as people read them.
namespace opcert {

// Without the blanks at both ends.
std::string_view trimmed(std::string_view text);

// Escapes control characters and invalid UTF-8, so that foreign text stays one harmless line.
std::string printable(std::string_view text);

// "; did you mean 'x'?" if one of `names` is close to `given`, or else "; expected one of ...".
std::string suggestion(std::string_view given, const std::vector<std::string>& names);

// With enough digits to tell neighbouring values of the type apart.
std::string number_text(ElementType type, Real value);
std::string element_text(ElementType type, std::string_view raw);

// At most `limit` elements of each tensor are shown.
std::string to_text(const Value& value, int64_t limit);
std::string to_text(const AttributeValue& value);
// "tensor(float)", "seq(tensor(float))": as schemas spell types.
std::string to_text(const ValueType& type);
// The nodes, the initializers and the inputs, a line each.
std::string to_text(const Model& model, const Values& inputs, int64_t limit);

}  // namespace opcert
