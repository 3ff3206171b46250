/* Puts a breach into words. */
#pragma once

#include "engine/triage/options.h"
#include "model/finding.h"

/* The kind of finding that it would be. */
const char *breach_kind(const struct property_log *breach);

/* A finding at the assertion or the throw site, with its id and its message. */
struct finding describe_breach(const struct triage_options *options,
                               const struct property_log *breach);
