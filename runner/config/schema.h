/*
 * Tables that describe input and results. One table checks YAML and JSON alike, names mistakes, and yields a
 * JSON Schema. What comes out is JSON in normal form, which reads back through the same table unchanged.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"
#include "config/members.h"

enum field_type {
	FIELD_TEXT, /* any scalar, exactly as written: `no`, `010` and `1.10` stay those strings */
	FIELD_BOOL,
	FIELD_INT,
	FIELD_NUMBER,
	FIELD_SIZE,	/* normal form: bytes, an integer */
	FIELD_DURATION, /* normal form: seconds, a number */
	FIELD_CHOICE,	/* one of `choices`, in any letter case */
	FIELD_LANGUAGE, /* a row of the language table or one of `choices`; normal form: its name */
	FIELD_MAP,	/* the keys in `fields` */
	FIELD_LIST,	/* of `item`; a lone scalar is a list of one */
	FIELD_DICT,	/* any keys, each an `item` */
	FIELD_MATCHER,	/* a matcher over a value that `fields` describes */
	FIELD_ANY,
};

struct field {
	const char *name; /* NULL ends a table */
	enum field_type type;
	const char *help; /* one line, for editors and tool descriptions */
	bool required;
	const char *alias;	     /* another accepted spelling of the name */
	const struct field *fields;  /* for a map or a matcher */
	const struct field *item;    /* for a list or a dict */
	const char *const *choices;  /* NULL-terminated */
	const struct field *include; /* makes this row stand for all the rows of that table; `name` is "" */
	bool or_text;		     /* for a map: text is accepted in its place, and stays text */
	const char *variable;	     /* in a file of settings: the environment variable that this key stands for */
	struct member_place member;  /* set with INTO: where members_read puts the value */
};

#define FIELDS_FROM(table)                        \
	{                                         \
		"", FIELD_MAP, .include = (table) \
	}

/* The `item` of a list or dict of strings. */
extern const struct field field_text;

/* Checks a JSON object against a table and gives its normal form. The message names the field, as `limits.memory`. */
int schema_read_json(const json_t *object, const struct field *fields, json_t **normal, struct error *err);

/* The JSON Schema of an object that the table accepts. */
json_t *schema_describe(const struct field *fields);

/* The same for a YAML file in an editor: text may look like a number, a list may be one scalar, and aliases count. */
json_t *schema_describe_yaml(const struct field *fields);
