foreach(script wrapper.sh linking.sh cmake.sh autotools.sh product.sh)
  symtest_script_tests(${script})
endforeach()
