#!/usr/bin/env bash
# `symtest export`, from a run to tests that pass in a plain gcc build.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

export SYMTEST_WITHOUT=calls # these tests are about the inputs that a project has

build_with_symsan() {
  cmake -S project -B build -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  make -C build >log
}

# explore DIRECTORY: copies that project, and runs symtest on it. Each has one bug.
explore() {
  cp -r "$1" project
  build_with_symsan
  expect_status 1 symtest run -C build --runs 3000 --jobs 1
}

export_tests() {
  expect_status 0 symtest export -C build ../project/generated --jobs 1
}

# plain_tests STATUS [FLAGS]: builds with gcc, and runs the tests.
plain_tests() {
  CC=gcc cmake -S project -B plain -DCMAKE_C_FLAGS="${2:-}" >log
  make -C plain >log
  expect_status "$1" ctest --test-dir plain --output-on-failure --no-tests=error
}

expect_in() {
  grep -qF -- "$2" "$1" || fail "no '$2' in:"$'\n'"$(cat "$1")"
}

snapshot() {
  (cd project/generated && find . -type f -printf '%p %T@\n' | sort)
}

test_each_kind_of_case_becomes_a_plain_test() {
  explore "$REPO/tests/export/fixtures/notes"
  export_tests
  expect_in project/generated/tests.cmake WILL_FAIL
  local source=project/generated/test_calls_generated_test.c
  expect_in $source "() where \`*tune == '\"'\` is true."
  expect_in $source "static void stream_kind_returns_1_when_text_is_hash(void) {"
  expect_in $source "player_create(FIRST_VOLUME)"
  expect_in $source '{"\\ga", 10},'
  expect_in $source "CHECK(cursor_next(&cursor, twice) == rows[i].expected);"
  expect_in project/generated/test_tool_generated_test.c 'CHECK(count_bars("|'
  expect_status 1 grep -rIiE "symsan|symtest|$WORK" project/generated

  echo 'add_subdirectory(generated)' >>project/CMakeLists.txt
  plain_tests 0 "-std=gnu99 -Wall -Wextra -Werror"
  expect_output "(Skipped)"
  expect_silent find . -name pwned
  edit project/notes.c 's/return 41/return 42/; s/return 7/return 8/'
  plain_tests 8
  expect_output "not true: player_play("
  expect_output "== 7"
  cp "$REPO/tests/export/fixtures/notes/notes.c" project
  plain_tests 0 -fsanitize=address
  ! grep -q Skipped output || fail "the finding's test did not fail as expected"
}

# shelf_tests STATUS SED-ARGUMENT: runs the generated tests against a changed library.
shelf_tests() {
  sed "$2" project/shelf.c >changed.c
  gcc -fsanitize=address -Iproject changed.c generated.o -lcmocka -o changed
  if ./changed >output 2>&1; then expect_equal "0 after $2" "$1 after $2"; else expect_equal "1 after $2" "$1 after $2"; fi
}

test_new_calls_and_failures_follow_the_project() {
  unset SYMTEST_WITHOUT
  cp -r "$REPO/tests/export/fixtures/shelf" project
  git -C project init -q && git -C project add . && git -C project -c user.name=t -c user.email=t@example.org commit -qm Start
  build_with_symsan
  expect_status 0 symtest run -C build --runs 6000 --jobs 1
  export_tests
  expect_output "They take 23 of the 23 branches"
  local source=project/generated/api_generated_test.c change
  expect_in $source "static void shelf_print_returns_null_when_out_of_memory(void **state) {"
  expect_in $source "    fail_allocation(1);"
  expect_in $source "static void shelf_new_with_room_returns_null_when_any_allocation_fails(void **state) {"
  expect_in $source "shelf_print(shelf, SHELF_BRACKETS)"
  expect_in $source '{91, SHELF_TOO_HEAVY, ""},'
  expect_in $source 'stream_with_text("w")'
  expect_status 1 grep -E '^[^`]*(touches|->count|shelf_version|-9)' $source
  expect_silent uniq -d <(grep -oE '(Covers|Checks) .*' $source | sort)
  gcc -c -std=c99 -Wall -Wextra -Werror -Wdeclaration-after-statement -fno-builtin -Iproject $source -o generated.o
  shelf_tests 0 ''
  # The loop finds the allocations, so it does not mind one that is saved.
  shelf_tests 0 '/if (!roomy)/s/$/ return roomy;/'
  for change in 's/weight < 1/weight <= 1/' 's/weight > 90/weight >= 90/' 's/weight > 90/weight > 91/' \
    's/= weight;/= 1;/' '/free(shelf->weights)/d' '/if (!longer)/d' '/free(roomy)/d' '/if (!roomy)/d'; do
    shelf_tests 1 "$change"
  done
  # Where calls cannot be made to fail, the other tests still run.
  gcc -c -DGENERATED_NO_FAILURES -Wall -Wextra -Werror -Iproject $source -o generated.o
  shelf_tests 0 '/if (!longer)/d'
  expect_output "Skipped a test"
  shelf_tests 1 's/weight > 90/weight > 91/'

  rm -r project/generated
  echo '{BasedOnStyle: LLVM, BreakBeforeBraces: Allman}' >project/.clang-format
  edit project/shelf.c "s/return 4;/return 5;/"
  make -C build >log
  expect_status 0 symtest export -C build ../project/generated --changed-only --diff HEAD --max-tests 2
  expect_output "Exported 2 tests"
  expect_in $source "shelf_kind("
  expect_status 1 grep -E 'shelf_(put|print|load)|\) \{$' $source
}

