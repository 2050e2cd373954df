# How the project's own targets are made. Sources are globbed, so that a new operator is only new files.

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# Generated cases and the documented index formulas must round the same way on every machine.
add_compile_options(-ffp-contract=off)
# In a header and not a flag, so that a new version recompiles only the files that print it.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/generated/opcert_version.h"
  CONTENT "#pragma once\n#define OPCERT_VERSION \"@PROJECT_VERSION@\"\n")
include_directories("${PROJECT_BINARY_DIR}/include/generated")
if(OPCERT_WERROR)
  add_compile_options(-Werror)
endif()
if(OPCERT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined,fuzzer-no-link)
endif()

# opcert_glob(<variable> <folder>...): the sources below these folders, without their tests.
function(opcert_glob variable)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# opcert_compile_by_folder(<target>): the sources of each folder become one translation unit. Most of a small
# file's time goes into the headers and templates that it shares with its neighbours, for clang-tidy too.
function(opcert_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${OPCERT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    # Highway compiles these by including them again, once for each instruction set.
    if(NOT source MATCHES "_simd\\.cpp$")
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# opcert_sees(<target> <folder>...): the only folders of the project that the target can include from.
# Each is linked into an include root of its own, so an include across the layers does not compile.
function(opcert_sees target)
  foreach(folder IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${folder}" name)
    set(root "${PROJECT_BINARY_DIR}/include/${name}")
    get_filename_component(parent "${root}/${folder}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)
    target_include_directories(${target} PUBLIC "${root}")
  endforeach()
endfunction()

# opcert_library(<name> FOLDERS <folder>... [PUBLIC <library>...] [PRIVATE <library>...])
# Linked whole, because operators, generators, plugins and kernels register themselves.
function(opcert_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;PUBLIC;PRIVATE")
  opcert_glob(sources ${arg_FOLDERS})
  add_library(${name}_archive STATIC ${sources})
  opcert_compile_by_folder(${name}_archive)
  target_link_libraries(${name}_archive PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  foreach(folder IN LISTS arg_FOLDERS)
    file(REAL_PATH "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" path)
    file(REAL_PATH "${PROJECT_SOURCE_DIR}" root)
    file(RELATIVE_PATH path "${root}" "${path}")
    opcert_sees(${name}_archive "${path}")
  endforeach()
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${name}_archive>")
endfunction()

# opcert_port(<name> SOURCES <file>... LIBRARIES <library>...): a port library in lib/opcert.
function(opcert_port name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(${name} MODULE ${arg_SOURCES})
  opcert_compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE opcert::port ${arg_LIBRARIES})
  if(NOT OPCERT_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

# opcert_unit_tests(<name> FOLDERS <folder>... LIBRARIES <library>...): the *_test.cpp files below them.
function(opcert_unit_tests name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
  list(TRANSFORM arg_FOLDERS APPEND "/*_test.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_executable(${name}_tests ${sources})
  opcert_compile_by_folder(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimising the assertion macros takes longer than running them.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME unit.${name} COMMAND ${name}_tests --gtest_brief=1 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  add_dependencies(opcert_unit_tests ${name}_tests)
  set_tests_properties(unit.${name} PROPERTIES LABELS unit)
endfunction()
