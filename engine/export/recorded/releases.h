/* Frees what a draft has made: as its test does, or else as the public headers suggest. */
#pragma once

#include "engine/export/recorded/writer.h"

/* Notes a variable that may own something, or adds to what is known of it. */
void releases_hold(struct writer *writer, struct holding holding);

/* For a variable that is about to get another value: releases what it owns now. */
void releases_write_one(struct writer *writer, const char *name);

/* For one that the draft has freed or handed over by itself. */
void releases_forget(struct writer *writer, const char *name);

/* Ends the draft. */
void releases_write(struct writer *writer);
