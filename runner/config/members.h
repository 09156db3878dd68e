/*
 * From JSON in normal form to a struct, and back. A row of a table names the member that takes its value, with INTO. So
 * a key is spelled once, in the table that checks it, and a misspelt member does not compile.
 *
 * The member's C type says who owns the value. `const char *` and `const json_t *` borrow from the JSON. `char *`,
 * `json_t *` and `struct strv` own a copy, which members_free releases. Nothing here fails.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/strv.h"

struct field;

enum member_type {
	MEMBER_NONE,
	MEMBER_BOOL,
	MEMBER_LONG,
	MEMBER_DOUBLE,
	MEMBER_TEXT,
	MEMBER_JSON,
	MEMBER_OWN_TEXT,
	MEMBER_OWN_JSON,
	MEMBER_STRV,
};

struct member_place {
	enum member_type type;
	size_t offset;
};

/* clang-format off */
#define MEMBER_TYPE_OF(member) _Generic((member),                                            \
	bool: MEMBER_BOOL, long: MEMBER_LONG, double: MEMBER_DOUBLE, const char *: MEMBER_TEXT, \
	const json_t *: MEMBER_JSON, char *: MEMBER_OWN_TEXT, json_t *: MEMBER_OWN_JSON, struct strv: MEMBER_STRV)
/* clang-format on */

/* Ends a row whose value goes to the member `name` of `struct tag`. */
#define INTO(tag, name) .member = { MEMBER_TYPE_OF(((struct tag *)0)->name), offsetof(struct tag, name) }

/*
 * Sets the members whose keys `normal` has, so the others keep the defaults that the caller gave them. `normal` may be
 * NULL. The rows of an included table are left out, since they belong to another struct.
 */
void members_read(const struct field *fields, const json_t *normal, void *object);

/* The reverse. The key of a NULL member, or of an empty list, is removed. */
void members_write(const struct field *fields, const void *object, json_t *normal);

/* Releases the members that own their values, and leaves them empty. */
void members_free(const struct field *fields, void *object);
