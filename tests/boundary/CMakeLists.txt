file(GLOB hooks CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/boundary/*.c"
     "${PROJECT_SOURCE_DIR}/runtime/failures/*.c" "${PROJECT_SOURCE_DIR}/runtime/outcomes/*.c")
add_library(boundary-listener MODULE listener.c ${hooks}
            "${PROJECT_SOURCE_DIR}/runtime/base/test_state.c" "${PROJECT_SOURCE_DIR}/runtime/base/raw.c")
target_link_libraries(boundary-listener PRIVATE protocol-guest)
set_target_properties(boundary-listener PROPERTIES C_VISIBILITY_PRESET hidden)

symtest_script_tests(hooks.sh)

symtest_unit_test(boundary-roles SOURCES roles.c LIBRARIES roles)

symtest_script_tests(inputs.sh)
file(STRINGS fixtures/misuse/tests/misuse.c rows REGEX "^  TEST\\(")
string(REGEX MATCHALL "[a-z_]+" rows "${rows}")
if(NOT rows)
  message(FATAL_ERROR "fixtures/misuse/tests/misuse.c lists no test")
endif()
foreach(row IN LISTS rows)
  symtest_script_test(inputs.no_finding_from_${row} inputs.sh misuse ${row})
endforeach()
