/* Pieces of a SARIF 2.1.0 log. The caller owns each. */
#pragma once

#include <jansson.h>

#include "base/memory.h"

/* A message that shows this text as it is. */
json_t *sarif_message(const char *text) NEVER_NULL;

json_t *sarif_location(const char *path, json_int_t line) NEVER_NULL;

/* A log of one run, which it takes over. */
json_t *sarif_log(json_t *run) NEVER_NULL;
