// The CUDA port's back end and kernels, stepped on the host. Its name says so in every report.
#include "device/cuda/host_run/stepped_gpu.h"
#include "device/cuda/port.h"

const opcert_port_api* opcert_get_port_api() {
  static const auto api = npu::cuda::port_on<npu::cuda::make_stepped_gpu>("opcert CUDA (host run, no GPU)");
  return &api;
}
