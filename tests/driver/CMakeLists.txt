symtest_unit_test(driver-files SOURCES files.c LIBRARIES engine)
symtest_script_tests(driver.sh)
