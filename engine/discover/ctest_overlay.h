/* A directory of ours for CTest to start in. It takes in all of the build's tests, and then changes
 * their properties, so that no file of the project has to change: each test learns its number, and
 * gets more time, since it runs in a build with no optimisation and with counters. CTest's logs and
 * timings land there too, and not among those of the project's own runs. */
#pragma once

#include "engine/discover/ctest_list.h"
#include "support/tuning.h"

/* Makes the directory, for the build in the working directory. */
void ctest_overlay_write(const char *directory, const struct ctest_list *list,
                         double test_timeout_s);

/* The limit on a test that has no TIMEOUT, from DART_TESTING_TIMEOUT if the project sets that. */
double ctest_default_timeout_s(double test_timeout_s, double open_timeout_s);
