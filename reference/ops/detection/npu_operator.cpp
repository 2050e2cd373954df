#include "reference/ops/detection/npu_operator.h"

namespace opcert {

int64_t int32_attribute(const Node& node, std::string_view name, int64_t lowest, int64_t highest) {
  const int64_t value = node.at_least(name, lowest);
  require(value <= highest, "attribute '{}' must be at most {}, not {}", name, highest, value);
  return value;
}

DefineNpuOperator::DefineNpuOperator(Operator definition, Schema schema) {
  schema.name = definition.name;
  const auto define_in = [&](std::string_view domain, int64_t first_opset, int64_t last_opset) {
    schema.domain = definition.domain = domain;
    schema.since_version = first_opset;
    schema.last_opset = last_opset;
    definition.versions = {first_opset};
    const DefineSchema defined_schema(schema);
    const DefineOperator defined_operator(definition);
  };
  define_in("npu", 1, 1);
  define_in(kOnnxDomain, 11, 18);
}

}  // namespace opcert
