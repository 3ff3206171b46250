#include "report/formats/changed_lines.h"

#include "report/formats/text.h"

const char *const reached_by_names[REACHED_BY_COUNT] = {"suite", "cases", "nobody"};

struct changed_lines changed_lines_classify(const struct results *results) {
  struct changed_lines changed_lines = {0};
  VEC_EACH (changed, &results->changes.files) {
    struct changed_file_lines file = {.coverage = results_find_file(results, changed->path)};
    bool has_code = false;
    VEC_EACH (number, &changed->lines) {
      const struct line_coverage *line =
          file.coverage ? results_find_line(file.coverage, *number) : NULL;
      if (!line) continue;
      enum reached_by by = line->hits.before ? BY_SUITE : line->hits.after ? BY_CASES : BY_NOBODY;
      VEC_PUSH(&file.lines[by], *number);
      changed_lines.lines[by]++;
      has_code = true;
    }
    if (has_code) VEC_PUSH(&changed_lines.files, file);
  }
  return changed_lines;
}

char *changed_lines_describe(const struct changed_lines *changed_lines, const char *base) {
  size_t all = changed_lines->lines[BY_SUITE] + changed_lines->lines[BY_CASES] +
               changed_lines->lines[BY_NOBODY];
  if (!all) return text_printable("no line of the code under test changed since %s", base);
  return text_printable(
      "%s line%s of code changed since %s: the tests reach %s, new cases %s, nothing %s",
      text_count(all).text, text_plural(all), base, text_count(changed_lines->lines[BY_SUITE]).text,
      text_count(changed_lines->lines[BY_CASES]).text,
      text_count(changed_lines->lines[BY_NOBODY]).text);
}

void changed_lines_free(struct changed_lines *changed_lines) {
  VEC_EACH (file, &changed_lines->files)
    for (size_t by = 0; by < REACHED_BY_COUNT; by++)
      VEC_FREE(&file->lines[by]);
  VEC_FREE(&changed_lines->files);
}
