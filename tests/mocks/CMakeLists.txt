symtest_script_tests(mocks.sh)
