/* Models of the functions that take a command, a library or a part of the environment. The input
 * bytes that reach one are frozen, which means that no candidate changes them: a change would only
 * make the test do something else. */
#include "runtime/models/model.h"
#include "runtime/trace/tracer.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static void freeze_list(char *const *list, enum freeze_reason reason) {
  for (; list && *list; list++)
    tracer_freeze(*list, reason);
}

static void freeze_command(const char *program, char *const *arguments, char *const *environment) {
  take_call();
  tracer_freeze(program, FREEZE_COMMAND);
  freeze_list(arguments, FREEZE_COMMAND);
  freeze_list(environment, FREEZE_ENVIRONMENT);
}

#define MODEL_OF_TEXT(type, name, reason)                                                          \
  MODEL(type, name, const char *text) {                                                            \
    take_call();                                                                                   \
    tracer_freeze(text, reason);                                                                   \
    return REAL(name)(text);                                                                       \
  }

MODEL_OF_TEXT(char *, getenv, FREEZE_ENVIRONMENT)
MODEL_OF_TEXT(char *, secure_getenv, FREEZE_ENVIRONMENT)
MODEL_OF_TEXT(int, putenv, FREEZE_ENVIRONMENT)
MODEL_OF_TEXT(int, unsetenv, FREEZE_ENVIRONMENT)
MODEL_OF_TEXT(int, system, FREEZE_COMMAND)

MODEL(int, setenv, const char *name, const char *value, int replaces) {
  take_call();
  tracer_freeze(name, FREEZE_ENVIRONMENT);
  tracer_freeze(value, FREEZE_ENVIRONMENT);
  return REAL(setenv)(name, value, replaces);
}

MODEL(FILE *, popen, const char *command, const char *mode) {
  freeze_command(command, NULL, NULL);
  return REAL(popen)(command, mode);
}

/* The real one searches the paths of the object that called it, so this must be a tail call. */
MODEL(void *, dlopen, const char *library, int flags) {
  freeze_command(library, NULL, NULL);
  return REAL(dlopen)(library, flags);
}

#define MODEL_LAUNCHERS(suffix)                                                                    \
  MODEL(int, execv##suffix##e, const char *program, char *const *arguments,                        \
        char *const *environment) {                                                                \
    freeze_command(program, arguments, environment);                                               \
    return REAL(execv##suffix##e)(program, arguments, environment);                                \
  }                                                                                                \
  MODEL(int, execv##suffix, const char *program, char *const *arguments) {                         \
    return model_execv##suffix##e(program, arguments, environ);                                    \
  }                                                                                                \
  MODEL(int, posix_spawn##suffix, pid_t *child, const char *program, const void *actions,          \
        const void *attributes, char *const *arguments, char *const *environment) {                \
    freeze_command(program, arguments, environment);                                               \
    return REAL(posix_spawn##suffix)(child, program, actions, attributes, arguments, environment); \
  }

MODEL_LAUNCHERS()
MODEL_LAUNCHERS(p)

typedef int launcher(const char *program, char *const *arguments, char *const *environment);

static int launch_listed(launcher *launch, const char *program, char *first, va_list rest,
                         bool has_environment) {
  va_list counted;
  va_copy(counted, rest);
  size_t count = 0;
  for (char *next = first; next; next = va_arg(counted, char *))
    count++;
  va_end(counted);
  char *arguments[count + 1];
  arguments[0] = first;
  for (size_t i = 1; i <= count; i++)
    arguments[i] = va_arg(rest, char *);
  arguments[count] = NULL;
  return launch(program, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define MODEL_LISTED(name, launch, has_environment)                                                \
  MODEL(int, name, const char *program, char *first, ...) {                                        \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    int result = launch_listed(model_##launch, program, first, rest, has_environment);             \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }

MODEL_LISTED(execl, execve, false)
MODEL_LISTED(execle, execve, true)
MODEL_LISTED(execlp, execvpe, false)
