/* What `validate` found, for code scanning. */
#pragma once

#include <jansson.h>

#include "base/memory.h"

/* A SARIF 2.1.0 log for an array of the validator's results. The caller owns it. */
json_t *validator_sarif(const json_t *results) NEVER_NULL;
