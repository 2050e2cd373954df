file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name "${suite}" NAME_WE)
  string(REPLACE "test_" "end_to_end." name "${name}")
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest --quiet "${suite}")
  set_tests_properties(${name} PROPERTIES LABELS end_to_end
    ENVIRONMENT "OPCERT_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};READELF=${CMAKE_READELF};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()

# Every generator runs, and what the reference gives as a port lies within what it expects of one.
add_test(NAME certify.reference COMMAND opcert certify --port reference --strict --level quick --no-shrink)
set_tests_properties(certify.reference PROPERTIES LABELS certify PROCESSORS 2
  FAIL_REGULAR_EXPRESSION "Cells:[^\n]*(partial|unsupported|untested)")

# The operators and the instruction sets are asked for when CTest starts, so that nothing lists them twice.
configure_file(certify_device.cmake.in certify_device.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/certify_device.cmake")

add_test(NAME certify.cuda_host
  COMMAND opcert certify --port cuda-host --strict --claim "${PROJECT_SOURCE_DIR}/device/cuda/claim.json")
set_tests_properties(certify.cuda_host PROPERTIES LABELS "certify;cuda" PROCESSORS 2)
