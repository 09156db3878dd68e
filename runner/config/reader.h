/* Reads nodes through the tables of schema.h, for loaders that do more than document.h and keep places meanwhile. */
#pragma once

#include "base/buf.h"
#include "base/strv.h"
#include "config/node.h"
#include "config/schema.h"

struct reader {
	const char *file; /* NULL for JSON, which has no places */
	struct error *err;
	const struct trail *trail; /* the way to the value in hand; NULL at the top */
};

struct trail {
	const struct trail *up;
	const char *key; /* NULL for an item of a list */
	size_t index;
};

/* A reader for a member or an item of the value in hand. It lasts until the end of the enclosing block. */
#define READER_AT(outer, key, index) \
	(&(const struct reader){ (outer)->file, (outer)->err, &(const struct trail){ (outer)->trail, (key), (index) } })

/* A function here that returns a pointer returns NULL on failure, with `file:line:column: trail: cause` in `err`. */

void *reader_fail(const struct reader *reader, const struct node *at, const char *format, ...) PRINTF_LIKE(3);

/* Adds the place to the cause that `err` already holds. */
void *reader_blame(const struct reader *reader, const struct node *at);

/* Says that `node` is not the `wanted` kind of value. */
void *reader_mismatch(const struct reader *reader, const struct node *node, const char *wanted);

/* Says that `word` is none of `choices`, and which of them is nearest. */
void *reader_unknown(const struct reader *reader, const struct node *word, const char *what,
		     const struct strv *choices);

/* Each gives the normal form. A NULL `field` stands for FIELD_ANY. */
json_t *reader_value(const struct reader *reader, const struct node *node, const struct field *field);
json_t *reader_map(const struct reader *reader, const struct node *node, const struct field *fields);
json_t *reader_matcher(const struct reader *reader, const struct node *node, const struct field *fields);

/* Adds the operators that a matcher may hold. */
void reader_operator_names(struct strv *names);

/* An integer if the number is whole. */
json_t *reader_number(double number);

/* The row that a key spells, or NULL. */
const struct field *fields_find(const struct field *fields, const char *key);
void fields_names(const struct field *fields, struct strv *names);
