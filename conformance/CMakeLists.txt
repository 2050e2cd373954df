add_subdirectory(worker)

opcert_library(opcert_conformance
  FOLDERS bench cases model report runner settings shrink stored
  PUBLIC opcert_reference opcert_worker_core opcert_json opcert_preload Threads::Threads
  PRIVATE indicators::indicators OpenSSL::Crypto ${LEPTONICA_LIBRARY})

# The certificate's page is written in its own languages, and compiled in as text.
foreach(part report.html report.css report.js speed.html)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
  file(READ report/page/${part} ${part})
endforeach()
configure_file(report/page/page_parts.h.in "${PROJECT_BINARY_DIR}/include/generated/page_parts.h" @ONLY)

opcert_glob(command_sources cli)
add_executable(opcert ${command_sources})
opcert_sees(opcert conformance/cli)
target_link_libraries(opcert PRIVATE opcert_conformance CLI11::CLI11)
opcert_compile_in_units(opcert)

add_library(opcert_hosted_port STATIC reference_port/hosted_port.cpp)
opcert_sees(opcert_hosted_port conformance/reference_port)
target_link_libraries(opcert_hosted_port PUBLIC opcert_reference opcert::port)
opcert_port(opcert_reference_port SOURCES reference_port/reference_port.cpp LIBRARIES opcert_hosted_port)
set_target_properties(opcert_reference_port PROPERTIES OUTPUT_NAME opcert_reference)

add_dependencies(opcert_product opcert opcert-worker opcert_reference_port)

if(BUILD_TESTING)
  set_source_files_properties(stored/golden_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "OPCERT_OFFICIAL_TESTS=\"${Python3_SITELIB}/onnx/backend/test/data\"")
  opcert_unit_tests(conformance FOLDERS . LIBRARIES opcert_conformance)
  add_dependencies(conformance_tests opcert-worker opcert_device)
  add_subdirectory(mutants)
endif()
