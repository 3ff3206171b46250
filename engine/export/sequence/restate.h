/* Gives the last call of a sequence its objects as a reader would like to see them: each by itself,
 * and parsed from a text where that replaces several calls.
 *
 *   doc = doc_new(); doc_add(doc, "a", 1); doc_merge(doc, doc);
 *   =>  doc = doc_parse("a=1"); other = doc_parse("a=1"); doc_merge(doc, other); */
#pragma once

#include "engine/export/sequence/trial.h"

void restate_objects(struct sequence_trial *trial);

/* The function that makes such an object from a text with the least bother, and the one that makes
 * a text of it. Null if there is none. */
const struct api_function *plainest_parser(const struct api *api, uint16_t type);
const struct api_function *plainest_printer(const struct api *api, uint16_t type);
