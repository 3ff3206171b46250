
add_executable(bench-solver solver/baseline.c solver/main.c solver/record.c solver/workload.c)
target_link_libraries(bench-solver PRIVATE jigsaw PkgConfig::libxxhash)
add_dependencies(bench-solver symsan-cc symsan-twin trace-driver)
