# This folder is also a project by itself, for cross-compiling the worker. It needs only a C++20 compiler.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.20)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(opcert_worker LANGUAGES CXX)
  find_package(Threads REQUIRED)
endif()

add_library(opcert_worker_core STATIC
  guarded_buffer.cpp held_model.cpp output_collector.cpp port_arguments.cpp port_host.cpp wire.cpp)
target_link_libraries(opcert_worker_core PUBLIC ${CMAKE_DL_LIBS})
if(PROJECT_NAME STREQUAL "opcert_worker")
  target_compile_features(opcert_worker_core PUBLIC cxx_std_20)
  target_include_directories(opcert_worker_core PUBLIC ../.. ../../device/abi)
else()
  opcert_sees(opcert_worker_core conformance/worker)
  target_link_libraries(opcert_worker_core PUBLIC opcert::port)
endif()

add_executable(opcert-worker main.cpp)
target_link_libraries(opcert-worker PRIVATE opcert_worker_core Threads::Threads)

# A port must get its own libraries and never ours, so the worker carries its C++ runtime inside and has no
# search path. conda's compiler adds one whatever the flags say, so it is removed after linking.
if(NOT OPCERT_SANITIZE)
  target_link_options(opcert-worker PRIVATE -static-libstdc++ -static-libgcc)
  set_target_properties(opcert-worker PROPERTIES SKIP_BUILD_RPATH ON)
  add_custom_command(TARGET opcert-worker POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DFILE=$<TARGET_FILE:opcert-worker>" -P "${CMAKE_CURRENT_SOURCE_DIR}/remove_rpath.cmake")
endif()
