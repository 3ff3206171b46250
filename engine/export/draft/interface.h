/* What a caller may know of the library's objects: the public functions that show and free them,
 * and the fields that are no secret. Tests check nothing else. */
#pragma once

#include "engine/api/api.h"
#include "engine/export/draft/draft.h"

struct interface;

/* The APIs may be none, and must outlive it. */
struct interface *interface_create(const struct api *const *apis, size_t api_count,
                                   const strings_t *test_sources);
void interface_destroy(struct interface *interface);

/* In these, `type` is the name of a struct or class as source, with or without `struct` and
 * `const`, and `address` is an expression that points to a live one. */

/* Adds groups that call its printers and accessors, and read its public fields. Returns whether the
 * public headers have any such function for it. */
bool interface_show(const struct interface *interface, struct draft *draft, const char *type,
                    const char *address);

/* Adds a group that releases it, if the public headers have a function for that. */
bool interface_release(const struct interface *interface, struct draft *draft, const char *type,
                       const char *address);

/* Adds a group that frees the text or buffer in this variable, which the library allocated. */
void interface_free_text(const struct interface *interface, struct draft *draft, const char *name);

/* Applies draft_polish, with each API that the draft can use. A field such as `type` gets the names
 * of the constants that the project's tests have beside it. */
void interface_polish(const struct interface *interface, struct draft *draft);

/* Applies draft_isolate_length, if the subject is a public function. */
void interface_isolate_length(const struct interface *interface, struct draft *draft);

/* A public constant of this name, and its like: those beside it in its header that share its first
 * word, as far as no value comes twice. The caller frees the list, and not the names. */
labels_t interface_constants_like(const struct interface *interface, const char *name);

/* Whether the project's own tests read or write a field of this name. */
bool interface_tests_use_field(const struct interface *interface, const char *field);
