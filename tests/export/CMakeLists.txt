symtest_script_tests(export.sh)
symtest_unit_test(export-spell SOURCES spell.c LIBRARIES engine)
