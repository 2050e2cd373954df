#include "conformance/reference_port/hosted_port.h"

#include <cstdio>

#include "opcert_version.h"
#include "reference/engine/engine.h"
#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

struct Program {
  const Behaviour* behaviour;
  Model model;
  std::span<const opcert_value> inputs;
};

Configure& configure_port() {
  static Configure configure = nullptr;
  return configure;
}

// What the handles in string outputs point to, until the next run.
Values& delivered_values() {
  static Values values;
  return values;
}

Program& own(opcert_program* program) { return *reinterpret_cast<Program*>(program); }
Behaviour& own(opcert_port* port) { return *reinterpret_cast<Behaviour*>(port); }

template <class Action>
opcert_status guarded(opcert_error* error, const Action& action) noexcept {
  try {
    action();
    return OPCERT_OK;
  } catch (const std::exception& exception) {
    std::snprintf(error->message, sizeof(error->message), "%s", exception.what());
    if (dynamic_cast<const NoExpectation*>(&exception) != nullptr) return OPCERT_UNSUPPORTED;
    return dynamic_cast<const InvalidModel*>(&exception) != nullptr ? OPCERT_INVALID : OPCERT_ERROR;
  }
}

Value value_of(const opcert_value& given) {
  const auto type = static_cast<ElementType>(given.tensor.type);
  if (given.kind != OPCERT_TENSOR) {
    Value container(given.kind == OPCERT_SEQUENCE ? ValueKind::sequence : ValueKind::optional, type);
    for (const opcert_value& item : std::span(given.items, given.item_count))
      container.items.push_back(value_of(item));
    return container;
  }
  const Shape shape(given.tensor.dims, given.tensor.dims + given.tensor.rank);
  if (type != ElementType::string) {
    return Tensor::unpack(type, shape, {static_cast<const char*>(given.tensor.data), given.tensor.byte_size});
  }
  Tensor tensor(type, shape);
  const auto* strings = static_cast<const opcert_string*>(given.tensor.data);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_raw(i, {strings[i].data, strings[i].size});
  return tensor;
}

std::string interface_bytes(const Tensor& tensor) {
  if (tensor.type() != ElementType::string) return tensor.pack();
  std::string bytes;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const opcert_string handle{tensor.raw(i).data(), tensor.raw(i).size()};
    bytes.append(reinterpret_cast<const char*>(&handle), sizeof(handle));
  }
  return bytes;
}

void deliver_value(opcert_outputs& outputs, size_t index, const Value& value, const Write& write) {
  if (value.kind != ValueKind::tensor) {
    (value.kind == ValueKind::sequence ? outputs.begin_sequence : outputs.begin_optional)(&outputs, index);
    for (const Value& item : value.items) deliver_value(outputs, index, item, write);
    return;
  }
  const Tensor& tensor = value.tensor;
  auto* buffer = static_cast<char*>(outputs.allocate(&outputs, index, static_cast<int32_t>(tensor.type()),
                                                     tensor.shape().data(), tensor.rank()));
  if (buffer == nullptr) throw std::runtime_error("no buffer for an output");
  const std::string bytes = interface_bytes(tensor);
  if (write) {
    write(buffer, bytes, tensor);
  } else {
    bytes.copy(buffer, bytes.size());
  }
}

opcert_status open(const opcert_option* options, size_t count, opcert_port** port, opcert_error* error) {
  return guarded(error, [&] {
    std::map<std::string, std::string> by_key;
    for (const opcert_option& option : std::span(options, count)) by_key[option.key] = option.value;
    *port = reinterpret_cast<opcert_port*>(new Behaviour(configure_port()(by_key)));
  });
}

opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** program,
                      opcert_error* error) {
  return guarded(error, [&] {
    Model parsed = parse_model({static_cast<const char*>(model->proto), model->proto_size}).model;
    *program = reinterpret_cast<opcert_program*>(new Program{&own(port), std::move(parsed)});
  });
}

opcert_status bind(opcert_program* program, const opcert_value* inputs, size_t count, opcert_error*) {
  own(program).inputs = {inputs, count};
  return OPCERT_OK;
}

opcert_status run(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  return guarded(error, [&] {
    Call call{.model = own(program).model, .raw_inputs = own(program).inputs, .raw_outputs = outputs};
    for (const opcert_value& input : call.raw_inputs) call.inputs.push_back(value_of(input));
    own(program).behaviour->run(call);
  });
}

}  // namespace

const opcert_port_api* hosted_port_api(const char* name, Configure configure) {
  configure_port() = configure;
  static const opcert_port_api api{
      .struct_size = sizeof(opcert_port_api),
      .abi_version = OPCERT_ABI_VERSION,
      .name = name,
      .version = OPCERT_VERSION,
      .open = open,
      .close = [](opcert_port* port) { delete &own(port); },
      .prepare = prepare,
      .bind = bind,
      .run = run,
      .release = [](opcert_program* program) { delete &own(program); },
      .profile = [](opcert_port* port) { return own(port).profile.c_str(); },
  };
  return &api;
}

Values nominal_outputs(const Model& model, const Values& inputs) { return evaluate_nominally(model, inputs); }

void deliver(const Call& call, const Values& outputs, const Write& write) {
  const Values& kept = delivered_values() = outputs;
  for (size_t i = 0; i < kept.size(); ++i) deliver_value(*call.raw_outputs, i, kept[i], write);
}

}  // namespace opcert
