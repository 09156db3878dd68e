/* YAML text as nodes, with anchors and merge keys resolved. */
#pragma once

#include "base/buf.h"
#include "base/units.h"
#include "config/node.h"

#define YAML_MOST_BYTES (16 * MIB) /* of a file */
#define YAML_MOST_DEPTH 64
#define YAML_MOST_VALUES 1000000  /* once aliases are expanded */
#define YAML_MOST_TEXT (32 * MIB) /* likewise */

/*
 * Parses UTF-8 or UTF-16, with or without a byte-order mark, into a list of the documents that are not empty.
 * The message begins `name:line:column`.
 */
int yaml_read(struct node_pool *pool, const char *bytes, size_t length, const char *name, const struct node **documents,
	      struct error *err);

/* Appends a double-quoted scalar that reads back as `text`. */
void yaml_append_quoted(struct buf *out, const char *text);
