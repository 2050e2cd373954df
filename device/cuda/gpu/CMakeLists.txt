if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  # Machine code for Hopper, and PTX for what follows it.
  set(CMAKE_CUDA_ARCHITECTURES 90)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)

# The runtime that belongs to this nvcc. FindCUDAToolkit may take another toolkit's from the system's folders.
find_library(OPCERT_CUDART cudart_static PATHS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
add_library(opcert_cudart INTERFACE)
target_include_directories(opcert_cudart SYSTEM INTERFACE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(opcert_cudart INTERFACE "${OPCERT_CUDART}" Threads::Threads ${CMAKE_DL_LIBS} rt)

add_library(opcert_cuda_kernels OBJECT entry_points.cu)
opcert_sees(opcert_cuda_kernels device/cuda)
# In place of the project's options, which are g++'s. Arithmetic is IEEE's, and fused only where it says so.
set_property(TARGET opcert_cuda_kernels PROPERTY COMPILE_OPTIONS
  --fmad=false --ftz=false --prec-div=true -Xcompiler=-Wall,-Wextra,-Wshadow
  "$<$<BOOL:${OPCERT_WERROR}>:--Werror=all-warnings>")

opcert_port(opcert_cuda SOURCES cuda_port.cpp runtime_gpu.cpp
  LIBRARIES opcert_device_glue opcert_cuda_backend opcert_cuda_kernels opcert_cudart)

add_executable(opcert-cuda-copy copy_rate.cpp)
target_link_libraries(opcert-cuda-copy PRIVATE opcert_cudart)

add_custom_target(opcert_cuda_product)
add_dependencies(opcert_cuda_product opcert opcert-worker opcert_cuda opcert_cuda_host opcert-cuda-copy)
