file(GLOB hooks CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/boundary/*.c")
add_library(boundary-listener MODULE listener.c ${hooks})
set_target_properties(boundary-listener PROPERTIES C_VISIBILITY_PRESET hidden)

symtest_script_tests(hooks.sh)
