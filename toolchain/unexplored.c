#include "toolchain/unexplored.h"

#include <errno.h>
#include <stdio.h>

/* The options of kind ARG_NOT_OURS that still make code. */
static const struct cause {
  const char *options, *effect;
} causes[] = {
    {"-m16 -m32 -mx32 --target=*", "asks for another target than x86-64 Linux"},
    {"-S --assemble -emit-llvm -emit-ast", "makes no object file to hold the variants"},
};

static const struct cause *cause_of(const struct argument *argument) {
  for (const struct cause *cause = causes; cause < causes + COUNT_OF(causes); cause++)
    if (matches_any(argument->option, cause->options)) return cause;
  return NULL;
}

void unexplored_warn(const arguments_t *arguments) {
  VEC_EACH (argument, arguments)
    if (argument->kind == ARG_NOT_OURS && !cause_of(argument)) return;
  const struct argument *option = arguments_find(arguments, ARG_NOT_OURS);
  VEC_EACH (source, arguments) {
    if (source->kind != ARG_OTHER_LANGUAGE && !(source->kind == ARG_SOURCE && option)) continue;
    fprintf(stderr, "%s: warning: %s is not instrumented, so symtest cannot explore it: ",
            program_invocation_short_name, source->value);
    if (source->kind == ARG_SOURCE)
      fprintf(stderr, "%s %s\n", option->option, cause_of(option)->effect);
    else
      fprintf(stderr, "it is not C or C++\n");
  }
}
