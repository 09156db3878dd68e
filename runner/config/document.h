/* YAML files, read through the tables of schema.h. A mistake fails with its file, line and column. */
#pragma once

#include "config/reader.h"

/* Reads a file that holds one map and gives its normal form. The message begins `file:line:column`. */
int document_read_file(const char *path, const struct field *fields, json_t **normal, struct error *err);

/* The one document of a text, as nodes; or NULL, with the cause in the reader's error. */
const struct node *document_parse(const struct reader *reader, struct node_pool *pool, const char *bytes,
				  size_t length);

/* Refuses a `version` other than 1. Do so first: a later format may have keys that we would only call unknown. */
bool document_check_version(const struct reader *reader, const struct node *document);
