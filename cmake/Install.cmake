# A relocatable opcert that needs only the C library of the machine. The build folder has the same layout.

include(CMakePackageConfigHelpers)
set(package "${PROJECT_BINARY_DIR}/lib/cmake/opcert")
configure_file(conformance/cmake/opcertConfig.cmake "${package}/opcertConfig.cmake" COPYONLY)
configure_file(device/abi/opcert/port.h "${PROJECT_BINARY_DIR}/include/opcert/port.h" COPYONLY)
write_basic_package_version_file("${package}/opcertConfigVersion.cmake" COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

set(ports opcert_device opcert_reference_port)
set(programs opcert)
set(bundled lib/opcert/dependencies)
set(archive opcert)
if(OPCERT_CUDA)
  # This build installs as the bundle for a GPU machine, which leaves the other ports out.
  set(ports opcert_cuda opcert_cuda_host)
  list(APPEND programs opcert-cuda-copy)
  set(archive opcert-cuda)
  install(PROGRAMS device/cuda/run-on-gpu DESTINATION .)
  install(FILES device/cuda/claim.json DESTINATION share/opcert/cuda)
elseif(TARGET opcert_onnxruntime)
  list(APPEND ports opcert_onnxruntime)
  # The adapter loads it by this name.
  file(REAL_PATH "${OPCERT_ONNXRUNTIME_LIBRARY}" runtime)
  install(FILES "${runtime}" DESTINATION ${bundled} RENAME libonnxruntime.so.1)
endif()

set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundled}")
set_target_properties(${ports} PROPERTIES INSTALL_RPATH "$ORIGIN/dependencies")
foreach(target ${programs} ${ports})
  set_target_properties(${target} PROPERTIES INSTALL_REMOVE_ENVIRONMENT_RPATH ON)
  # DT_RPATH, so that the LD_LIBRARY_PATH that a vendor sets for their port does not change opcert itself.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()

install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()")
install(TARGETS ${programs} ${ports} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin LIBRARY DESTINATION lib/opcert)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${bundled}
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
install(TARGETS opcert-worker DESTINATION bin)
install(DIRECTORY "${package}" DESTINATION lib/cmake)
install(FILES device/abi/opcert/port.h DESTINATION include/opcert)
install(DIRECTORY device/adapters/python DESTINATION share/opcert FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
install(FILES device/adapters/refusals.tsv DESTINATION share/opcert)
install(DIRECTORY device/example DESTINATION share/opcert)
install(FILES README.md DESTINATION share/doc/opcert)
install(DIRECTORY docs DESTINATION share/doc/opcert)

# The worker's sources, to be compiled for a board.
install(DIRECTORY conformance/worker DESTINATION share/opcert/source/conformance PATTERN "*_test.cpp" EXCLUDE)
install(DIRECTORY device/abi DESTINATION share/opcert/source/device)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "${archive}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
