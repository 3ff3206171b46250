/* Finds the base's objects and programs from today's; protocol/base.h has the layout. An object is
 * known by a hash of its content, which follows it into archives and through `ld -r`. */
#pragma once

#include "protocol/base.h"
#include "toolchain/object.h"
#include "toolchain/project.h"

/* Notes the id of today's object in the directory of its compilation. */
void base_note_object(const char *directory, enum variant variant, struct span object);

/* Where the base's object goes for the one that was noted there; null if none was. */
char *base_object_for_note(const struct project *project, const char *directory,
                           enum variant variant);

/* The base's file for today's object, or for today's variant of a library. Null if there is none,
 * or if this call is not for the base. */
char *base_object(const struct project *project, struct span object);
char *base_library(const struct project *project, const char *path);
