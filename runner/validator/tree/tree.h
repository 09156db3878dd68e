/*
 * A tree-sitter parse, copied into nodes whose kinds are the same for every language. Trees can be 100,000 deep, so
 * nothing walks one by recursion.
 */
#pragma once

#include <tree_sitter/api.h>

#include "validator/analysis.h"

enum node_kind {
	NODE_OTHER,
	NODE_COMMENT, /* never kept */
	NODE_FOREIGN, /* the grammar has it, but the language does not */
	NODE_BLOCK,
	NODE_STATEMENT, /* an expression, on its own */
	NODE_IMPORT,
	NODE_FUNCTION,
	NODE_CLASS,
	NODE_PARAMETERS,
	NODE_COMPREHENSION,
	NODE_EACH, /* binds LEFT to each item of RIGHT */
	NODE_ASSIGN,
	NODE_AUGMENT,
	NODE_DEFAULT, /* a pattern, then the value that it takes otherwise */
	NODE_NAME,
	NODE_LABEL, /* a name that is no variable */
	NODE_MEMBER,
	NODE_INDEX,
	NODE_SLICE,
	NODE_CALL,
	NODE_ARGUMENTS,
	NODE_KEYWORD,
	NODE_SPREAD,
	NODE_STRING,
	NODE_FRAGMENT,
	NODE_INTERPOLATION,
	NODE_NUMBER,
	NODE_TRUE,
	NODE_LIST,
	NODE_OBJECT,
	NODE_PAIR,
	NODE_BINARY,
	NODE_UNARY,
	NODE_CHOICE,  /* has the value of any of its children */
	NODE_PASS,    /* has the value of its last child */
	NODE_SPECIAL, /* the dialect goes by its type */
};

enum role {
	ROLE_NONE,
	ROLE_LEFT,
	ROLE_RIGHT,
	ROLE_NAME,
	ROLE_VALUE,
	ROLE_ALIAS,
	ROLE_BODY,
	ROLE_CONDITION,
	ROLE_PARAMETER,
	ROLE_TYPE,
	ROLE_SOURCE,
	ROLE_OPERATOR,
};

enum trait {
	BRANCHES = 1 << 0,
	NESTS = 1 << 1,
	LOOPS = 1 << 2,
	HANDLES = 1 << 3,  /* errors */
	DIRECT = 1 << 4,   /* all its children run whenever it does */
	SCOPES = 1 << 5,   /* `let` is local to it */
	DECLARES = 1 << 6, /* it binds its name in the scope around it */
	UNMEASURED = 1 << 7,
	CONSTRUCTS = 1 << 8,
};

/* How a name or pattern is written to. */
enum store {
	STORE_NONE,
	STORE_EXISTING, /* whichever variable the name means */
	STORE_LOCAL,	/* it declares one in its scope */
	STORE_HOISTED,	/* it declares one in its function */
	STORE_DELETE,
};

struct node {
	struct node *parent, *first, *last, *next;
	const char *type;	   /* the grammar's name for it */
	const char *op;		   /* its operator, or the keyword of a declaration; or "" */
	struct scope *scope;	   /* where its names are looked up */
	const struct node *span;   /* once it has run, it is known to have run until the end of this */
	const struct node *loop;   /* the innermost one around it */
	struct variable *variable; /* of a name, or the one that a definition binds */
	const struct value *value;
	uint32_t start, end;
	uint32_t written_at; /* of a pattern: where the statement that writes it ends */
	enum node_kind kind : 8;
	enum role role : 4;
	enum store store : 3;
	bool opaque : 1; /* a pattern that is given a value that we cannot see */
	bool secret : 1; /* its value holds a key file, or the whole environment */
	enum trait traits : 16;
};

struct node_type {
	const char *names; /* with spaces between; NULL ends a table */
	enum node_kind kind;
	enum trait traits;
};

/* Parses `text`, which has the length of the unit's own. Tells the unit of syntax errors and comments. */
struct node *tree_parse(struct unit *unit, const TSLanguage *grammar, const struct node_type *types, const char *text);

/* Parents before their children. */
struct node *node_following(const struct node *node);

/* Children before their parents, which is the order in which code runs. It starts at node_deepest(root). */
struct node *node_deepest(struct node *node);
struct node *node_finishing_next(const struct node *node);

/* The first child in that role, or NULL. */
struct node *node_child(const struct node *node, enum role role);

static inline bool node_is(const struct node *node, const char *type)
{
	return node && node->type[0] == type[0] && strcmp(node->type, type) == 0;
}

static inline bool node_is_called(const struct node *node)
{
	return node->parent && node->parent->kind == NODE_CALL && node == node->parent->first;
}

static inline bool node_contains(const struct node *node, uint32_t at)
{
	return node && node->start <= at && at < node->end;
}

/* Tells the unit's quality measures about the tree. */
void tree_measure(struct unit *unit, struct node *root);
