# The build folder gets the Python worker where an installation has it.
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" python/*.py)
foreach(file IN LISTS python_files)
  configure_file("${file}" "${PROJECT_BINARY_DIR}/share/opcert/${file}" COPYONLY)
endforeach()
configure_file(refusals.tsv "${PROJECT_BINARY_DIR}/share/opcert/refusals.tsv" COPYONLY)

find_library(OPCERT_ONNXRUNTIME_LIBRARY onnxruntime)
find_path(OPCERT_ONNXRUNTIME_INCLUDE onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
if(NOT OPCERT_ONNXRUNTIME_LIBRARY OR NOT OPCERT_ONNXRUNTIME_INCLUDE)
  message(WARNING "ONNX Runtime was not found, so there will be no --port onnxruntime")
  return()
endif()

file(READ refusals.tsv refusal_table)
file(CONFIGURE OUTPUT generated/refusal_table.h @ONLY
  CONTENT "#pragma once\ninline constexpr const char* kRefusalTable = R\"table(@refusal_table@)table\";\n")

opcert_glob(sources onnxruntime)
opcert_port(opcert_onnxruntime SOURCES ${sources} LIBRARIES ${CMAKE_DL_LIBS})
opcert_sees(opcert_onnxruntime device/adapters/onnxruntime)
target_include_directories(opcert_onnxruntime SYSTEM PRIVATE "${OPCERT_ONNXRUNTIME_INCLUDE}" "${CMAKE_CURRENT_BINARY_DIR}/generated")
get_filename_component(runtime_folder "${OPCERT_ONNXRUNTIME_LIBRARY}" DIRECTORY)
set_target_properties(opcert_onnxruntime PROPERTIES BUILD_RPATH "${runtime_folder}")
add_dependencies(opcert_product opcert_onnxruntime)
