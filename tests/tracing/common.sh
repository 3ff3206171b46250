# shellcheck shell=bash
# Builds and traces programs without the engine, for the tests and benchmarks of tracing. It needs
# PREFIX (the product), BUILD (its build directory) and LLVM_BIN.
RUNTIME=$PREFIX/lib/symsan
VERIFY=(-fverify-intermediate-code)
[[ $("$LLVM_BIN/clang" -dumpversion) != 16.* ]] || VERIFY=() # it lacks the option

# instrument ARGUMENT...: clang with the pass, for the instrumented variant alone. All that lies below
# SYMSAN_ROOT, by default the current directory, is code under test.
instrument() {
  local compiler=("$LLVM_BIN/clang")
  [[ " $* " != *.cpp\ * ]] || compiler=("$LLVM_BIN/clang++" -isystem "$PREFIX/share/symsan/include")
  SYMSAN_VARIANT=explored SYMSAN_ROOT=${SYMSAN_ROOT:-$PWD} "${compiler[@]}" -g -w \
    "${VERIFY[@]}" -fpass-plugin="$RUNTIME/symsan-pass.so" "$@" \
    -Qunused-arguments -L"$RUNTIME" -Wl,-rpath,"$RUNTIME" -lsymsan-rt -lm
}

# traced INPUT COMMAND...: runs it with the input's bytes labelled, and as its standard input; see
# driver.c.
traced() {
  TRACE_INPUT=$1 LD_PRELOAD="$RUNTIME/libsymsan-models.so $BUILD/tests/tracing/libtrace-driver.so" \
    "${@:2}" <"$1"
}

# summary_is_sound FILE: the driver's summary shows valid nodes, checks, and no mismatch.
summary_is_sound() {
  grep -qE '^nodes [0-9]+ invalid 0 checked [1-9]' "$1" && ! grep -q MISMATCH "$1"
}
