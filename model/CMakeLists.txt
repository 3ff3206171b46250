file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(model STATIC ${sources})
target_link_libraries(model PUBLIC support)
