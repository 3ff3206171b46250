#!/usr/bin/env bash
# What `symtest export` makes of the calls that a project's own tests make with a case.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

export SYMTEST_WITHOUT=calls # these tests are about the calls that a project has

# export_fixture NAME STATUS: runs symtest on that project, exports its cases, and joins the
# sources in the file `tests`.
export_fixture() {
  cp -r "$REPO/tests/export/fixtures/$1" project
  cmake -S project -B build -DCMAKE_TOOLCHAIN_FILE="$PREFIX/share/symsan/symsan.cmake" >log
  make -C build >log
  expect_status "$2" symtest run -C build --runs 3000 --jobs 1
  expect_status 0 symtest export -C build ../project/generated --jobs 1
  # Only the first character of an input matters, or its semicolon.
  sed 's/"#[^"]*"/"#"/g; s/note = ".*;.*"/note = ";"/' project/generated/*_test.c* >tests
}

# expect_test STATEMENT...: some test's body is just these, whatever its layout.
expect_test() {
  local all wanted
  all=$(tr -d ' \n' <tests)
  wanted=$(printf '%s' "$@" | tr -d ' ')
  grep -qF -- "){$wanted}" <<<"$all" ||
    fail "no test is: $*"$'\n'"$(cat tests)"
}

test_c_calls_are_written_whole_checked_and_freed() {
  export_fixture ledger 0
  # A helper that checks is followed into. No field is read, and the test's names stay.
  expect_test 'struct ledger *book = ledger_new();' 'CHECK(book != NULL);' \
    'CHECK(ledger_feed(book, "#", USUAL) == VERDICT_COMMENT);' 'ledger_free(book);'
  # The earlier rows of a table are left out.
  expect_test 'struct ledger *book = ledger_new();' 'CHECK(ledger_add(book, "#") == 7);' \
    'ledger_free(book);'
  expect_test 'char unit[16];' 'int amount;' 'CHECK(scan_pair("#", &amount, unit) == 2);' \
    'CHECK(amount == 12);' 'CHECK(strcmp(unit, "dozen") == 0);'
  expect_test 'skip_unless_calls_can_fail();' 'watch_for_leaks();' 'fail_allocation(1);' \
    'CHECK(ledger_quote("") == NULL);' 'stop_failing();' 'CHECK(leaked_blocks() == 0);'
  expect_test 'jmp_buf out;' 'volatile int jumped = 0;' \
    'if (setjmp(out) == 0) { scan_or_jump("#", out); } else { jumped = 1; }' 'CHECK(jumped == 1);'
  expect_test 'struct ledger *book = *state;' 'will_return(fake_rate, 21);' \
    'assert_int_equal(ledger_rate(book, "#", fake_rate), 42);'
  expect_status 0 cat tests
  expect_output "open_book"
  expect_output "binding.to.narrow = &level;"
  expect_output "CHECK(level == 9);"
  expect_output "point.z = 0.1f;"
  expect_output "job_total(&job, 2, 1.5, 4) == 11"
  expect_output "job_spread(&job, 0, 0, 0, 0, 0, 0, 0, 8, 16) == 24"
  expect_output "scan_stream(in) == 31"
  expect_output 'scan_path("input.txt") == 32'
}

test_cxx_calls_keep_their_fixture_mocks_and_relations() {
  export_fixture shop 1
  expect_test 'EXPECT_EQ(basket.add("#"), 10);'
  expect_test 'Basket other = make_basket();' 'EXPECT_CALL(bank, rate()).WillOnce(Return(5));' \
    'EXPECT_EQ(other.price(bank, "#"), 4);'
  expect_test 'EXPECT_THROW(parse_count("#"), std::invalid_argument);'
  expect_test 'std::istringstream in("#");' 'EXPECT_EQ(read_count(in), 33);'
  expect_test 'std::string note = ";";' 'EXPECT_TRUE(decode(encode(note)) == note);'
  expect_status 0 cat tests
  expect_output "TEST_F(Shop, Add"
  expect_output "ASSERT_TRUE(result.has_value());"
  expect_output 'EXPECT_EQ(result->name, "staff");'
  expect_output "EXPECT_EQ(total({77, "
}

run_test "$@"
