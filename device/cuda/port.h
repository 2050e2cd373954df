#pragma once

#include "device/cuda/backend/cuda_backend.h"
#include "device/port/glue.h"

namespace npu::cuda {

// The function table of the port on the GPU that kMakeGpu makes.
template <auto kMakeGpu>
opcert_port_api port_on(const char* name) {
  const auto open = [](const opcert_option* options, size_t count, opcert_port** port, opcert_error* error) {
    return guarded(error, [&] {
      if (count > 0)
        refuse(OPCERT_INVALID, "there is no option '{}': the CUDA port takes none", options[0].key);
      *port = new opcert_port{make_backend(kMakeGpu())};
    });
  };
  return port_api(name, open, [](opcert_port*) { return kProfile; });
}

}  // namespace npu::cuda
