/* What an expression may be when the code runs: a small set of atoms. NULL is the empty set. */
#pragma once

#include "validator/analysis.h"
#include "validator/tree/symbols.h"

/* Ends each item in the text of a list. */
#define ITEM_END "\xfe"

enum atom_kind {
	ATOM_UNKNOWN,
	ATOM_FOREIGN, /* part of a library, and of no interest */
	ATOM_FUNCTION,
	ATOM_NETWORK, /* a connection, or what came from one */
	ATOM_PROCESS,
	ATOM_SYMBOL, /* in the table, or on the way to something that is */
	ATOM_TEXT,   /* it may have holes, like the rest */
	ATOM_PATH,
	ATOM_NUMBER,
	ATOM_WALK, /* a walk through this folder, or a step of it */
	ATOM_LIST,
};

struct value {
	const struct atom *atom;
	const struct value *next;
};

/* Equal atoms are the same atom. */
struct atom {
	struct value alone;
	enum atom_kind kind;
	const char *text;
	const struct symbol_row *row;	  /* of a symbol; never NULL */
	const struct symbol_row *members; /* the row for the members that have none of their own, or NULL */
	bool powerful, root;
	bool stands_for_members; /* it came from such a row */
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the first `each` is a declaration */
#define value_foreach(each, set) for (const struct value *each = (set); (each); (each) = (each)->next)

struct values {
	struct unit *unit;
	struct dict atoms;
	const struct value *unknown, *foreign, *function, *network, *process;
};

/* Also loads the symbols of the table and of the policy. */
void values_start(struct values *values, struct unit *unit, const struct symbol_row *table);

/* Returns `first` itself if it holds all of `second`. Beyond a few, further texts become unknown. */
const struct value *value_join(struct values *values, const struct value *first, const struct value *second);

/* Long text is cut short with a hole. */
const struct value *value_make(struct values *values, enum atom_kind kind, const char *text);

#define value_of_number(values, n) value_make((values), ATOM_NUMBER, region_format((values)->unit->region, "%ld", (n)))

bool value_has(const struct value *value, enum atom_kind kind);

/* The text of a string, path or number; otherwise a hole. */
const char *atom_text(const struct atom *atom);

/* The text, if the value can be only one; otherwise a hole. */
const char *value_text(const struct value *value);

/* Each gives what the symbol stands for, or NULL if the table knows nothing of it. */
const struct value *symbol_global(struct values *values, const char *name);
const struct value *symbol_member(struct values *values, const struct atom *owner, const char *name);
const struct value *symbol_result(struct values *values, const struct atom *function);

/* The row for a member of this name on any object, or NULL. */
const struct symbol_row *symbol_on_any_object(const struct values *values, const char *name);
