symtest_script_tests(layout.sh)
