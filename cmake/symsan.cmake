# The toolchain file: cmake -B build -DCMAKE_TOOLCHAIN_FILE=PREFIX/share/symsan/symsan.cmake
# It makes our wrappers the compilers and adds the target `symtest`. To use another toolchain file
# as well, name it in SYMSAN_CHAINLOAD_TOOLCHAIN_FILE.
#
# CMake reads this file several times in one run, and again in each try_compile.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SYMSAN_CHAINLOAD_TOOLCHAIN_FILE)
list(REMOVE_DUPLICATES CMAKE_TRY_COMPILE_PLATFORM_VARIABLES)
if(SYMSAN_CHAINLOAD_TOOLCHAIN_FILE)
  # A relative path is looked for as CMake looks for a toolchain file, and is then kept absolute.
  foreach(_symsan_base "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}")
    get_filename_component(_symsan_chained "${SYMSAN_CHAINLOAD_TOOLCHAIN_FILE}" ABSOLUTE
                           BASE_DIR "${_symsan_base}")
    if(EXISTS "${_symsan_chained}")
      break()
    endif()
  endforeach()
  if(NOT EXISTS "${_symsan_chained}")
    message(FATAL_ERROR "SYMSAN_CHAINLOAD_TOOLCHAIN_FILE: there is no file ${_symsan_chained}")
  endif()
  set(SYMSAN_CHAINLOAD_TOOLCHAIN_FILE "${_symsan_chained}" CACHE FILEPATH
      "A toolchain file to read before symsan.cmake" FORCE)
  include("${_symsan_chained}")
endif()

get_filename_component(_symsan_prefix "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(_symsan_prefix "${_symsan_prefix}/../../.." ABSOLUTE)
if(NOT EXISTS "${_symsan_prefix}/bin/symsan-cc")
  message(FATAL_ERROR "${_symsan_prefix}/bin/symsan-cc is missing. Use the symsan.cmake of an "
                      "installed symtest where it lies, or the stub that `symtest init` writes.")
endif()
set(CMAKE_C_COMPILER "${_symsan_prefix}/bin/symsan-cc")
set(CMAKE_CXX_COMPILER "${_symsan_prefix}/bin/symsan-c++")
# If a preset names other compilers, a second run would take that for a change and clear the cache.
set(CMAKE_C_COMPILER "${CMAKE_C_COMPILER}" CACHE FILEPATH "C compiler" FORCE)
set(CMAKE_CXX_COMPILER "${CMAKE_CXX_COMPILER}" CACHE FILEPATH "C++ compiler" FORCE)

# CMake would take "symsan-" for a cross-compiler's prefix, and look for symsan-llvm-ar.
if(NOT DEFINED _symsan_llvm_bin)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-prog-name=llvm-ar
                  OUTPUT_VARIABLE _symsan_llvm_bin ERROR_VARIABLE _symsan_error)
  if(NOT _symsan_llvm_bin)
    message(FATAL_ERROR "${CMAKE_C_COMPILER} does not work. ${_symsan_error}")
  endif()
  get_filename_component(_symsan_llvm_bin "${_symsan_llvm_bin}" DIRECTORY)
endif()
foreach(_symsan_language C CXX)
  find_program(CMAKE_${_symsan_language}_COMPILER_AR llvm-ar HINTS "${_symsan_llvm_bin}")
  find_program(CMAKE_${_symsan_language}_COMPILER_RANLIB llvm-ranlib HINTS "${_symsan_llvm_bin}")
endforeach()
find_program(CMAKE_CXX_COMPILER_CLANG_SCAN_DEPS clang-scan-deps HINTS "${_symsan_llvm_bin}")

get_property(_symsan_in_probe GLOBAL PROPERTY IN_TRY_COMPILE)
get_property(_symsan_known GLOBAL PROPERTY SYMSAN_PREFIX SET)
if(NOT _symsan_in_probe AND NOT _symsan_known)
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "symsan.cmake needs CMake 3.21 or later, and this is ${CMAKE_VERSION}")
  endif()
  set_property(GLOBAL PROPERTY SYMSAN_PREFIX "${_symsan_prefix}")
  include("${_symsan_prefix}/share/symsan/symsan-target.cmake")
endif()
