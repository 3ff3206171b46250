symtest_script_tests(export.sh)
symtest_script_tests(injection.sh)
symtest_unit_test(export.escape SOURCES escape.c LIBRARIES engine)
symtest_unit_test(export.print SOURCES print.c LIBRARIES engine)
