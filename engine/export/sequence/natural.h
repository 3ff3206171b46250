/* The shortest sequence is not yet one that a person would write. These make it more like that. */
#pragma once

#include "engine/export/sequence/trial.h"

/* A call that takes a file, a callback or a length gives way to one that does the same with a
 * text. */
void use_plainer_functions(struct sequence_trial *trial);

/* A parameter named `array` is given an array, if the goals do not need something else. */
void use_fitting_makers(struct sequence_trial *trial);

/* A call that fails for one reason should have no second one. So the last call is given an object
 * for each null that the goals do not need; and an index into an empty array is given an element.
 */
void use_objects_for_nulls(struct sequence_trial *trial);
void use_index_in_range(struct sequence_trial *trial);

/* Texts whose content does not matter say what they are: "key", "comment". */
void use_words_for_texts(struct sequence_trial *trial);

/* Where one text must be as long as another, or just longer, neither can be cut down alone. */
void shorten_texts_together(struct sequence_trial *trial);
