/* Languages that a user adds, under `languages` in a configuration file. */
#pragma once

#include "config/schema.h"

extern const struct field language_file_fields[];

/* Adds each member of the map, which is in normal form, to the table. Call it before any thread starts. */
int language_file_add(const json_t *definitions, struct error *err);
