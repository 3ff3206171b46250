/* The rules that tell a broken property from a relation that was never meant for such an input.
 * docs/properties.md lists them. */
#pragma once

#include "engine/triage/properties/survey.h"
#include "model/finding.h"

/* False if the relation is no property, since it does not hold for most inputs. Otherwise shrinks
 * the breach, and says why it must stay unconfirmed. `survey` may be one from an earlier call. */
bool judge_relation(struct examiner *examiner, struct survey *survey, enum doubt *doubt);
