#include "conformance/bench/workloads/workload.h"

#include <bit>
#include <cmath>

#include "reference/values/onnx_io.h"

namespace opcert {

Tensor WorkloadDraft::noise(ElementType type, const Shape& shape, double lowest, double highest) {
  Tensor tensor(type, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double value = lowest + (highest - lowest) * random_.unit();
    if (type == ElementType::float32) {
      // Several times as fast as set_real(), and the same.
      tensor.set_bits(i, std::bit_cast<uint32_t>(static_cast<float>(value)));
    } else if (is_float(type)) {
      tensor.set_real(i, value);
    } else {
      tensor.set_integer(i, static_cast<int64_t>(std::floor(value)));
    }
  }
  return tensor;
}

Tensor WorkloadDraft::noise(ElementType type, const Shape& shape) {
  return type == ElementType::uint8 ? noise(type, shape, 0, 256) : noise(type, shape, -4, 4);
}

std::string WorkloadDraft::input(Tensor tensor) {
  inputs.emplace_back(std::move(tensor));
  return model.inputs.emplace_back(fmt::format("input{}", model.inputs.size()), type_of(inputs.back())).name;
}

std::string WorkloadDraft::constant(Tensor tensor) {
  std::string name = fmt::format("constant{}", model.initializers.size());
  model.initializers.emplace(name, std::move(tensor));
  return name;
}

std::string WorkloadDraft::node(const std::string& op, std::vector<std::string> operands,
                                std::vector<Attribute> attributes) {
  std::string name = fmt::format("{}{}", op, model.nodes.size());
  model.nodes.push_back({.name = name,
                         .op_type = op,
                         .inputs = std::move(operands),
                         .outputs = {name},
                         .attributes = std::move(attributes)});
  return name;
}

void WorkloadDraft::output(const std::string& name, ValueType type) {
  model.outputs.push_back({name, std::move(type)});
}

std::string Workload::name_at(Size size) const {
  return fmt::format("{}{}", name, size == Size::odd ? "/odd" : size == Size::tenfold ? "/x10" : "");
}

std::string Workload::description_at(Size size) const {
  return fmt::format("{}{}",
                     size == Size::odd       ? "near "
                     : size == Size::tenfold ? "ten times "
                                             : "",
                     description);
}

Job make_job(const Workload& workload, Size size, int64_t opset) {
  WorkloadDraft draft(size, workload.type);
  workload.build(draft);
  // Any other domain has one opset.
  draft.model.opsets[std::string(workload.domain)] = 1;
  draft.model.opsets[std::string(kOnnxDomain)] = opset;
  for (GraphNode& node : draft.model.nodes) node.domain = workload.domain;
  const int64_t bytes_read = draft.input_passes * byte_count(draft.inputs);
  Case test{.model = std::move(draft.model), .inputs = std::move(draft.inputs)};
  test.serialized = serialize_model(test.model);
  return {std::move(test), draft.flops, bytes_read, draft.output_passes};
}

void add_expectation(Job& job, const Workload& workload, const Profile& profile) {
  Case& test = job.test;
  if (workload.stored_output != nullptr) {
    test.expected.outputs = {workload.stored_output(profile)};
    return;
  }
  // An earlier one may hold a gigabyte.
  test.expected = {};
  test = case_with_expectation(std::move(test.model), std::move(test.inputs), profile);
}

int64_t bytes_moved(const Job& job, int64_t output_bytes) {
  return job.bytes_read + job.output_passes * output_bytes;
}

int64_t byte_count(const Values& values) {
  int64_t bits = 0;
  for (const Value& value : values)
    for_each_tensor(value, [&](const Tensor& tensor) { bits += tensor.size() * bits_of(tensor.type()); });
  return bits / 8;
}

}  // namespace opcert
