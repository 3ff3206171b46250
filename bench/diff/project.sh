# shellcheck shell=bash
# Generates a project of many file formats, each with its own source file and test, in the working
# directory. It is a git repository, and has no bug until one is planted.
FORMATS=$(cd "$(dirname "${BASH_SOURCE[0]}")/fixtures" && pwd)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

# add_format N: the source and its test.
add_format() {
  sed "s/@N@/$1/g" "$FORMATS/format.c.in" >"src/format_$1.c"
  echo "FORMAT($1)" >>tests/formats.def
  printf 'Fa\015one two three' >"tests/$1.record"
}

# commit SUBJECT
commit() {
  git add -A
  git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m "$1"
}

# generate_project COUNT
generate_project() {
  mkdir src tests
  cp "$FORMATS/CMakeLists.txt" .
  cp "$FORMATS/check.c" tests/
  echo '/build*' >.gitignore
  for number in $(seq "$1"); do add_format "$number"; done
  git init -q -b main
  commit "Add $1 formats"
}

# plant_bug N range|table: changes one line of format N so that it writes past an array. The test
# enters the function with the range's line, but not the one with the table's.
plant_bug() {
  sed -i "\|/\* $2 \*/|s/% 8/% 16/" "src/format_$1.c"
  grep -q "% 16.*/\* $2 \*/" "src/format_$1.c"
}

# build_project PREFIX: in ./build.
build_project() {
  [ -f build/CMakeCache.txt ] || cmake -B build -G Ninja -DCMAKE_C_FLAGS=-O2 \
    -DCMAKE_TOOLCHAIN_FILE="$1/share/symsan/symsan.cmake" >/dev/null
  cmake --build build >build/log 2>&1 || { cat build/log >&2 && return 1; }
}
