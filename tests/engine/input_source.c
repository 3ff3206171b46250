/* Numbers and arrays are spelled as a test's source would have them. */
#include "engine/triage/input_source.h"

#include "tests/engine/unit.h"

static const struct input_kind number = {.in_source = true, .is_number = true};
static const struct input_kind literal = {.in_source = true};

#define BYTES(type, ...) {(uint8_t *)(type[]){__VA_ARGS__}, .size = sizeof((type[]){__VA_ARGS__})}
#define INPUT(of_kind, type, ...)                                                                  \
  (struct input) {                                                                                 \
    .kind = &(of_kind), .original = BYTES(type, __VA_ARGS__), .format.element_size = sizeof(type)  \
  }

static void expect_source(struct input input, struct member parameter, const struct bytes *changed,
                          const char *wanted) {
  char *source =
      input_spell(&input, &parameter, changed ? changed : &input.original, &input.original);
  assert_string_equal(source, wanted);
  free(source);
}

TEST(a_number_has_its_parameters_name_and_type) {
  members_t enumerators = {(struct member[]){{"Shipping::Freight", .offset = 3}}, .count = 1};
  struct type shipping = {TYPE_ENUM, "Shipping", 4, .members = &enumerators};
  expect_source(INPUT(number, int, 3), (struct member){"how", .type = &shipping}, NULL,
                "how = Shipping::Freight");
  expect_source(INPUT(number, int, 7), (struct member){.type = &shipping}, NULL, "(Shipping)7");
  expect_source(INPUT(number, int, -1),
                (struct member){.type = &(struct type){TYPE_INTEGER, .size = 4}}, NULL,
                "4294967295");
  expect_source(INPUT(number, float, 0.1F),
                (struct member){.type = &(struct type){TYPE_FLOATING, .size = 4}}, NULL, "0.1f");
  expect_source(INPUT(number, bool, true),
                (struct member){.type = &(struct type){TYPE_BOOL, .size = 1}}, NULL, "true");
}

TEST(with_no_parameter_it_goes_by_its_size) {
  expect_source(INPUT(number, short, -2), (struct member){0}, NULL, "-2");
  expect_source(INPUT(number, long, 512), (struct member){0}, NULL, "512");
  expect_source(INPUT(number, double, 2.5), (struct member){0}, &(struct bytes)BYTES(double, -0.0),
                "-0.0");
}

TEST(an_array_is_a_list) {
  expect_source(INPUT(literal, int, 500, 300), (struct member){0}, NULL, "{500, 300}");
  expect_source(INPUT(literal, int, 500), (struct member){0}, &(struct bytes){0}, "{}");
  struct input ends_in_zero = INPUT(literal, uint8_t, 3, 0, 0);
  ends_in_zero.format.is_terminated = true;
  expect_source(ends_in_zero, (struct member){0}, NULL, "{0x03, 0x00, 0x00, 0x00}");
  expect_source(INPUT(literal, short, [39] = 1), (struct member){0},
                &(struct bytes)BYTES(short, [20] = 9, [39] = 1),
                "{..., [16] = 0, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ...} (40 elements)");
}

TEST(a_wide_text_is_a_string) {
  struct input wide = INPUT(literal, uint32_t, 'h', 'i');
  wide.format.is_terminated = wide.format.ends_at_zero = true;
  expect_source(wide, (struct member){0}, &(struct bytes)BYTES(uint32_t, '"', 0xe9),
                "L\"\\\"\\x000000e9\"");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_number_has_its_parameters_name_and_type),
                                     cmocka_unit_test(with_no_parameter_it_goes_by_its_size),
                                     cmocka_unit_test(an_array_is_a_list),
                                     cmocka_unit_test(a_wide_text_is_a_string)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
