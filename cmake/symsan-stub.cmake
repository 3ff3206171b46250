# Written by `symtest init`, so that this works wherever symtest is installed:
#   cmake -B build -DCMAKE_TOOLCHAIN_FILE=symsan.cmake && make -C build symtest
# It looks in PATH, and then where symtest was when it wrote this file.
find_program(SYMSAN_CC symsan-cc PATHS [==[@BIN@]==] NO_CMAKE_FIND_ROOT_PATH)
if(NOT SYMSAN_CC)
  message(FATAL_ERROR "symsan-cc was not found: install symtest, and put its bin/ in PATH")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SYMSAN_CC)
get_filename_component(_symsan_bin "${SYMSAN_CC}" REALPATH)
get_filename_component(_symsan_bin "${_symsan_bin}" DIRECTORY)
include("${_symsan_bin}/../share/symsan/symsan.cmake")
