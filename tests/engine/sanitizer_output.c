#include "engine/execute/sanitizer_output.h"
#include "support/rng.h"
#include "tests/engine/unit.h"

#include <string.h>

static const char undefined_then_heap[] =
    "a.c:3:9: runtime error: load of misaligned address 0x502000000011 for type 'int'\n"
    "#0 0x10 /a b/program\n"
    "SUMMARY: UndefinedBehaviorSanitizer: misaligned-pointer-use a.c:3:9 in\n"
    "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x502000000018 at pc 0x1\n"
    "WRITE of size 9 at 0x502000000018 thread T0\n"
    "#0 0x20 /a b/program\n"
    "#1 0x30 /lib.so\n"
    "0x502000000018 is located 0 bytes after 8-byte region [0x502000000010,0x502000000018)\n"
    "allocated by thread T0 here:\n"
    "#0 0x40 /a b/program\n"
    "SUMMARY: AddressSanitizer: heap-buffer-overflow (/a b/program+0x20)\n";

TEST(reports_are_told_apart) {
  sanitizer_reports_t reports = sanitizer_output_parse(undefined_then_heap);
  assert_int_equal(reports.count, 2);
  const struct sanitizer_report *first = &reports.items[0], *second = &reports.items[1];
  assert_string_equal(first->kind, "misaligned-pointer-use");
  assert_string_equal(first->message, "load of misaligned address ADDRESS for type 'int'");
  assert_string_equal(first->stack.items[0].module, "/a b/program");
  assert_string_equal(second->message, "heap-buffer-overflow: write of size 9");
  assert_int_equal(second->stack.count, 2);
  assert_int_equal(second->allocation.items[0].offset, 0x40);
  assert_int_equal(second->object_end - second->object_start, 8);
  sanitizer_reports_free(&reports);
}

TEST(stack_and_global_objects_have_bounds) {
  sanitizer_reports_t reports = sanitizer_output_parse(
      "==7==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x1048 at pc 0x1\n"
      "Address 0x1048 is located in stack of thread T0 at offset 72 in frame\n"
      "#0 0x50 /program\n"
      "    [32, 40) 'other' (line 4)\n"
      "    [64, 72) 'name' (line 5) <== Memory access at offset 72 overflows this variable\n"
      "SUMMARY: AddressSanitizer: stack-buffer-overflow\n"
      "==7==ERROR: AddressSanitizer: global-buffer-overflow on address 0x2004 at pc 0x1\n"
      "0x2004 is located 28 bytes before global variable 'h' defined in 'b.c' (0x2020) of size 8\n"
      "0x2004 is located 0 bytes after global variable 'g' defined in '/t/a 1.c:7:3' (0x2000) of "
      "size 4\n");
  assert_int_equal(reports.items[0].object_start, 0x1040);
  assert_int_equal(reports.items[0].object_end, 0x1048);
  assert_int_equal(reports.items[0].allocation.count, 1);
  assert_string_equal(reports.items[1].object_file, "/t/a 1.c");
  assert_string_equal(reports.items[1].object_name, "g");
  assert_int_equal(reports.items[1].object_end, 0x2004);
  sanitizer_reports_free(&reports);
}

TEST(only_direct_leaks_count) {
  static const char text[] =
      "Direct leak of 24 byte(s) in 2 object(s) allocated from:\n#0 0x1 /p\n\n"
      "Objects leaked above:\n0x5020 (12 bytes)\n0x5040 (12 bytes)\n\n"
      "Indirect leak of 8 byte(s) in 1 object(s) allocated from:\n#0 0x2 /p\n\n"
      "Objects leaked above:\n0x5060 (8 bytes)\n";
  sanitizer_reports_t reports = sanitizer_output_parse(text);
  assert_int_equal(reports.items[0].object_start, 0x5020);
  assert_int_equal(reports.items[0].object_end, 0x5020 + 12);
  assert_true(sanitizer_output_lists_block(text, 0x5060));
  assert_false(sanitizer_output_lists_block(text, 0x506));
  assert_int_equal(reports.count, 1);
  assert_int_equal(reports.items[0].stack.count, 1);
  assert_string_equal(reports.items[0].kind, "leak");
  sanitizer_reports_free(&reports);
}

TEST(a_damaged_report_still_gives_whole_reports) {
  struct rng rng = {1};
  for (int round = 0; round < 5000; round++) {
    char *text = xstrdup(undefined_then_heap);
    for (int i = 0; i < 6; i++)
      text[rng_below(&rng, sizeof undefined_then_heap - 1)] = "\n #0:[x"[rng_below(&rng, 8)];
    sanitizer_reports_t reports = sanitizer_output_parse(text);
    VEC_EACH (report, &reports)
      assert_true(report->kind && report->message);
    sanitizer_reports_free(&reports);
    free(text);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reports_are_told_apart),
                                     cmocka_unit_test(stack_and_global_objects_have_bounds),
                                     cmocka_unit_test(only_direct_leaks_count),
                                     cmocka_unit_test(a_damaged_report_still_gives_whole_reports)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
