symtest_script_tests(failures.sh)
foreach(policy returns aborts longjmps never_checks)
  symtest_script_test(failures.a_library_that_${policy}_ends_green failures.sh policy ${policy})
endforeach()
