# SYMTEST_SANITIZE builds symtest's own programs with ASan and UBSan (address) or TSan (thread), for
# its tests. Guests, the libraries that other programs load, can bring no sanitizer's runtime along:
# they get UBSan's checks as traps.
set(SYMTEST_SANITIZE "" CACHE STRING "Test symtest itself under a sanitizer: address or thread")
if(NOT SYMTEST_SANITIZE)
  return()
elseif(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "SYMTEST_SANITIZE needs clang: set CC and CXX, in a new build directory")
elseif(SYMTEST_SANITIZE STREQUAL address)
  set(checks -fsanitize=address,undefined -fno-sanitize-recover=all
             -fsanitize-coverage=inline-8bit-counters,pc-table) # for tests/fuzz
elseif(SYMTEST_SANITIZE STREQUAL thread)
  set(checks -fsanitize=thread)
else()
  message(FATAL_ERROR "SYMTEST_SANITIZE is ${SYMTEST_SANITIZE}; give address or thread")
endif()

set(type $<TARGET_PROPERTY:TYPE>)
set(guest $<OR:$<STREQUAL:${type},SHARED_LIBRARY>,$<STREQUAL:${type},MODULE_LIBRARY>,$<BOOL:$<TARGET_PROPERTY:GUEST>>>)
add_compile_options("$<$<NOT:${guest}>:${checks}>"
                    "$<$<AND:${guest},$<COMPILE_LANGUAGE:C>>:-fsanitize=undefined;-fsanitize-trap=all;-fno-sanitize=function>")
add_link_options("$<$<NOT:${guest}>:${checks}>")

add_library(sanitizer-options OBJECT tests/sanitizer_options.c)
target_compile_definitions(sanitizer-options PRIVATE REPORTS="${PROJECT_BINARY_DIR}/sanitizer-report")
link_libraries("$<$<STREQUAL:${type},EXECUTABLE>:$<TARGET_OBJECTS:sanitizer-options>>")
