add_library(sequence-harness OBJECT harness.c fixtures/driver.c)
target_link_libraries(sequence-harness PUBLIC symsan-sequence support PkgConfig::cmocka)
# No allocation may be optimised away, and the misuse is meant.
set_source_files_properties(fixtures/driver.c PROPERTIES COMPILE_OPTIONS "-O0;-w")
symtest_unit_test(sequence-arguments SOURCES arguments.c LIBRARIES sequence-harness)
symtest_unit_test(sequence-lifetimes SOURCES lifetimes.c LIBRARIES sequence-harness)
