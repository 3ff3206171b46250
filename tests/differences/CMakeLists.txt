symtest_script_tests(differences.sh)
