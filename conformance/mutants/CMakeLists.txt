# Long tables of closures are slow to optimise, and only the kernels run for long.
file(GLOB tables CONFIGURE_DEPENDS ports/*_mutants.cpp)
set_source_files_properties(${tables} ports/probes.cpp PROPERTIES COMPILE_OPTIONS -O1)
opcert_library(opcert_mutant_list FOLDERS ports PUBLIC opcert_hosted_port)

opcert_port(opcert_mutants SOURCES programs/mutant_port.cpp LIBRARIES opcert_mutant_list)
add_executable(opcert-mutants programs/list_mutants.cpp)
target_link_libraries(opcert-mutants PRIVATE opcert_mutant_list)

foreach(kind wrong right)
  add_test(NAME mutants.${kind}
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/measure.py" --build "${PROJECT_BINARY_DIR}" --only ${kind}
      --brief)
  set_tests_properties(mutants.${kind} PROPERTIES LABELS mutants PROCESSORS 2)
endforeach()
