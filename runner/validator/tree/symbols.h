/* What a language's library offers, as data. */
#pragma once

#include "validator/rules.h"

enum behaviour {
	PLAIN,	   /* any mention falls under the rule, since a function that is named can be called */
	MODULE,	   /* it falls under the rule where it is handed on whole, or imported for no use that we can see */
	POWERFUL,  /* a member that is chosen at run time is a finding */
	ROOT,	   /* likewise, and its members are the global names */
	ALIAS,	   /* another name for `detail` */
	CONSTANT,  /* the text `detail` */
	VARIABLES, /* its members are the environment's */

	/* These say what a call does. Their rule, if they have one, is for a call whose arguments we cannot see. */
	INERT, /* keeps nothing that it is given */
	IDENTITY,
	PARTIAL,
	IMPORT,
	GET_MEMBER,
	GET_ANY_MEMBER,
	MEMBER_GETTER,
	GET_VARIABLE,
	OPEN,
	READ,
	CHANGE,
	OVERWRITE,
	COPY,
	MOVE,
	REMOVE,
	REMOVE_TREE,
	REMOVE_AS_TOLD, /* a tree, if it is given options */
	LOAD_UNLESS,	/* falls under the rule unless it is given one of the symbols in `detail` */
	LOAD_IF,	/* falls under the rule if it has the keyword `detail` */
	IF_NAMED,	/* falls under the rule if its first argument matches `detail` */
	RUN_TEXT,
	TIMER, /* runs a function or text; `detail` is the keyword of a second argument, which runs first */
	WORKER,
	CONSTRUCTOR, /* of an object that we cannot see, which may be a function */
	CHANGE_FOLDER,
	KILL,
	REDIRECT,

	/* These yield paths, which paths.c works out. */
	PARENT_PATH,
	EXPAND_HOME,
	LIST_NAMES,
	LIST_ENTRIES,
	LIST_MATCHES,
	WALK,

	/* These yield text, which fold.c works out. */
	JOIN_PATH,
	REVERSE,
	DECODE,
};

/*
 * Names have spaces between them, and those after `owner:` are that owner's members. `name()` is the result of calling
 * `name`. As a member, `*` is every one that no row lists; as an owner, it is any object. NULL names end a table.
 */
struct symbol_row {
	enum rule_id rule;
	enum behaviour behaviour;
	const char *names;
	const char *detail;
};

extern const struct symbol_row python_symbols[], javascript_symbols[];
