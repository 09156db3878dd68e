/*
 * `matrix:` makes several cases of one. It is a map of lists, for every combination, or a list of rows. Nodes are made
 * in the caller's pool. A function that fails returns NULL or 0, with the cause in the reader's error.
 */
#pragma once

#include "config/reader.h"

#define MATRIX_MOST_ROWS 10000
#define MATRIX_MOST_VARIABLES 32

/* How many rows it has. 0 is a mistake, which is in the reader's error. */
size_t matrix_size(const struct reader *reader, const struct node *matrix);

/* One row, as a map from variable to value. */
const struct node *matrix_row(struct node_pool *pool, const struct node *matrix, size_t index);

/* Whether `{{name}}` occurs in or beneath `node`, which may be NULL. A NULL name stands for any. */
bool matrix_is_used(const struct node *node, const char *name);

/* A copy of `node` with each placeholder replaced by its value, or NULL for a mistake. */
const struct node *matrix_fill(const struct reader *reader, struct node_pool *pool, const struct node *node,
			       const struct node *row);

/* Appends what tells this row's id from the others', such as "-python-2". */
void matrix_append_suffix(struct buf *id, const struct node *matrix, size_t index);
