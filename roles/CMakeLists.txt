file(GLOB sources CONFIGURE_DEPENDS *.c)
symtest_guest_library(roles ${sources})
target_link_libraries(roles PUBLIC support)
