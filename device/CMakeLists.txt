add_library(opcert_port INTERFACE)
add_library(opcert::port ALIAS opcert_port)
target_include_directories(opcert_port INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/abi>")

opcert_library(opcert_preload FOLDERS preload PRIVATE opcert_json PUBLIC fmt::fmt)

# The device is a stack that knows no processor, and a back end for the CPU.
add_library(opcert_device_core INTERFACE)
set(stack_folders runtime kernels parser)
set(stack_libraries hwy::hwy ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
opcert_library(opcert_device_stack FOLDERS ${stack_folders} EXCEPT kernels/host PART_OF opcert_device_core
  PUBLIC opcert::port fmt::fmt
  PRIVATE ${stack_libraries})
opcert_library(opcert_device_host FOLDERS kernels/host SEES ${stack_folders} PART_OF opcert_device_core
  PUBLIC opcert::port fmt::fmt
  PRIVATE ${stack_libraries} hwy::hwy_contrib Threads::Threads)
target_compile_options(opcert_device_host_archive PRIVATE ${OPCERT_WITHOUT_FUZZER_HINTS})
foreach(part stack host)
  # On x86 this leaves SSE2, AVX2 and AVX-512. The others would add build time and no speed.
  target_compile_definitions(opcert_device_${part}_archive PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
endforeach()

# The stack behind the port interface, for any back end.
add_library(opcert_device_glue STATIC port/glue.cpp)
opcert_sees(opcert_device_glue device/port)
target_link_libraries(opcert_device_glue PUBLIC opcert_device_stack)

opcert_library(opcert_device_preloading FOLDERS preloading
  PUBLIC opcert_device_stack opcert_preload
  PRIVATE ${stack_libraries})

opcert_port(opcert_device SOURCES port/device_port.cpp
  LIBRARIES opcert_device_glue opcert_device_host opcert_device_preloading)
add_dependencies(opcert_product opcert_device)

add_subdirectory(adapters)
if(BUILD_TESTING OR OPCERT_CUDA)
  add_subdirectory(cuda)
endif()

if(BUILD_TESTING)
  # A project of its own; it is compiled here too for the warnings and the linters.
  file(GLOB example_sources CONFIGURE_DEPENDS example/*.c)
  add_library(opcert_example OBJECT ${example_sources})
  target_link_libraries(opcert_example PRIVATE opcert::port)
endif()

opcert_unit_tests(device FOLDERS kernels parser preload preloading
  LIBRARIES opcert_device_core opcert_device_preloading ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
