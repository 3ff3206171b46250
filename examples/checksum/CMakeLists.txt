# An ordinary project, which knows nothing of symtest. Its library has a bug on purpose.
cmake_minimum_required(VERSION 3.20)
project(packet C)

add_library(packet SHARED src/packet.c)
target_include_directories(packet PUBLIC include)

enable_testing()
add_executable(test_packet tests/test_packet.c)
target_link_libraries(test_packet PRIVATE packet)
add_test(NAME reads_hello COMMAND test_packet "${PROJECT_SOURCE_DIR}/tests/hello.packet")
