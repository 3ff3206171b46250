/* Each word is followed by a comma, with the bytes that could end it early spelled as %NN. */
#include "support/recipe.h"

#include "support/files.h"

#include <ctype.h>
#include <string.h>

static void append_word(struct bytes *text, const char *word) {
  for (const uint8_t *at = (const uint8_t *)word; *at; at++)
    bytes_printf(text, isgraph(*at) && !strchr("%,", *at) ? "%c" : "%%%02x", *at);
  bytes_append(text, ",", 1);
}

char *recipe_encode(const char *output, const strings_t *arguments) {
  struct bytes text = {0};
  char *here = path_absolute(NULL, ".");
  append_word(&text, here);
  append_word(&text, output);
  VEC_EACH (argument, arguments)
    append_word(&text, *argument);
  free(here);
  return (char *)text.data;
}

strings_t recipe_decode(const char *text) {
  strings_t words = {0};
  struct bytes word = {0};
  for (; isgraph((uint8_t)*text); text++) {
    if (*text == ',') {
      strings_add(&words, bytes_text(&word));
      bytes_free(&word);
    } else if (*text == '%' && text[1] && text[2]) {
      bytes_printf(&word, "%c", (int)strtol((char[]){text[1], text[2], 0}, NULL, 16));
      text += 2;
    } else {
      bytes_append(&word, text, 1);
    }
  }
  bytes_free(&word);
  if (words.count < RECIPE_ARGUMENTS) strings_free(&words);
  return words;
}
