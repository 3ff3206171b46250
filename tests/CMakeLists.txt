pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_custom_target(unit-tests)
add_custom_target(threaded-tests)

# scripts/test.sh runs these with the build that users get, and all others under the sanitizers. They
# install it, hold it to a cap on memory, deny it ptrace, or call the compiler hundreds of times.
set(plain_tests "^(product|limits|autotools|cmake|deferred.(sccache|ccache_serves|make)|adoption.automake|obstacle.O2|survival.kills|confinement.it_works_where)")

# A cmocka program: symtest_unit_test(NAME SOURCES file... LIBRARIES target...).
function(symtest_unit_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE ${arg_LIBRARIES} support protocol PkgConfig::cmocka)
  add_dependencies(unit-tests test-${name})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

# Has such a program run under TSan too.
function(symtest_threaded_test name)
  add_dependencies(threaded-tests test-${name})
  set_property(TEST ${name} APPEND PROPERTY LABELS threads)
endfunction()

# A bash script that sources lib.sh: one test for each of its functions named test_*.
function(symtest_script_tests script)
  get_filename_component(group "${script}" NAME_WE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
  file(STRINGS "${script}" lines REGEX "^test_[a-z0-9_]+\\(\\)")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name "${line}")
    symtest_script_test(${group}.${name} "${script}" test_${name})
  endforeach()
endfunction()

# One call of a function in such a script: symtest_script_test(NAME SCRIPT FUNCTION ARGUMENT...).
function(symtest_script_test name script)
  add_test(NAME ${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
    "PREFIX=${SYMTEST_STAGE};BUILD=${PROJECT_BINARY_DIR};LLVM_BIN=${LLVM_BINDIR}")
  if(name MATCHES "${plain_tests}")
    set_tests_properties(${name} PROPERTIES LABELS plain)
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
