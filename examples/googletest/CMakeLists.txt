cmake_minimum_required(VERSION 3.20)
project(address CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(address address.cpp)

enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(address_test tests/address_test.cpp)
target_link_libraries(address_test address GTest::gtest_main)
gtest_discover_tests(address_test)
