/* Gives the last call of a sequence its objects as a reader would like to see them: each by itself,
 * and parsed from a text where that replaces several calls.
 *
 *   doc = doc_new(); doc_add(doc, "a", 1); doc_merge(doc, doc);
 *   =>  doc = doc_parse("a=1"); other = doc_parse("a=1"); doc_merge(doc, other); */
#pragma once

#include "engine/export/sequence/trial.h"

void restate_objects(struct sequence_trial *trial);
