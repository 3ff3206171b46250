add_library(trace-driver MODULE driver.c)
target_link_libraries(trace-driver PRIVATE symsan-rt protocol-guest)
add_dependencies(trace-driver symsan-models symsan-pass)

add_library(trace-predict STATIC predict.c)
target_link_libraries(trace-predict PRIVATE support-guest protocol-guest)
set_target_properties(trace-predict PROPERTIES GUEST ON)

symtest_unit_test(tracing.tracer SOURCES tracer.c LIBRARIES symsan-rt)

function(probe_test name)
  symtest_script_test(tracing.${name} tracing.sh probes ${ARGN})
endfunction()

set(libbsd -l:libbsd.so.0) # for strlcpy, which glibc has only from 2.38
foreach(level O0 O2)
  foreach(fixture language faults)
    probe_test(${fixture}_${level} ${fixture}.c -${level})
  endforeach()
  probe_test(libc_${level} libc.c -${level} ${libbsd})
  probe_test(libstdc++_${level} library.cpp -std=c++17 -${level})
  probe_test(libc++_${level} library.cpp -std=c++17 -${level} -stdlib=libc++)
endforeach()
probe_test(fortified libc.c -O2 -D_FORTIFY_SOURCE=3 -D_FILE_OFFSET_BITS=64 ${libbsd})
probe_test(link_time_optimisation language.c -O2 -flto)
probe_test(address_sanitizer language.c -O1 -fsanitize=address)
symtest_script_tests(tracing.sh)
