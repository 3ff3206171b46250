symtest_script_tests(released.sh)
