// --port onnxruntime: ONNX Runtime, with any execution provider, behind the port interface.
#include <cstdio>

#include "device/adapters/onnxruntime/values.h"

struct opcert_port {
  ort_adapter::Runtime runtime;
};

struct opcert_program {
  Ort::Session session;
  std::vector<std::string> input_names = session.GetInputNames();
  std::vector<std::string> output_names = session.GetOutputNames();
  std::vector<const char*> fed_names;
  std::vector<Ort::Value> fed;
  std::vector<Ort::Value> results;
  std::deque<std::string> strings;
};

namespace ort_adapter {
namespace {

template <class Action>
opcert_status guarded(opcert_error* error, const Action& action) noexcept {
  try {
    action();
    return OPCERT_OK;
  } catch (const std::exception& exception) {
    std::snprintf(error->message, sizeof(error->message), "%s", exception.what());
    const auto* refusal = dynamic_cast<const Ort::Exception*>(&exception);
    return refusal != nullptr && means_unsupported(*refusal) ? OPCERT_UNSUPPORTED : OPCERT_ERROR;
  }
}

opcert_status open(const opcert_option* options, size_t count, opcert_port** port, opcert_error* error) {
  return guarded(error, [&] { *port = new opcert_port{Runtime({options, count})}; });
}

opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** program,
                      opcert_error* error) {
  return guarded(error, [&] { *program = new opcert_program{port->runtime.compile(*model)}; });
}

opcert_status bind(opcert_program* program, const opcert_value* inputs, size_t count, opcert_error* error) {
  return guarded(error, [&] {
    program->fed.clear();
    program->fed_names.clear();
    for (size_t i = 0; i < count; ++i) {
      Ort::Value value = to_ort(inputs[i]);
      if (static_cast<OrtValue*>(value) == nullptr) continue;
      program->fed_names.push_back(program->input_names.at(i).c_str());
      program->fed.push_back(std::move(value));
    }
  });
}

opcert_status run(opcert_program* program, opcert_outputs*, opcert_error* error) {
  return guarded(error, [&] {
    std::vector<const char*> wanted;
    wanted.reserve(program->output_names.size());
    for (const std::string& name : program->output_names) wanted.push_back(name.c_str());
    program->results =
        program->session.Run(Ort::RunOptions(nullptr), program->fed_names.data(), program->fed.data(),
                             program->fed.size(), wanted.data(), wanted.size());
  });
}

opcert_status fetch(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  return guarded(error, [&] {
    program->strings.clear();
    for (size_t i = 0; i < program->results.size(); ++i) {
      const bool is_optional = program->session.GetOutputTypeInfo(i).GetONNXType() == ONNX_TYPE_OPTIONAL;
      deliver(program->results[i], is_optional, *outputs, i, program->strings);
    }
  });
}

}  // namespace
}  // namespace ort_adapter

const opcert_port_api* opcert_get_port_api() {
  static const opcert_port_api api{
      .struct_size = sizeof(opcert_port_api),
      .abi_version = OPCERT_ABI_VERSION,
      .name = "ONNX Runtime",
      .version = ort_adapter::Runtime::version(),
      .open = ort_adapter::open,
      .close = [](opcert_port* port) { delete port; },
      .prepare = ort_adapter::prepare,
      .bind = ort_adapter::bind,
      .run = ort_adapter::run,
      .fetch = ort_adapter::fetch,
      .release = [](opcert_program* program) { delete program; },
  };
  return &api;
}
