/* Usage: bench-mutants list SEED FILE...
 *        bench-mutants plant SEED FILE... DIRECTORY <NUMBERS
 *
 * Both number the mutants of the files in an order that the seed decides. `list` prints, for each,
 * its number, file, first and last line, and what it changes, with tabs between. `plant` writes the
 * files below DIRECTORY with the numbered mutants in them, each behind MUTANT of switch.h:
 *
 *   if (a < b)   =>   if ((MUTANT(7) ? (a <= b) : (a < b)))
 *
 * No line moves, and a file that has that content already is not touched. */
#include "bench/mutation/mutants.h"
#include "support/files.h"
#include "support/rng.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct source {
  const char *path;
  struct lexemes lexemes;
  mutants_t mutants;
};

struct drawn {
  const struct source *source;
  const struct mutant *mutant;
};

typedef VEC(struct drawn) draw_t;

struct insertion {
  const char *at;
  const char *end; /* of what it opens; null if it closes something */
  char *text;
};

static draw_t draw(const struct source *sources, size_t count, struct rng rng) {
  draw_t all = {0};
  for (size_t i = 0; i < count; i++)
    VEC_EACH (mutant, &sources[i].mutants) {
      struct drawn drawn = {&sources[i], mutant};
      VEC_PUSH(&all, drawn);
      struct drawn *other = &all.items[rng_below(&rng, all.count)];
      all.items[all.count - 1] = *other;
      *other = drawn;
    }
  return all;
}

static void print_changed(const struct mutant *mutant, struct bytes *text) {
  if (mutant->form == FORM_NEGATION) {
    bytes_printf(text, "!(");
    snippet_print(mutant->whole, text);
    bytes_printf(text, ")");
  } else {
    snippet_print((struct snippet){mutant->whole.first, mutant->changed.first - 1}, text);
    bytes_printf(text, " %s ", mutant->text);
    snippet_print((struct snippet){mutant->changed.last + 1, mutant->whole.last}, text);
  }
}

static void list(const draw_t *all) {
  VEC_EACH (drawn, all) {
    const struct mutant *mutant = drawn->mutant;
    struct bytes was = {0};
    snippet_print(mutant->changed, &was);
    printf("%td\t%s\t%" PRIu32 "\t%" PRIu32 "\t%s:%" PRIu32 ":%" PRIu32 ": `%s` ",
           drawn - all->items + 1, drawn->source->path, mutant->whole.first->line,
           mutant->whole.last->line, drawn->source->path, mutant->changed.first->line,
           mutant->changed.first->column, bytes_text(&was));
    if (mutant->form == FORM_VALUE)
      printf("to `%s`\n", mutant->text);
    else
      puts(mutant->form == FORM_NEGATION ? "negated" : "dropped");
    bytes_free(&was);
  }
}

/* At one place, what closes comes first, and then the widest of what opens. */
static int by_place(const void *first, const void *second) {
  const struct insertion *a = first, *b = second;
  if (a->at != b->at) return a->at < b->at ? -1 : 1;
  if (!a->end || !b->end) return !b->end - !a->end;
  return a->end != b->end ? (a->end > b->end ? -1 : 1) : strcmp(a->text, b->text);
}

static void plant(const struct source *source, const draw_t *all, const struct table *numbers,
                  const char *directory) {
  VEC(struct insertion) insertions = {0};
  VEC_EACH (drawn, all) {
    size_t number = drawn - all->items + 1;
    if (drawn->source != source || !table_get(numbers, number)) continue;
    struct snippet whole = drawn->mutant->whole;
    const char *end = whole.last->start + whole.last->length;
    struct bytes text = {0};
    if (drawn->mutant->form == FORM_DROPPED_CALL) {
      bytes_printf(&text, "if (MUTANT(%zu)) {} else ", number);
    } else {
      bytes_printf(&text, "(MUTANT(%zu) ? (", number);
      print_changed(drawn->mutant, &text);
      bytes_printf(&text, ") : (");
      VEC_PUSH(&insertions, (struct insertion){end, NULL, xstrdup("))")});
    }
    VEC_PUSH(&insertions, (struct insertion){whole.first->start, end, (char *)text.data});
  }
  VEC_SORT(&insertions, by_place);
  struct bytes content = {0};
  const char *rest = bytes_text(&source->lexemes.text);
  VEC_EACH (insertion, &insertions) {
    bytes_printf(&content, "%.*s%s", (int)(insertion->at - rest), rest, insertion->text);
    rest = insertion->at;
    free(insertion->text);
  }
  bytes_printf(&content, "%s", rest);
  char *path = path_absolute(directory, source->path);
  if (!file_update(path, &content)) die("cannot write %s", path);
  free(path);
  bytes_free(&content);
  VEC_FREE(&insertions);
}

int main(int argc, char **argv) {
  bool plants = argc > 1 && strcmp(argv[1], "plant") == 0;
  if (argc < 4 + plants || (!plants && strcmp(argv[1], "list") != 0))
    die("usage: list SEED FILE..., or plant SEED FILE... DIRECTORY");
  size_t count = argc - 3 - plants;
  struct source *sources = xcalloc(count, sizeof *sources);
  for (size_t i = 0; i < count; i++) {
    sources[i] = (struct source){argv[3 + i], .lexemes = lexemes_read(argv[3 + i])};
    sources[i].mutants = mutants_find(&sources[i].lexemes);
  }
  draw_t all = draw(sources, count, (struct rng){strtoull(argv[2], NULL, 10)});
  struct table numbers = {0};
  for (char line[32]; plants && fgets(line, sizeof line, stdin);)
    table_add(&numbers, strtoull(line, NULL, 10));
  if (!plants) list(&all);
  for (size_t i = 0; i < count; i++) {
    if (plants) plant(&sources[i], &all, &numbers, argv[argc - 1]);
    mutants_free(&sources[i].mutants);
    lexemes_free(&sources[i].lexemes);
  }
  table_free(&numbers);
  VEC_FREE(&all);
  free(sources);
  return 0;
}
