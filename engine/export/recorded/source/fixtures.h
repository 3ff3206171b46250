/* Finds what a framework runs around a test: a fixture's class, or functions to set up and tear
 * down.
 */
#pragma once

#include "engine/export/draft/draft.h"
#include "engine/export/recorded/source/syntax.h"

/* Fills in the draft's suite, fixture, setup and teardown for a draft of this function, and the
 * namespaces that it sees. */
void fixture_describe(struct syntax *syntax, const struct source_excerpt *test,
                      struct draft *draft);
