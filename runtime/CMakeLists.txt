# libsymsan-rt.so is linked into every program and shared library, in all flavours.
file(GLOB sources CONFIGURE_DEPENDS *.c boundary/*.c server/*.c trace/*.c)
add_library(symsan-rt SHARED ${sources})
target_link_libraries(symsan-rt PRIVATE expr)
target_link_options(symsan-rt PRIVATE LINKER:-z,now,-z,nodelete)
set_target_properties(symsan-rt PROPERTIES C_VISIBILITY_PRESET hidden)
symtest_ship_library(symsan-rt)
