/* Bash, parsed as Bash parses it with `extglob` on. All of a tree lives in its unit's region. */
#pragma once

#include "validator/analysis.h"

enum part_kind {
	PART_TEXT,
	PART_PARAMETER,
	PART_COMMAND,
	PART_PROCESS,
	PART_ARITHMETIC,
};

struct part {
	struct part *next;
	enum part_kind kind;
	bool quoted;
	char prefix;	      /* `#` or `!` before a parameter; `<` or `>` before a process */
	const char *text;     /* or the parameter's name */
	char op[3];	      /* what follows the parameter */
	struct word *index;   /* its subscript */
	struct word *operand; /* what follows `op`; or the arithmetic */
	struct statement *body;
	const char *output; /* of the body, when it was last walked */
};

struct word {
	struct word *next;
	struct part *parts;
	uint32_t at;
	const char *assigns; /* the variable, if this is an assignment; then `parts` is the value */
	bool appends, is_array;
	struct word *index, *elements;
};

struct redirect {
	struct redirect *next;
	const char *op;
	int fd;		     /* -1 for the operator's own */
	struct word *target; /* for a here-document, its text */
};

enum statement_kind {
	STATEMENT_SIMPLE,
	STATEMENT_SEQUENCE,
	STATEMENT_PIPELINE,
	STATEMENT_SUBSHELL,
	STATEMENT_BRANCHES, /* the first child runs, and each of the others may */
	STATEMENT_WHILE,    /* likewise, and again */
	STATEMENT_FOR,
	STATEMENT_FUNCTION,
	STATEMENT_WORDS, /* they are expanded, and nothing is run */
};

struct statement {
	struct statement *next, *children;
	enum statement_kind kind;
	uint32_t at;
	const char *name; /* of a function or of a loop's variable; "until" for that loop */
	struct word *words;
	struct redirect *redirects;
	bool background;
};

/* Parses the unit's text, and measures it. After an error the tree holds what came before. */
struct statement *shell_parse(struct unit *unit);

/* These parse text that is only parsed when it runs, so a mistake in it is a doubt. All of it is placed at `at`. */
struct statement *shell_parse_code(struct unit *unit, const char *text, uint32_t at);
struct word *shell_parse_template(struct unit *unit, const char *text, uint32_t at);

/* Decodes text with backslash escapes. A `0` among the letters means that one may precede three octal digits. */
void escapes_decode(struct buf *out, const char *text, size_t length, const char *letters);

/* The text of a word that has no expansion, or NULL. */
const char *word_literal(struct region *region, const struct word *word);
