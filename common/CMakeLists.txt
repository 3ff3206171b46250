# expr is the part with no allocation and no threads, which the runtime links too.
function(add_common suffix)
  add_library(expr${suffix} STATIC expr.c message.c)
  target_link_libraries(expr${suffix} PUBLIC m)
  target_compile_options(expr${suffix} PRIVATE -ffp-contract=off)
  add_library(common${suffix} STATIC alloc.c bytes.c files.c pool.c process.c recipe.c root.c table.c)
  target_link_libraries(common${suffix} PUBLIC expr${suffix} Threads::Threads)
  set_target_properties(expr${suffix} common${suffix} PROPERTIES C_VISIBILITY_PRESET hidden GUEST "${suffix}")
endfunction()

# Libraries that other programs load take the guest's; see cmake/sanitize.cmake.
add_common("")
if(SYMTEST_SANITIZE)
  add_common(-guest)
else()
  add_library(expr-guest ALIAS expr)
  add_library(common-guest ALIAS common)
endif()
