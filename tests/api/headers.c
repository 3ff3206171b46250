/* What api_parse makes of headers, and that the sources which are written from it compile and do as
 * they say. */
#include "engine/api/driver_source.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "tests/api/each_call.h"
#include "tests/api/slots_text.h"
#include "tests/engine/unit.h"

#include <unistd.h>

#define CLANG SYMTEST_LLVM_BINDIR "/clang"

static struct api *parse(char *header, char *flag) {
  struct api_request request = {
      .headers = {&header, 1, 1}, .flags = {&flag, 1, 1}, .is_cxx = strstr(header, ".hpp")};
  char *error;
  struct api *api = api_parse(&request, &error);
  assert_string_equal(text_or(error, ""), "");
  return api;
}

static const struct api_function *named(const struct api *api, const char *name) {
  VEC_EACH (function, &api->functions)
    if (!strcmp(function->name, name)) return function;
  return NULL;
}

/* The header's comments that start with an arrow list all its functions. */
static void assert_slots_are_as_commented(const struct api *api) {
  strings_t expected = {0}, found = {0};
  struct bytes header = {0};
  assert_true(file_read(api->headers.items[0], &header));
  for (char *rest = (char *)header.data, *line; (line = text_take_line(&rest));)
    if ((line = strstr(line, "// => "))) strings_add(&expected, line + strlen("// => "));
  VEC_EACH (function, &api->functions) {
    struct bytes text = bytes_copy(function->name, strlen(function->name));
    append_slots(&text, api, function);
    VEC_PUSH(&found, (char *)text.data);
  }
  strings_sort(&expected);
  strings_sort(&found);
  for (size_t i = 0; i < expected.count && i < found.count; i++)
    assert_string_equal(found.items[i], expected.items[i]);
  assert_int_equal(found.count, expected.count);
  strings_free(&expected);
  strings_free(&found);
  bytes_free(&header);
}

/* Returns the compiler's messages. */
static struct bytes check_syntax(const struct api *api, const char *source, char *flag) {
  struct bytes feed = bytes_copy(source, strlen(source)), output = {0};
  char clang[] = CLANG, include[] = "-I" FIXTURES;
  char *argv[] = {clang, "-w", "-fsyntax-only", flag, include, api->is_cxx ? "-xc++" : "-xc",
                  "-",   NULL};
  int status = process_run(&(struct command){argv, .feed = &feed, .errors = &output});
  assert_int_equal(status, output.size ? 1 : 0);
  bytes_free(&feed);
  return output;
}

static void assert_sources_compile(const struct api *api, char *flag) {
  char *sources[] = {(char *)driver_source(api).data, each_call_once(api)};
  for (size_t i = 0; i < COUNT_OF(sources); i++) {
    struct bytes messages = check_syntax(api, sources[i], flag);
    assert_string_equal(bytes_text(&messages), "");
    free(sources[i]);
  }
}

static int64_t constant(const struct api *api, const char *name) {
  VEC_EACH (each, &api->constants)
    if (!strcmp(each->name, name)) return each->value;
  return INT64_MIN;
}

TEST(each_shape_of_c_parameter_gets_its_slots) {
  struct api *api = parse(FIXTURES "/shapes.h", "-std=gnu89");
  assert_slots_are_as_commented(api);
  assert_sources_compile(api, "-std=gnu89");
  assert_int_equal(constant(api, "SHAPE_BOTH"), 9);
  assert_int_equal(constant(api, "GREEN"), -2);
  assert_int_equal(constant(api, "SHAPE_NAME"), INT64_MIN);
  assert_int_equal(named(api, "callbacks")->slots.items[0].slot.size, 1);
  assert_true(named(api, "twice")->is_inline);
  assert_false(named(api, "list_new")->is_inline);
  assert_string_equal(named(api, "list_new")->symbol, "list_new");
  const struct api_type *parser = &api->types.items[api_output_type(named(api, "parser_init"), 1)];
  assert_int_equal(parser->pointers.count, 2);
  assert_int_equal(parser->pointers.items[1], sizeof(char *));
  api_free(api);
}

TEST(each_shape_of_cxx_parameter_gets_its_slots) {
  struct api *api = parse(FIXTURES "/shapes.hpp", "-std=c++17");
  assert_slots_are_as_commented(api);
  assert_sources_compile(api, "-std=c++17");
  uint16_t square = named(api, "n::Square::unit")->result_type;
  uint16_t shape = named(api, "n::make")->result_type;
  assert_true(api_converts(api, square, shape));
  assert_false(api_converts(api, shape, square));
  assert_true(api->types.items[square].is_polymorphic);
  char *program = each_call_once(api);
  assert_non_null(strstr(program, "auto box = n::Box{1059192930, 1059192930};"));
  free(program);
  assert_null(named(api, "n::Shape::sides")->symbol);
  assert_string_equal(named(api, "n::Square::sides")->symbol, "_ZNK1n6Square5sidesEv");
  api_free(api);
}

