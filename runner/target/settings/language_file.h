/*
 * Languages that a user adds, under `languages` in a configuration file. What is added lasts for the life of the
 * process. A mistake fails with the name of its language.
 */
#pragma once

#include "config/schema.h"

extern const struct field language_file_fields[];

/* Adds each member of the map, which is in normal form, to the table. Call it before any thread starts. */
int language_file_add(const json_t *definitions, struct error *err);
