# The part with no allocation and no threads, which the runtime links too.
add_library(expr STATIC expr.c message.c)
target_link_libraries(expr PUBLIC m)

add_library(common STATIC alloc.c bytes.c files.c pool.c process.c recipe.c root.c table.c)
target_link_libraries(common PUBLIC expr Threads::Threads)

set_target_properties(expr common PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_options(expr PRIVATE -ffp-contract=off)
