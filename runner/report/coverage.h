/* Which properties, validator rules and languages a run exercised. Only cases that were judged count. */
#pragma once

#include "report/record.h"

/* The contents of coverage.json (docs/reports.md). The caller owns it. */
json_t *coverage_measure(const json_t *results);

/* The tone of a property's `status`. */
enum tone coverage_tone(const char *status);
