/* YAML text as nodes, with anchors and merge keys resolved. The pool owns the nodes. */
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

/* Rewrites JSON's escape for a character beyond U+FFFF, "\ud83d\ude00", which libyaml refuses, as YAML's. */
void yaml_join_surrogates(struct buf *text);

/* Appends a double-quoted scalar that reads back as `text`. */
void yaml_append_quoted(struct buf *out, const char *text);
