add_executable(api-show show.c)
target_link_libraries(api-show PRIVATE engine)
