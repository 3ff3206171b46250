symtest_script_tests(calls.sh)
symtest_script_tests(calls_reports.sh)
