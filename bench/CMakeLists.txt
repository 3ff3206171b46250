
add_executable(bench-executor executor.c)
target_link_libraries(bench-executor PRIVATE engine)
set_target_properties(bench-executor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${SYMTEST_STAGE}/tests")

add_executable(bench-solver solver/baseline.c solver/main.c solver/record.c solver/workload.c)
target_link_libraries(bench-solver PRIVATE jigsaw PkgConfig::libxxhash)
add_dependencies(bench-solver symsan-cc symsan-twin trace-driver)

add_executable(bench-mutants mutation/main.c mutation/mutants.c)
target_link_libraries(bench-mutants PRIVATE engine)
