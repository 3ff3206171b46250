foreach(script wrapper.sh linking.sh cmake.sh deferred.sh autotools.sh product.sh sources.sh
               shortcuts.sh)
  symtest_script_tests(${script})
endforeach()

# Never built: it gives clang-tidy the flags for this example.
set(example "${PROJECT_SOURCE_DIR}/examples/googletest")
add_library(googletest-example OBJECT EXCLUDE_FROM_ALL
            "${example}/address.cpp" "${example}/tests/address_test.cpp")
symtest_unit_test(toolchain.build_id SOURCES build_id.c LIBRARIES toolchain)
