// The device behind the port interface.
#include <opcert/port.h>

#include <charconv>
#include <cstdio>

#include "device/kernels/host/host_backend.h"
#include "device/parser/model_parser.h"
#include "device/runtime/program.h"
#include "device/runtime/refusal.h"
#include "opcert_version.h"

struct opcert_port {
  std::unique_ptr<npu::Backend> backend;
};

struct opcert_program {
  npu::Program program;
  std::string description;
};

namespace npu {
namespace {

constexpr const char* kProfile = R"({
  "default": {"grade": "precise", "flush_to_zero": false, "accumulator": "float", "multiplier_inputs": "float",
              "coordinates": "float"},
  "types": {"double": {"coordinates": "double"}}
})";

template <class Action>
opcert_status guarded(opcert_error* error, const Action& action) noexcept {
  try {
    action();
    return OPCERT_OK;
  } catch (const std::exception& exception) {
    std::snprintf(error->message, sizeof(error->message), "%s", exception.what());
    const auto* refusal = dynamic_cast<const Refusal*>(&exception);
    return refusal != nullptr ? refusal->status() : OPCERT_ERROR;
  }
}

int64_t number_option(std::string_view key, std::string_view text, int64_t highest) {
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  check(problem == std::errc() && end == text.end() && number >= 1 && number <= highest,
        "option '{}' takes a number from 1 to {}, not '{}'", key, highest, text);
  return number;
}

HostOptions parse_options(std::span<const opcert_option> options) {
  HostOptions parsed;
  for (const opcert_option& option : options) {
    const std::string_view key = option.key;
    if (key == "threads") {
      parsed.threads = number_option(key, option.value, 64);
    } else if (key == "isa") {
      parsed.instruction_set = option.value;
    } else {
      check(key == "max_buffer_mib", "there is no option '{}', only threads, isa and max_buffer_mib", key);
      parsed.max_buffer_bytes = number_option(key, option.value, 1 << 20) << 20;
    }
  }
  return parsed;
}

opcert_status open(const opcert_option* options, size_t count, opcert_port** port, opcert_error* error) {
  return guarded(error, [&] { *port = new opcert_port{make_host_backend(parse_options({options, count}))}; });
}

opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** program,
                      opcert_error* error) {
  return guarded(error, [&] {
    check(model != nullptr, "there is no model");
    *program = new opcert_program{
        Program(parse_model(model->proto, model->proto_size, *port->backend), *port->backend)};
  });
}

opcert_status bind(opcert_program* program, const opcert_value* inputs, size_t count, opcert_error* error) {
  return guarded(error, [&] { program->program.bind({inputs, count}); });
}

opcert_status run(opcert_program* program, opcert_outputs*, opcert_error* error) {
  return guarded(error, [&] { program->program.run(); });
}

opcert_status synchronize(opcert_program* program, opcert_error* error) {
  return guarded(error, [&] { program->program.synchronize(); });
}

opcert_status fetch(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  return guarded(error, [&] { program->program.fetch(*outputs); });
}

const char* describe(opcert_program* program) {
  opcert_error error;
  const auto status = guarded(&error, [&] { program->description = program->program.describe(); });
  return status == OPCERT_OK ? program->description.c_str() : nullptr;
}

constexpr opcert_port_api kApi{
    .struct_size = sizeof(opcert_port_api),
    .abi_version = OPCERT_ABI_VERSION,
    .name = "opcert device",
    .version = OPCERT_VERSION,
    .open = open,
    .close = [](opcert_port* port) { delete port; },
    .prepare = prepare,
    .bind = bind,
    .run = run,
    .fetch = fetch,
    .release = [](opcert_program* program) { delete program; },
    .synchronize = synchronize,
    .profile = [](opcert_port*) { return kProfile; },
    .describe = describe,
};

}  // namespace
}  // namespace npu

const opcert_port_api* opcert_get_port_api() { return &npu::kApi; }
