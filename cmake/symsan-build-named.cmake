# Run in the build directory by the target `symtest`: builds the programs outside `all` that a test
# names. The others stay unbuilt, since some are meant not to compile. PROGRAMS is a file with a
# line TARGET=PATH for each, and CONFIG the configuration.
cmake_minimum_required(VERSION 3.21)

# Appends to `tests` the text that registers the tests at or below `directory`.
function(read_tests directory)
  if(EXISTS "${directory}/CTestTestfile.cmake")
    file(READ "${directory}/CTestTestfile.cmake" text)
    string(APPEND tests "${text}")
    string(REGEX MATCHALL "\nsubdirs\\(\"[^\n]*\"\\)" calls "${text}")
    foreach(call IN LISTS calls)
      string(REGEX REPLACE "^[^\"]*\"(.*)\"\\)$" "\\1" child "${call}")
      get_filename_component(child "${child}" ABSOLUTE BASE_DIR "${directory}")
      read_tests("${child}")
    endforeach()
  endif()
  set(tests "${tests}" PARENT_SCOPE)
endfunction()

set(tests "")
read_tests("${CMAKE_CURRENT_BINARY_DIR}")
file(STRINGS "${PROGRAMS}" programs ENCODING UTF-8)
set(named "")
foreach(program IN LISTS programs)
  string(REGEX MATCH "^([^=]+)=(.*/(.*))$" program "${program}")
  set(target "${CMAKE_MATCH_1}")
  string(FIND "${tests}" "${CMAKE_MATCH_2}\"" by_path)
  # The old form of add_test leaves a bare name, and gtest_discover_tests and its kin an include.
  string(REGEX REPLACE "[^A-Za-z0-9_]" "." name "${CMAKE_MATCH_3}")
  if(by_path GREATER -1 OR tests MATCHES "add_test\\([^ ]+ \"(\\./)?${name}\""
     OR tests MATCHES "/${name}(\\[[0-9]+\\]|-[0-9a-f]+)?_include[^/]*\\.cmake")
    list(APPEND named "${target}")
  endif()
endforeach()

if(named)
  execute_process(COMMAND "${CMAKE_COMMAND}" --build . --config "${CONFIG}" --target ${named}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
