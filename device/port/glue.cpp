#include "device/port/glue.h"

#include <charconv>

#include "device/parser/model_parser.h"
#include "device/runtime/preparations.h"
#include "device/runtime/program.h"
#include "opcert_version.h"

struct opcert_program {
  npu::Program program;
  // Null unless the back end counts its preparations.
  const npu::Preparable* counter;
  // Of all the program's runs.
  npu::Preparations preparations;
  std::string description;
};

namespace npu {
namespace {

opcert_status prepare(opcert_port* port, const opcert_model* model, opcert_program** program,
                      opcert_error* error) {
  return guarded(error, [&] {
    check(model != nullptr, "there is no model");
    *program = new opcert_program{
        Program(parse_model(model->proto, model->proto_size, *port->backend), *port->backend),
        dynamic_cast<const Preparable*>(port->backend.get())};
  });
}

opcert_status bind(opcert_program* program, const opcert_value* inputs, size_t count, opcert_error* error) {
  return guarded(error, [&] { program->program.bind({inputs, count}); });
}

opcert_status run(opcert_program* program, opcert_outputs*, opcert_error* error) {
  return guarded(error, [&] {
    const Preparable* counter = program->counter;
    const Preparations before = counter != nullptr ? counter->preparations() : Preparations();
    program->program.run();
    if (counter != nullptr) program->preparations.add(before, counter->preparations());
  });
}

opcert_status synchronize(opcert_program* program, opcert_error* error) {
  return guarded(error, [&] { program->program.synchronize(); });
}

opcert_status fetch(opcert_program* program, opcert_outputs* outputs, opcert_error* error) {
  return guarded(error, [&] { program->program.fetch(*outputs); });
}

const char* describe(opcert_program* program) {
  opcert_error error;
  const auto status = guarded(&error, [&] {
    program->description = program->program.describe();
    if (program->counter != nullptr) program->description += "\npreparation: " + program->preparations.text();
  });
  return status == OPCERT_OK ? program->description.c_str() : nullptr;
}

}  // namespace

int64_t number_option(std::string_view key, std::string_view text, int64_t highest) {
  int64_t number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  check(problem == std::errc() && end == text.end() && number >= 1 && number <= highest,
        "option '{}' takes a number from 1 to {}, not '{}'", key, highest, text);
  return number;
}

opcert_port_api port_api(const char* name, decltype(opcert_port_api::open) open,
                         decltype(opcert_port_api::profile) profile) {
  return {
      .struct_size = sizeof(opcert_port_api),
      .abi_version = OPCERT_ABI_VERSION,
      .name = name,
      .version = OPCERT_VERSION,
      .open = open,
      .close = [](opcert_port* port) { delete port; },
      .prepare = prepare,
      .bind = bind,
      .run = run,
      .fetch = fetch,
      .release = [](opcert_program* program) { delete program; },
      .synchronize = synchronize,
      .profile = profile,
      .describe = describe,
  };
}

}  // namespace npu
