symtest_script_tests(properties.sh)
foreach(style assert counting exiting returning helpers unity cmocka check googletest catch2 doctest)
  symtest_script_test(properties.planted_under_${style} properties.sh planted ${style})
endforeach()
