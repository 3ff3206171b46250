/* Takes from a test's source what another file needs in order to see the same declarations. */
#pragma once

/* Its directives, without comments, up to the last #include and the end of any #if around that.
 * The caller frees them. */
char *includes_of(const char *source);
