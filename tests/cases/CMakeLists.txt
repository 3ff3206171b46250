symtest_script_tests(edits.sh)
symtest_script_tests(accounting.sh)
symtest_unit_test(cases.matching SOURCES matching.c LIBRARIES engine)
