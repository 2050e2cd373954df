# The back end and the kernel bodies need no CUDA. The host run and the real port differ only in their Gpu.
opcert_library(opcert_cuda_backend FOLDERS backend SEES . ../runtime ../kernels PUBLIC opcert::port fmt::fmt)
opcert_library(opcert_cuda_stepper FOLDERS host_run SEES . ../runtime PUBLIC opcert::port fmt::fmt)

opcert_port(opcert_cuda_host SOURCES host_run_port.cpp
  LIBRARIES opcert_device_glue opcert_cuda_backend opcert_cuda_stepper)

opcert_unit_tests(cuda FOLDERS backend host_run kernels
  LIBRARIES opcert_cuda_backend opcert_cuda_stepper opcert_device_core)

if(OPCERT_CUDA)
  add_subdirectory(gpu)
endif()
