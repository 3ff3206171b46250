symtest_unit_test(runners.test_cases SOURCES test_cases.c LIBRARIES engine)
symtest_unit_test(runners.sharing SOURCES sharing.c LIBRARIES engine)
symtest_script_tests(runners.sh)
