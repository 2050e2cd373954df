add_executable(kernels_benchmark kernels_benchmark.cpp)
target_link_libraries(kernels_benchmark PRIVATE opcert_conformance benchmark::benchmark)
add_dependencies(kernels_benchmark opcert_device)

add_executable(record_logits record_logits.cpp)
target_link_libraries(record_logits PRIVATE opcert_conformance)

add_executable(harness_benchmark harness_benchmark.cpp)
target_link_libraries(harness_benchmark PRIVATE opcert_conformance benchmark::benchmark_main)
target_compile_definitions(harness_benchmark PRIVATE OPCERT_DEVICE_CLAIM="${PROJECT_SOURCE_DIR}/device/claim.json")
add_dependencies(harness_benchmark opcert-worker opcert_device)

add_executable(preload_benchmark preload_benchmark.cpp)
target_link_libraries(preload_benchmark PRIVATE opcert_device_preloading benchmark::benchmark_main)
target_compile_definitions(preload_benchmark PRIVATE OPCERT_FIRST_CALL="$<TARGET_FILE:first_call>")
add_dependencies(preload_benchmark first_call)

add_executable(first_call first_call.cpp)
target_link_libraries(first_call PRIVATE opcert::port fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(first_call PRIVATE OPCERT_DEVICE="$<TARGET_FILE:opcert_device>")
add_dependencies(first_call opcert_device)
