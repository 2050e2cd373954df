// The CUDA port on a GPU.
#include "device/cuda/gpu/runtime_gpu.h"
#include "device/cuda/port.h"

const opcert_port_api* opcert_get_port_api() {
  static const auto api = npu::cuda::port_on<npu::cuda::make_runtime_gpu>("opcert CUDA");
  return &api;
}
