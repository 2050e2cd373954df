#pragma once

#include <memory>

#include "device/cuda/backend/gpu.h"

namespace npu::cuda {

// The first GPU that the CUDA runtime sees. Refuses if there is none that can run the kernels.
std::shared_ptr<Gpu> make_runtime_gpu();

}  // namespace npu::cuda
