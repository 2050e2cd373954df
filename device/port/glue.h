#pragma once

#include <opcert/port.h>

#include <cstdio>
#include <memory>
#include <string_view>

#include "device/runtime/backend.h"
#include "device/runtime/refusal.h"

struct opcert_port {
  std::unique_ptr<npu::Backend> backend;
};

// What the ports that are built on the device's stack have in common, whatever their back end.
namespace npu {

// Turns what the action throws into a status and a message.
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

// Refuses any text but a number from 1 to `highest`.
int64_t number_option(std::string_view key, std::string_view text, int64_t highest);

// A port's function table. `open` makes the back end, and the other entries run programs on it.
opcert_port_api port_api(const char* name, decltype(opcert_port_api::open) open,
                         decltype(opcert_port_api::profile) profile);

}  // namespace npu
