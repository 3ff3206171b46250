/* Any bytes become text that is safe to show, and stored text reads back as it was. */
#include "report/formats/text.h"

#include "report/formats/schema_json.h"
#include "report/formats/short_names.h"
#include "support/process.h"
#include "support/rng.h"

#include <setjmp.h>

#include <cmocka.h>

static void expect_printable(const char *raw, const char *wanted) {
  char *shown = text_printable("%s", raw);
  assert_string_equal(shown, wanted);
  free(shown);
}

static void spells_out_what_cannot_be_shown(void **state) {
  (void)state;
  expect_printable("é 日本 😀 <&\\>", "é 日本 😀 <&\\>");
  expect_printable("\033[1m\n\x7f", "\\x1b[1m\\x0a\\x7f");
  expect_printable("\xc3", "\\xc3");                            /* cut short */
  expect_printable("\xc0\xaf", "\\xc0\\xaf");                   /* too long a form */
  expect_printable("\xc2\x9b", "\\xc2\\x9b");                   /* a terminal's escape */
  expect_printable("\xed\xa0\x80", "\\xed\\xa0\\x80");          /* a surrogate */
  expect_printable("\xef\xbf\xbf", "\\xef\\xbf\\xbf");          /* not XML */
  expect_printable("\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"); /* past Unicode */
}

static void stores_any_bytes_exactly(void **state) {
  (void)state;
  static const char alphabet[] = "\\x5c0a\0\n\"\xc3\xa9\xed\xa0\xf0\x9f\x80\xff";
  struct rng rng = {1};
  for (int round = 0; round < 2000; round++) {
    struct results stored = {.seed = rng_next(&rng)}, read = {0};
    struct finding finding = {0};
    for (int i = 0; i < round % 24; i++)
      bytes_append(&finding.after, &alphabet[rng_next(&rng) % (sizeof alphabet - 1)], 1);
    VEC_PUSH(&stored.findings, finding);
    json_t *json = schema_to_json(&results_schema, &stored, ESCAPE_EXACT);
    assert_null(schema_from_json(&results_schema, json, &read));
    assert_true(bytes_equal(&read.findings.items[0].after, &finding.after));
    assert_int_equal(read.seed, stored.seed);
    json_decref(json);
    results_free(&stored);
    results_free(&read);
  }
}

static void a_shell_reads_a_word_back(void **state) {
  (void)state;
  static const char *const words[] = {"",  "a b", "it's",   "$(echo x) `echo y`",
                                      "*", "~",   "a\nb\\", "é"};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    struct bytes script = {0}, output = {0};
    bytes_printf(&script, "set -- ");
    text_append_shell_word(&script, words[i]);
    bytes_printf(&script, "; printf %%s \"$#$1\"");
    process_run(
        &(struct command){(char *[]){"sh", "-c", (char *)script.data, NULL}, .output = &output});
    assert_int_equal(*bytes_text(&output), '1');
    assert_string_equal(bytes_text(&output) + 1, words[i]);
    bytes_free(&script);
    bytes_free(&output);
  }
}

static void rounding_claims_neither_all_nor_none(void **state) {
  (void)state;
  assert_string_equal(text_percent((struct tally){99999, 100000}).text, "99.9%");
  assert_string_equal(text_percent((struct tally){1, 100000}).text, "0.1%");
  assert_string_equal(text_tally((struct tally){569, 2604}).text, "569 of 2,604 (21.9%)");
  assert_string_equal(text_tally((struct tally){0, 0}).text, "none");
}

#define STRING "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

static void names_are_as_people_write_them(void **state) {
  (void)state;
  static const char *const names[][2] = {
      {"parse[abi:cxx11](" STRING " const&)", "parse(std::string const&)"},
      {"f(std::map<" STRING ", int, std::less<" STRING " >, std::allocator<std::pair<" STRING
       " const, int> > >)",
       "f(std::map<std::string, int>)"},
      {"f(std::__1::vector<std::__1::vector<int, std::__1::allocator<int> >, Pool<int> >)",
       "f(std::vector<std::vector<int>, Pool<int>>)"},
      {"f(std::set<int, std::greater<int>, std::allocator<int> >)",
       "f(std::set<int, std::greater<int>>)"},
      {"operator<<(std::basic_ostream<wchar_t, std::char_traits<wchar_t> >&, A<2>)",
       "operator<<(std::wostream&, A<2>)"},
      {"(anonymous namespace)::Box<int, std::less<int> >::operator->()",
       "Box<int, std::less<int>>::operator->()"},
      {"f(std::pair<int, std::hash<int> >)", "f(std::pair<int, std::hash<int>>)"},
      {"___interceptor_strlen", "strlen"},
      {"__asan_memcpy", "memcpy"},
      {"load(_IO_FILE*, MY_IO_FILE*)", "load(FILE*, MY_IO_FILE*)"},
      {"f(\"std::__1::\\\" <a >\")", "f(\"std::__1::\\\" <a >\")"},
      {"Assertion `a<b && c > d' failed > <[abi:", "Assertion `a<b && c > d' failed > <"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    char *shown = short_names(names[i][0]);
    assert_string_equal(shown, names[i][1]);
    free(shown);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(spells_out_what_cannot_be_shown), cmocka_unit_test(stores_any_bytes_exactly),
      cmocka_unit_test(names_are_as_people_write_them), cmocka_unit_test(a_shell_reads_a_word_back),
      cmocka_unit_test(rounding_claims_neither_all_nor_none)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
