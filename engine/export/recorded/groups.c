#include "engine/export/recorded/groups.h"

static bool mentions(const struct draft_line *line, const char *name) {
  return code_mentions(line->code, name) || code_mentions(line->guard, name) ||
         code_mentions(line->declarator, name);
}

static bool regroup(struct draft *draft, struct draft_line from, enum group_use use,
                    unsigned group) {
  if (from.use != GROUP_SETUP || from.group == group) return false;
  VEC_EACH (line, &draft->lines)
    if (line->use == GROUP_SETUP && line->group == from.group) line->use = use, line->group = group;
  return true;
}

/* Says whether anything changed. */
static bool settle_variable(struct draft *draft, size_t declaration, const bool *was_optional) {
  struct draft_line *lines = draft->lines.items;
  const char *name = lines[declaration].name;
  size_t last = declaration;
  bool is_needed = false, is_interrupted = false, changed = false;
  for (size_t i = declaration + 1; i < draft->lines.count; i++)
    if (mentions(&lines[i], name)) last = i, is_needed |= !was_optional[i];
  if (is_needed) return regroup(draft, lines[declaration], GROUP_NONE, 0);
  for (size_t i = declaration; i <= last; i++)
    is_interrupted |= lines[i].use != GROUP_SETUP;
  /* Without its uses, a variable that has to stay would draw a warning. A text's is just left out.
   */
  if (is_interrupted && lines[declaration].code && *lines[declaration].code == '"')
    return regroup(draft, lines[declaration], GROUP_NONE, 0);
  for (size_t i = declaration; i <= last; i++)
    if (!is_interrupted)
      changed |= regroup(draft, lines[i], GROUP_SETUP, lines[declaration].group);
    else if (mentions(&lines[i], name))
      changed |= regroup(draft, lines[i], GROUP_NONE, 0);
  return changed;
}

void groups_settle(struct draft *draft) {
  bool *was_optional = xcalloc(draft->lines.count + 1, sizeof *was_optional);
  for (size_t i = 0; i < draft->lines.count; i++)
    was_optional[i] = draft->lines.items[i].use == GROUP_SETUP;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < draft->lines.count; i++)
      if (draft->lines.items[i].kind == LINE_DECLARATION && was_optional[i])
        changed |= settle_variable(draft, i, was_optional);
  }
  free(was_optional);
}
