symtest_unit_test(api.headers SOURCES headers.c LIBRARIES engine)
target_compile_definitions(test-api.headers PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# For looking at what a real header gives.
add_executable(api-show show.c)
target_link_libraries(api-show PRIVATE engine)