TEST(a_thunk_that_does_not_compile_is_dropped_with_those_that_need_it) {
  struct api *api = parse(FIXTURES "/faulty.hpp", "-fno-exceptions");
  struct bytes source = driver_source(api);
  struct bytes messages = check_syntax(api, bytes_text(&source), "-fno-exceptions");
  assert_int_equal(api_drop_failed_thunks(api, bytes_text(&messages)), 2);
  assert_int_equal(named(api, "Holder<int>::size")->uncallable, UNCALLABLE_DOES_NOT_COMPILE);
  assert_int_equal(named(api, "Bound::get")->uncallable, UNCALLABLE_NO_OBJECT);
  assert_int_equal(named(api, "Holder<int>::clear")->uncallable, CALLABLE);
  assert_int_equal(api_drop_failed_thunks(api, bytes_text(&messages)), 0);
  char *linker = xformat("ld: in function `_ZL21symsan_thunk_%08xPKmPm':",
                         named(api, "Holder<int>::clear")->id);
  assert_int_equal(api_drop_failed_thunks(api, linker), 1);
  free(linker);
  assert_sources_compile(api, "-fno-exceptions");
  bytes_free(&source);
  bytes_free(&messages);
  api_free(api);
}

TEST(patterns_choose_functions_and_an_included_header_is_not_included_again) {
  char *headers[] = {FIXTURES "/echo.h", FIXTURES "/shapes.h"},
       *patterns[] = {"list_n*", "_hidden"};
  char *error;
  struct api *api = api_parse(
      &(struct api_request){.headers = {headers, 2, 2}, .patterns = {patterns, 2, 2}}, &error);
  assert_non_null(api);
  assert_int_equal(api->headers.count, 1);
  assert_int_equal(api->functions.count, 2);
  assert_string_equal(named(api, "_hidden")->header, headers[1]);
  assert_non_null(named(api, "list_new"));
  api_free(api);
}

TEST(a_header_that_does_not_compile_is_an_error_that_says_where) {
  char *header = FIXTURES "/faulty.hpp", *error;
  assert_null(api_parse(&(struct api_request){.headers = {&header, 1, 1}}, &error));
  assert_non_null(strstr(error, "faulty.hpp:2: error: unknown type name 'template'"));
  free(error);
}

#define DATA(text) bytes_copy(text, sizeof(text) - 1)

static struct sequence_argument *add_step(sequence_t *sequence, const struct api *api,
                                          const char *name) {
  VEC_PUSH(sequence, step_create(named(api, name)));
  return sequence->items[sequence->count - 1].arguments;
}

TEST(a_printed_sequence_passes_the_same_values_and_overruns_the_same_block) {
  struct api *api = parse(FIXTURES "/echo.h", "-std=gnu11");
  sequence_t sequence = {0};
  add_step(&sequence, api, "echo_new")[0].data = DATA("a\"?\?/\xff"
                                                      "1\0ignored");
  add_step(&sequence, api, "echo_new")[0].data = DATA("twice");
  struct sequence_argument *arguments = add_step(&sequence, api, "echo_values");
  arguments[0].form = ARGUMENT_OBJECT;
  arguments[1].data = DATA("\xfe\xff\xff\xff");
  arguments[2].data = DATA("\xfe\xff");
  arguments[3].data = DATA("\xcd\xcc\xcc\x3d");
  arguments[4].data = DATA("fed");
  arguments[5].data = DATA("\0line");
  add_step(&sequence, api, "echo_past_end")[0].data = DATA("abc");
  struct sequence_log log = {4, .steps = {[1] = {.end = STEP_PASSED_OVER}}};
  char *program = sequence_print_run(api, &sequence, &log);
  assert_non_null(strstr(program, "echo_values(echo2, GREEN, -2, 0.1f, read_stub, stream);"));
  assert_null(strstr(program, "twice"));

  char path[] = "printed-XXXXXX", start[] = "./printed-XXXXXX";
  close(mkstemp(path));
  memcpy(start + 2, path, sizeof path);
  struct bytes feed = bytes_copy(program, strlen(program)), output = {0};
  char clang[] = CLANG, include[] = "-I" FIXTURES;
  char *compile[] = {clang, "-fsanitize=address", include, "-xc", "-", "-o", path, NULL};
  assert_int_equal(process_run(&(struct command){compile, .feed = &feed}), 0);
  process_run(&(struct command){(char *[]){start, NULL},
                                .environment = (char *[]){"ASAN_OPTIONS=symbolize=0", NULL},
                                .output = &output, .errors = &output});
  unlink(path);
  assert_non_null(strstr(bytes_text(&output), "a\"?\?/\xff"
                                              "1 -2 -2 0.1 fed line\n"));
  assert_non_null(strstr(bytes_text(&output), "stack-buffer-overflow"));
  bytes_free(&feed);
  bytes_free(&output);
  free(program);
  sequence_free(&sequence);
  api_free(api);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_shape_of_c_parameter_gets_its_slots),
      cmocka_unit_test(each_shape_of_cxx_parameter_gets_its_slots),
      cmocka_unit_test(a_thunk_that_does_not_compile_is_dropped_with_those_that_need_it),
      cmocka_unit_test(patterns_choose_functions_and_an_included_header_is_not_included_again),
      cmocka_unit_test(a_header_that_does_not_compile_is_an_error_that_says_where),
      cmocka_unit_test(a_printed_sequence_passes_the_same_values_and_overruns_the_same_block),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
