add_executable(kernels_benchmark kernels_benchmark.cpp)
target_link_libraries(kernels_benchmark PRIVATE opcert_device_core hwy::hwy benchmark::benchmark_main)

add_executable(harness_benchmark harness_benchmark.cpp)
target_link_libraries(harness_benchmark PRIVATE opcert_conformance benchmark::benchmark_main)
target_compile_definitions(harness_benchmark PRIVATE OPCERT_DEVICE_CLAIM="${PROJECT_SOURCE_DIR}/device/claim.json")
add_dependencies(harness_benchmark opcert-worker opcert_device)
