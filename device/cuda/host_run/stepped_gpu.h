#pragma once

#include <memory>

#include "device/cuda/backend/gpu.h"
#include "device/cuda/kernels/thread.h"

namespace npu::cuda {

// A stream that does nothing until it is waited for. It then steps each kernel over its grid on the host, in
// a scrambled order, and checks every access.
std::shared_ptr<Gpu> make_stepped_gpu();

// Runs one thread of a kernel. Outside a stepped GPU, only the alignment of its accesses is checked.
void step_thread(size_t kernel, const void* arguments, Thread thread);

}  // namespace npu::cuda
