/* What the compiler wrapper notes in the store of each compilation and link, so that the engine can
 * build a program of its own from the project's parts. Paths are absolute, except within `flags`.
 *
 *   STORE/notes/HASH/compilation
 *   STORE/twins/HASH/link
 *
 * A note holds entries KEY=VALUE, each followed by a zero byte. A list repeats its key. */
#pragma once

#include "support/bytes.h"

#define COMPILATION_NOTES "notes"
#define COMPILATION_NOTE_NAME "compilation"
#define LINK_NOTES "twins"
#define LINK_NOTE_NAME "link"
/* A source that is compiled by a link leaves no object, so one is kept beside the note. */
#define COMPILATION_KEPT_OBJECT "kept.o"
/* The directory of the store in which the engine builds. All code in it is test code. */
#define STORE_DRIVERS "drivers"

struct compilation_note {
  char *directory, *source;
  char *output;        /* an object, or what the same call went on to link */
  char *language;      /* "c" or "c++" */
  strings_t flags;     /* the project's, as the variants get them */
  strings_t headers;   /* all that it included, but the system's */
  strings_t externals; /* what a link needs for it, such as the project's own -fsanitize */
  strings_t spelling;  /* the source as the command named it; none from an earlier release */
};

struct link_note {
  char *output;
  char *kind;          /* "program" or "shared" */
  strings_t inputs;    /* the sources, objects and libraries that have variants */
  strings_t externals; /* the other libraries, and the options that they need */
  strings_t variants;  /* their paths, as in a variant_note */
  strings_t command;   /* to link it again. Notes of earlier releases have neither list */
};

/* What else the wrapper must know to build the variants of a compilation or a link later. */
struct deferred_note {
  char *root, *store;
  char *cache;           /* the path of the ccache or sccache that the call came through, or "" */
  char *digest;          /* of the compilation's object, or of the link's inputs */
  char *roles;           /* a hash of what symtest.ini says of them */
  strings_t environment; /* "NAME=value" or, if it was not set, "NAME" */
  strings_t files;       /* "HASH PATH" for the source and the headers */
};

enum { LINK_COMMAND_DIRECTORY, LINK_COMMAND_LANGUAGE, LINK_COMMAND_ARGUMENTS };

/* These take the directory that holds the note. Reading fails if it is missing or incomplete; the
 * note is to be freed either way. */
bool compilation_note_write(const char *directory, const struct compilation_note *note);
bool compilation_note_read(const char *directory, struct compilation_note *note);
void compilation_note_free(struct compilation_note *note);

bool link_note_write(const char *directory, const struct link_note *note);
bool link_note_read(const char *directory, struct link_note *note);
void link_note_free(struct link_note *note);

/* The wrapper's arguments for doing the compilation again, in its directory. */
strings_t compilation_note_arguments(const struct compilation_note *note);

/* The same as text, which is appended. These two kinds share no key, so one text can hold both. */
void compilation_note_encode(const struct compilation_note *note, struct bytes *text);
bool compilation_note_decode(const struct bytes *text, struct compilation_note *note);
void deferred_note_encode(const struct deferred_note *note, struct bytes *text);
bool deferred_note_decode(const struct bytes *text, struct deferred_note *note);
void deferred_note_free(struct deferred_note *note);
