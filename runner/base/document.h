/* YAML files, read through the tables of schema.h. */
#pragma once

#include "base/schema.h"

/* Reads a file that holds one map and gives its normal form. The message begins `file:line:column`. */
int document_read_file(const char *path, const struct field *fields, json_t **normal, struct error *err);
