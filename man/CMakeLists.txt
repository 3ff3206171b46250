foreach(page symsan-cc symsan-c++ symsan-configure symsan-variants)
  symtest_ship_file(${page}.1 share/man/man1)
endforeach()

set(page "${SYMTEST_STAGE}/share/man/man1/symtest.1")
add_custom_command(OUTPUT "${page}" DEPENDS symtest symtest.sed VERBATIM
  COMMAND symtest --help > help.txt
  COMMAND sed -E -f "${CMAKE_CURRENT_SOURCE_DIR}/symtest.sed" help.txt > "${page}")
add_custom_target(man ALL DEPENDS "${page}")
install(FILES "${page}" DESTINATION share/man/man1)
