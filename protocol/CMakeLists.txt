# It allocates nothing and starts no thread, so the runtime links it too.
symtest_guest_library(protocol expr.c failures.c message.c)
foreach(target IN LISTS protocol_targets)
  target_link_libraries(${target} PUBLIC m)
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno)
endforeach()
