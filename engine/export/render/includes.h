/* Chooses what a generated source includes. */
#pragma once

#include "engine/export/render/frameworks.h"

/* A source's directives, up to the last #include and the end of any #if around that. */
char *includes_of(const char *source);

struct includes_request {
  const struct host *host;
  const char *original; /* the text of its source, or "" */
  enum inclusion inclusion;
  const struct framework *framework;
  const char *framework_header; /* its path, or null */
  const strings_t *headers;     /* that the drafts ask for */
  const char *code;             /* all that is to follow */
};

/* The lines, for the caller to free. */
char *includes_for(const struct includes_request *request);