# expect_counted_allocator INSTALLING RESTORING: exports the tests of `project`, and tries them.
expect_counted_allocator() {
  local source=project/generated/api_generated_test.c change
  rm -rf build project/generated
  build_with_symsan
  expect_status 0 symtest run -C build --runs 3000 --jobs 1
  export_tests
  expect_in $source "$1"
  expect_in $source "$2"
  expect_in $source "fail_allocation(failing_call);"
  expect_status 1 grep 'generated_failures.h\|skip_unless' $source
  expect_in project/generated/api_failures_generated_test.c "fail_writes_from(failing_call);"
  gcc -c -std=c89 -pedantic -Wall -Wextra -Werror -Iproject $source -o generated.o
  gcc -Iproject project/label.c generated.o -o changed
  expect_status 0 ./changed
  for change in '/if (label->text)/{n;d}' '/free_fn(label->text)/d'; do
    sed "$change" project/label.c >changed.c
    gcc -Iproject changed.c generated.o -o changed
    expect_status 1 ./changed
    expect_output "leaked_blocks()"
  done
}

test_allocations_fail_through_the_librarys_own_hooks() {
  unset SYMTEST_WITHOUT
  cp -r "$REPO/tests/export/fixtures/label" project
  expect_counted_allocator "hooks.free_fn = counted_free;" "label_init_hooks(NULL);"
  local setter='void label_set_allocator(void *(*malloc_fn)(size_t), void (*free_fn)(void *))'
  edit project/label.h "s/^void label_init_hooks.*/$setter;/"
  edit project/label.c "/^void label_init_hooks/,/^}/c $setter { memory.malloc_fn = malloc_fn, memory.free_fn = free_fn; }"
  expect_counted_allocator "label_set_allocator(counted_malloc, counted_free);" "label_set_allocator(malloc, free);"
}

