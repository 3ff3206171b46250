#!/usr/bin/env bash
# check.sh passes a clean tree, and names each violation that is planted in it.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

CHECK=$REPO/tests/layout/check.sh

# add FILE LINE...: appends to a file of ./tree.
add() {
  mkdir -p "tree/$(dirname "$1")"
  printf '%s\n' "${@:2}" >>"tree/$1"
}

# A header in each folder, and some that use one another as the table allows.
clean_tree() {
  rm -rf tree
  git init -q tree
  local folder
  for folder in support protocol model toolchain pass runtime jigsaw report \
    engine/{debuginfo,execute,discover,triage,corpus,search,export,cli}; do
    add "$folder/api.h" '#include <stdio.h>' "struct ${folder#*/} { int size; };"
  done
  add model/api.c '#include "model/api.h"' '#include "support/api.h"'
  add jigsaw/core/term.c '#include "../api.h"' '#include <protocol/api.h>'
  add tests/unit.h '#include "engine/cli/api.h"' '#include <immintrin.h>' 'struct model { int size; };'
}

expect_clean() {
  expect_status 0 "$CHECK" tree
  expect_equal "$(cat output)" ""
}

# refused MESSAGE FILE LINE...: with these lines added to a clean tree, that is the only error.
refused() {
  clean_tree
  add "${@:2}"
  expect_status 1 "$CHECK" tree
  expect_output "$1"
  expect_equal "$(wc -l <output)" 1
}

test_a_clean_tree_passes() {
  clean_tree
  expect_clean
  add .gitignore /build
  add build/made.c '#include "engine/cli/api.h"'
  add support/removed.c '#include "engine/cli/api.h"'
  git -C tree add support
  rm tree/support/removed.c
  expect_clean
}

test_a_tree_with_no_sources_fails() {
  git init -q tree
  expect_status 1 "$CHECK" tree
  expect_output "no sources"
}

# Every folder tries every header. What it may include is listed apart from folders.txt, on purpose.
test_each_folder_includes_only_what_the_table_allows() {
  clean_tree
  local base='support protocol model' header folder wanted=()
  local below="$base debuginfo execute"
  local -A allowed=([support]="" [protocol]="" [model]=support [report]='support model'
    [toolchain]='support protocol' [pass]='support protocol' [runtime]='support protocol'
    [jigsaw]='support protocol' [engine/debuginfo]=$base [engine/execute]="$base debuginfo"
    [engine/discover]="$below corpus" [engine/triage]=$below [engine/corpus]=$below
    [engine/search]="$below triage corpus discover jigsaw"
    [engine/export]="$below triage corpus search jigsaw report"
    [engine/cli]="$below discover triage corpus search export jigsaw report")
  for folder in "${!allowed[@]}"; do
    for header in "${!allowed[@]}"; do
      add "$folder/user.c" "#include \"$header/api.h\""
      [[ " ${folder#*/} ${allowed[$folder]} " = *" ${header#*/} "* ]] || wanted+=("$folder may not include $header/api.h")
    done
  done
  expect_status 1 "$CHECK" tree
  expect_equal "$(cut -d' ' -f2- output | sort)" "$(printf '%s\n' "${wanted[@]}" | sort)"
}

test_no_spelling_hides_an_include() {
  local line
  for line in '#include "report/api.h"' '#include <report/api.h>' '#include "../../report/api.h"' \
    '#include "support/../report/./api.h"' '#include <./report//api.h>' $' #\tinclude"report/api.h" // why' \
    '/* why */ #include /* so */ "report/api.h"' '#include_next <report/api.h>'; do
    refused "engine/triage/rule.c:2: engine/triage may not include report/api.h" engine/triage/rule.c '' "$line"
  done
  refused "may not include engine/cli/api.h" engine/triage/rule.c '#include "../cli/api.h"'
  refused "support may not include tests/unit.h" support/table.def '#include "tests/unit.h"'
  refused "through a macro" support/user.c '#include HEADER'
  refused "is no file of this tree" support/user.c '#include "../../tree/report/api.h"'
  refused "is no file of this tree" support/user.c "#include <$WORK/tree/report/api.h>"
}

test_a_source_in_no_folder_of_the_table_fails() {
  local file
  for file in engine/main.c engine/other/api.h common/text.cpp supporting/text.c main.c; do
    refused "$file: it is in no folder" $file 'int number;'
  done
}

test_an_include_circle_fails() {
  clean_tree
  add pass/one.h 'int one(void);'
  add pass/two.h '#include "three.h"'
  add pass/three.h 'int three(void);'
  add pass/one.c '#include "pass/one.h"' '#include "pass/two.h"'
  expect_clean
  add pass/three.cpp '#include <pass/one.h>'
  expect_status 1 "$CHECK" tree
  expect_output "an include circle"
  expect_equal "$(grep -o 'pass/[a-z]*' output | sort | xargs)" "pass/one pass/three pass/two"
}

test_a_struct_tag_in_two_headers_fails() {
  local message="report/more.h: struct model is also defined in model/api.h"
  refused "$message" report/more.h 'struct model {' '  int size;' '};'
  refused "$message" report/more.h 'typedef struct model' '{ int size; } model_t;'
  refused "$message" report/more.h 'struct outer { struct model { int size; } inner; };'
  refused "$message" report/more.h 'struct __attribute__((aligned(8))) model { int size; };'
  clean_tree
  add report/more.h 'struct model;' 'struct model *find(struct model in) { return &(struct model){0}; }'
  add report/more.c 'struct model { int size; };'
  expect_clean
}

test_code_for_x86_64_alone_is_kept_apart() {
  local line lines=('__asm__ volatile("pause");' 'asm("nop");' 'if (late) __asm__("pause");'
    'x = ({ __asm("bsf %1, %0" : "=r"(x) : "r"(y)); x; });' '#define PAUSE() __asm__("pause")'
    'register long r10 __asm__("r10") = 0;' 'long at = registers[REG_RIP];' 'long fourth = registers[REG_R10];'
    '#include <emmintrin.h>' 'int wide = __builtin_cpu_supports("avx2");' '__builtin_ia32_pause();')
  for line in "${lines[@]}"; do
    refused "is for x86-64 alone" runtime/start.c "$line"
  done
  refused "is for x86-64 alone" runtime/switch.S ret
  refused "is for x86-64 alone" jigsaw/arch/lanes.c "${lines[0]}"
  clean_tree
  add runtime/arch/calls.h "${lines[@]}"
  add jigsaw/jit/x86_64.c "${lines[@]}"
  add runtime/start.c 'extern int tracer __asm__("__tracer");' 'int open_model(const char *path)' \
    '    __asm__("open");' '#define SHARED(name) __asm__("__" #name)' 'int flags = REG_EXTENDED;'
  expect_clean
}

test_comments_and_strings_are_not_code() {
  clean_tree
  add support/more.h '/* struct model { and REG_RIP' '#include "report/api.h"' '*/ // asm("nop");' \
    'const char *text = "\" struct model { REG_RIP", *pattern = "*.asm";'
  expect_clean
  refused REG_RIP support/more.h "char quote = '\"', *pattern = \"/*\";" 'long at = registers[REG_RIP];'
}

run_test "$@"
