#pragma once

#include <memory>

#include "device/cuda/backend/gpu.h"
#include "device/runtime/backend.h"

namespace npu::cuda {

// The arithmetic of its kernels, as a port declares it.
inline constexpr const char* kProfile = R"({
  "default": {"grade": "precise", "flush_to_zero": false, "accumulator": "float", "coordinates": "float"},
  "types": {"double": {"coordinates": "double"}}
})";

std::unique_ptr<Backend> make_backend(std::shared_ptr<Gpu> gpu);

}  // namespace npu::cuda
