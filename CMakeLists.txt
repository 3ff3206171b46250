cmake_minimum_required(VERSION 3.21)
project(symtest VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(SYMTEST_WERROR "Treat compiler warnings as errors" OFF)
option(SYMTEST_TESTS "Build the tests and benchmarks" OFF)

add_compile_options(-Wall -Wextra $<$<BOOL:${SYMTEST_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE SYMTEST_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}")
include(cmake/dependencies.cmake)
include(cmake/sanitize.cmake)

# The build tree holds a complete prefix, laid out as an installed one, for the tests to run.
set(SYMTEST_STAGE "${PROJECT_BINARY_DIR}/stage")

foreach(folder support protocol model roles pass runtime toolchain cmake jigsaw report engine)
  add_subdirectory(${folder})
endforeach()
target_link_libraries(engine PUBLIC roles PkgConfig::libelf)

if(SYMTEST_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
