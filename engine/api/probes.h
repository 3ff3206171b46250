/* libclang gives neither a macro's value nor the members of an instantiated template. So the
 * headers are parsed twice, the second time followed by *probes*: a variable for each macro, and
 * for each instantiation a derived class that names the members in using-declarations. */
#pragma once

#include "engine/api/reader.h"

/* After the first parse's declarations are read. A probe may well have errors. */
void probes_write(struct reader *reader, struct bytes *source);

/* After the second's. Adds to the reader's declarations and to the API's constants. */
void probes_read(struct reader *reader);
