#pragma once

#include "reference/engine/operator.h"

// What the operators of torch_npu's exporter share.
namespace opcert {

int64_t int32_attribute(const Node& node, std::string_view name, int64_t lowest = INT32_MIN,
                        int64_t highest = INT32_MAX);

// Any value but 1 is false.
inline bool npu_flag(const Node& node, std::string_view name) { return int32_attribute(node, name) == 1; }

inline AttributeSchema integer_attribute(std::string name, int64_t default_value) {
  return {.name = std::move(name), .type = AttributeType::integer, .default_value = default_value};
}

// Defines an operator in `npu` 1 and in `ai.onnx` 11 to 18. It fills in the domains, the versions and the
// schema's name. For objects at namespace scope.
struct DefineNpuOperator {
  DefineNpuOperator(Operator definition, Schema schema);
};

}  // namespace opcert
