/* Finds the parts of a condition in the source, and the code that runs after each. An operand here
 * is what is tested as a whole: a side of `&&` or `||`, or all that an `if` or a `?` asks. */
#pragma once

#include "engine/export/conditions/lexemes.h"

/* The operand that holds the lexeme, within the same brackets. False if it cannot be told. */
bool operand_at(const struct lexeme *lexeme, struct snippet *operand);

/* The innermost opening bracket around the lexeme, within its statement; or null. */
const struct lexeme *operand_enclosure(const struct lexeme *lexeme);

/* The code that is next if the operand has this value, and only then. False if none is known. */
bool operand_leads_to(struct snippet operand, bool value, struct snippet *code);

/* The condition of the loop that starts with this `for` or `while`, or whose `do` has its body end
 * at this lexeme. False if there is no such loop. */
bool operand_of_loop(const struct lexeme *lexeme, struct snippet *condition);
