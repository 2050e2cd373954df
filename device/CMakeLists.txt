add_library(opcert_port INTERFACE)
add_library(opcert::port ALIAS opcert_port)
target_include_directories(opcert_port INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/abi>")

opcert_library(opcert_preload FOLDERS preload PRIVATE opcert_json PUBLIC fmt::fmt)

opcert_library(opcert_device_core
  FOLDERS runtime kernels parser
  PUBLIC opcert::port fmt::fmt
  PRIVATE hwy::hwy hwy::hwy_contrib DNNL::dnnl Threads::Threads ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
# On x86 this leaves SSE2, AVX2 and AVX-512. The others would add build time and no speed.
target_compile_definitions(opcert_device_core_archive PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")

opcert_port(opcert_device SOURCES port/device_port.cpp LIBRARIES opcert_device_core)
add_dependencies(opcert_product opcert_device)

add_subdirectory(adapters)

if(BUILD_TESTING)
  # A project of its own; it is compiled here too for the warnings and the linters.
  file(GLOB example_sources CONFIGURE_DEPENDS example/*.c)
  add_library(opcert_example OBJECT ${example_sources})
  target_link_libraries(opcert_example PRIVATE opcert::port)
endif()

opcert_unit_tests(device FOLDERS kernels parser preload
  LIBRARIES opcert_device_core opcert_preload ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
