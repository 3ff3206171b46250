file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(symsan-pass MODULE ${sources})
target_link_libraries(symsan-pass PRIVATE roles-guest support-guest protocol-guest llvm_headers)
target_compile_options(symsan-pass PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti -fno-exceptions>)
target_link_options(symsan-pass PRIVATE LINKER:--build-id) # a compiler cache's key has it
set_target_properties(symsan-pass PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                                             CXX_VISIBILITY_PRESET hidden)
symtest_ship_library(symsan-pass)
