# find_package(opcert) gives:
#   opcert::port                 the header <opcert/port.h>
#   opcert::opcert               the command
#   opcert_add_certification()   one CTest test for each operator

get_filename_component(_opcert_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET opcert::port)
  add_library(opcert::port INTERFACE IMPORTED)
  set_target_properties(opcert::port PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_opcert_root}/include")
  add_executable(opcert::opcert IMPORTED)
  set_target_properties(opcert::opcert PROPERTIES IMPORTED_LOCATION "${_opcert_root}/bin/opcert")
endif()
unset(_opcert_root)

# opcert_add_certification(TARGET <shared or module library> OPS <operator>...
#   [OPSETS <opset or range>...] [TYPES <type>...] [LEVEL quick|standard|thorough] [STRICT]
#   [CLAIM <file>] [PROFILE <file>] [PORT_OPTIONS <key=value>...] [LAUNCHER <command>] [WORKER <path>]
#   [ARGS <any other argument of opcert certify>...])
#
# Adds certify.<target>.<operator>, labelled opcert and <operator>. Its report goes to
# opcert/<target>/<operator> in the current binary folder.
function(opcert_add_certification)
  cmake_parse_arguments(PARSE_ARGV 0 arg "STRICT" "TARGET;LEVEL;CLAIM;PROFILE;LAUNCHER;WORKER" "OPS;OPSETS;TYPES;PORT_OPTIONS;ARGS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "opcert_add_certification: unknown or empty: ${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(NOT TARGET "${arg_TARGET}" OR NOT arg_OPS)
    message(FATAL_ERROR "opcert_add_certification needs TARGET, naming a target, and OPS")
  endif()
  get_target_property(type ${arg_TARGET} TYPE)
  if(NOT type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    message(FATAL_ERROR "opcert_add_certification: ${arg_TARGET} must be a SHARED or MODULE library")
  endif()

  set(options --port "$<TARGET_FILE:${arg_TARGET}>" ${arg_ARGS})
  foreach(file CLAIM PROFILE)
    if(arg_${file})
      get_filename_component(arg_${file} "${arg_${file}}" ABSOLUTE)
    endif()
  endforeach()
  set(keywords OPSETS TYPES PORT_OPTIONS LEVEL CLAIM PROFILE LAUNCHER WORKER)
  set(flags --opset --type --port-option --level --claim --profile --launcher --worker)
  foreach(keyword flag IN ZIP_LISTS keywords flags)
    foreach(value IN LISTS arg_${keyword})
      list(APPEND options ${flag} "${value}")
    endforeach()
  endforeach()
  if(arg_STRICT)
    list(APPEND options --strict)
  endif()

  foreach(op IN LISTS arg_OPS)
    set(test certify.${arg_TARGET}.${op})
    add_test(NAME ${test}
      COMMAND opcert::opcert certify --op ${op} ${options} --out "${CMAKE_CURRENT_BINARY_DIR}/opcert/${arg_TARGET}/${op}")
    # opcert prints this line only if nothing failed and nothing was claimed.
    set_tests_properties(${test} PROPERTIES
      LABELS "opcert;${op}" SKIP_REGULAR_EXPRESSION "\nThe port supports none of these cases\\.\n")
  endforeach()
endfunction()
