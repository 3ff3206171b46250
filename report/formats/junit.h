/* junit.xml: a JUnit test case for each test, input, finding and gate. */
#pragma once

#include "model/results.h"

/* Appends the content of the file. Returns null or a message. */
char *junit_render(const struct results *results, struct bytes *sink);
