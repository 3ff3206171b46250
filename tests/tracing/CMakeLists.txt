add_library(trace-driver MODULE driver.c)
target_link_libraries(trace-driver PRIVATE symsan-rt expr)
add_dependencies(trace-driver symsan-models symsan-pass)

add_library(trace-predict STATIC predict.c)
target_link_libraries(trace-predict PRIVATE common)