test_a_test_shows_one_thing_in_the_librarys_words() {
  unset SYMTEST_WITHOUT
  cp -r "$REPO/tests/export/fixtures/marks" project
  build_with_symsan
  expect_status 0 symtest run -C build --runs 1500 --jobs 1
  expect_status 0 symtest export -C build ../project/generated --jobs 1 --without mutants
  cat project/generated/*_test.c >sources
  expect_in sources "marks_sum(numbers, -1)"
  expect_in sources '"\303\251"'
  expect_in sources "type == MARK_FOREIGN"
}

test_the_inputs_of_many_programs_become_one_source_of_new_calls() {
  unset SYMTEST_WITHOUT
  cp -r "$REPO/tests/export/fixtures/switches" project
  build_with_symsan
  expect_status 0 symtest run -C build --runs 1500 --jobs 1 --without failures
  expect_status 0 symtest export -C build ../project/generated --jobs 1 --without mutants
  expect_output "They take 2 of the 2 branches"
  local sources=(project/generated/*_test.c)
  expect_equal "${#sources[@]}" 1
  expect_in "${sources[0]}" '{"=auto", "auto"},'
  expect_in "${sources[0]}" 'switches_print('
}

test_committed_tests_last() {
  explore "$REPO/tests/export/fixtures/notes"
  export_tests
  local before source=project/generated/test_calls_generated_test.c
  before=$(snapshot)
  expect_json project/generated/.generated-tests.json '.fingerprint | length == 16'

  # A fresh checkout that has adopted them.
  echo 'add_subdirectory(generated)' >>project/CMakeLists.txt
  rm -r build/symtest-out
  make -C build >log
  expect_status 1 symtest replay -C build
  expect_output "heap-buffer-overflow"
  export_tests
  expect_output "No test has changed"
  expect_equal "$(snapshot)" "$before"
  expect_status 1 symtest run -C build --runs 1
  expect_status 1 grep 'generated/' build/symtest-out/summary.json
  expect_json build/symtest-out/cases/index.json '.cases | length > 0 and all(.test | test("generated") | not)'

  edit project/notes.c 's/keys\[4\]/keys[3]/'
  make -C build >log
  export_tests
  expect_output ": 0 expected to fail"
  expect_in $source "This once caused a heap-buffer-overflow."

  edit project/tests/test_calls.c 's/"fga"/"gab"/'
  make -C build >log
  export_tests
  expect_output "it is stale"
  expect_in $source "cursor_next"

  echo '# mine' | tee -a project/generated/test_tool_generated_test.sh project/generated/common.sh >>$source
  before=$(snapshot)
  export_tests
  expect_output "test_calls_generated_test.c was edited"
  expect_output "common.sh was edited"
  expect_equal "$(snapshot)" "$before"
}

test_automake_adopts_them() {
  cp -r "$REPO/examples/autotools" project
  cat >project/tests/calls.c <<'END'
#include "../unpack.c"
int main(void) { return !unpack("RLE12a", 6, stdout); }
END
  edit project/Makefile.am 's|^check_PROGRAMS = .*|& tests/calls|'
  printf 'tests/calls\n' >>project/tests/runs.sh
  autoreconf -i project >log 2>&1
  mkdir build plain
  (cd build && symsan-configure ../project/configure --disable-static >../log)
  expect_status 2 make -C build symtest SYMTEST_RUNS=2000 SYMTEST_JOBS=1
  expect_json build/symtest-out/summary.json '.exit == 1 and any(.findings[]; .status == "confirmed")'
  export_tests
  expect_output "include generated/tests.am"
  expect_in project/generated/tests_calls_generated_test.c '#include "../unpack.c"'
  expect_in <(cat project/generated/filter_*.sh) "expect_status "

  echo 'include generated/tests.am' >>project/Makefile.am
  (cd project && automake)
  (cd plain && ../project/configure CC=gcc --disable-static >../log)
  expect_status 0 make -C plain check
  expect_output "PASS: generated/filter_"
  expect_output "PASS: generated/tests_calls_generated_test.sh"
}

test_a_silent_program_has_its_calls_checked_too() {
  explore "$REPO/examples/checksum"
  export_tests
  local source=project/generated/test_packet_generated_test.c
  expect_in $source "packet_parse_succeeds_when_size_is_header_size"
  expect_status 1 grep -E '(\\000){12}' $source
  echo 'add_subdirectory(generated)' >>project/CMakeLists.txt
  plain_tests 0
  edit project/src/packet.c '/default:/{n;s/return 0/return 1/}'
  plain_tests 8
  expect_output "not true: "
  # Most cases with a name overflow it, and could be no test.
  sed 's/return packet->name != NULL/return 0/' "$REPO/examples/checksum/src/packet.c" >project/src/packet.c
  plain_tests 8
}

test_cxx_calls_are_written_out() {
  mkdir -p project/tests
  cat >project/lexer.h <<'END'
#include <string>
namespace text {
struct Word {
  std::string spelling;
  int size;
};
class Lexer {
  char quote;

public:
  explicit Lexer(char quote);
  Word word(const std::string &line) const;
};
}
END
  cat >project/lexer.cpp <<'END'
#include "lexer.h"
text::Lexer::Lexer(char quote) : quote(quote) {}
text::Word text::Lexer::word(const std::string &line) const {
  if (line[0] == '#') throw 1;
  if (line[0] == quote) return {"quoted", 6};
  return {line, 1};
}
END
  cat >project/tests/test_lexer.cpp <<'END'
#include "../lexer.h"
static bool check(const char *, bool wanted, bool got) { return wanted == got; }
int main() {
  text::Lexer lexer('%');
  // No status comes of these, so exported tests must not rely on them.
  check("one", true, true);
  check("two", true, true);
  check("three", true, true);
  try {
    return lexer.word("plain").size != 1;
  } catch (int) {
    return 1;
  }
}
END
  cd project
  touch symtest.ini
  symsan-c++ lexer.cpp tests/test_lexer.cpp -o test_lexer
  expect_status 0 symtest run --runs 2000 --jobs 1 -- ./test_lexer
  expect_status 0 symtest export generated
  local source=generated/test_lexer_generated_test.cpp
  expect_in $source "text::Lexer lexer('%');"
  expect_in $source 'CHECK_THROWS(lexer.word("#'
  expect_in $source 'CHECK(result.spelling == "quoted");'
  g++ -Itests lexer.cpp $source -o test_lexer_generated_test
  expect_status 0 generated/test_lexer_generated_test.sh
}

test_bad_requests_are_refused() {
  touch symtest.ini file
  expect_status 2 symtest export
  expect_output "export takes one directory"
  expect_status 2 symtest export file
  expect_output "is not a directory"
  expect_status 2 symtest export .
  expect_output "a directory of their own"
  expect_status 2 symtest export generated --changed-only
  expect_output "--changed-only needs --diff"
  expect_status 2 symtest export generated
  expect_output "no cases to export"
  mkdir generated
  echo '{"format": 1, "files": {"../file": "0"}, "units": {}}' >generated/.generated-tests.json
  expect_status 2 symtest export generated
  expect_output "is damaged"
}

run_test "$@"
