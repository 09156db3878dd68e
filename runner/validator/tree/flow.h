/*
 * Works out what each expression of a Python or JavaScript program may be, in passes over the tree until nothing
 * changes, and reports the ones that are dangerous.
 *
 * Values are followed through variables. A library object that goes anywhere else (into a list, a field, an argument)
 * has escaped: from then on, any object that we know nothing about may be that one.
 */
#pragma once

#include "validator/tree/tree.h"
#include "validator/tree/values.h"

enum scope_kind {
	SCOPE_MODULE,
	SCOPE_FUNCTION,
	SCOPE_BODY, /* of a JavaScript function: its parameters' defaults do not see the `var`s in it */
	SCOPE_CLASS,
	SCOPE_BLOCK,
};

struct scope {
	enum scope_kind kind;
	struct scope *outer;
	struct scope *function; /* the function or module that runs it */
	const struct node *node;
	const struct node *outermost; /* the definition around it that stands at the top level */
	int depth;
};

struct call_site {
	const struct call_site *earlier;
	const struct node *call;
	int count; /* with the earlier ones */
};

struct variable {
	const char *name;
	struct scope *scope;
	const struct value *ever;   /* all that it is given anywhere */
	const struct value *latest; /* what it was last given in this pass, at `latest_at`; good until `latest_until` */
	uint32_t latest_at, latest_until;
	uint32_t bound_until; /* in this pass it surely has a value up to here */
	uint32_t first_write, last_write, first_top_read;
	uint32_t quiet_since;	      /* from here to its first write, the top level calls nothing */
	const struct node *home;      /* the widest span of a write */
	const struct node *parameter; /* its name in a signature, if it is one */
	const struct call_site *calls;
	int writes;
	int written_in_pass, guessed_in_pass;
	bool certain;	/* it hides a global of its name even before it is written */
	bool handed_on; /* it is read other than to be called, or for its items */
	bool shared;	/* a function other than its own writes it */
	bool secret;	/* see secrets.c */
	bool read, deleted, checked;
	const struct node *source; /* what it was last assigned from */
};

struct flow;

struct dialect {
	const struct symbol_row *symbols;
	bool index_is_member;
	const char *globals;	  /* the symbols that exist without an import; any other needs one, but in a fragment */
	const char *common_words; /* modules whose names are as likely to be a fragment's variables */
	const char *builtins;	  /* patterns of the names that need no definition */

	/* Sees each node after its parent: checks it, and marks the scopes and patterns among its children. */
	void (*declare)(struct flow *flow, struct node *node);

	/* Appends a name that is not plain ASCII, as the interpreter reads it. */
	void (*spell)(struct buf *out, const char *name, size_t length);

	/* Appends what a fragment of a string stands for. */
	void (*unescape)(struct flow *flow, const struct node *fragment, struct buf *out);

	/* The value of a NODE_IMPORT or NODE_SPECIAL. */
	const struct value *(*evaluate)(struct flow *flow, struct node *node);

	/* The language's own rules for a member. NULL leaves it to the common ones. */
	const struct value *(*member)(struct flow *flow, const struct node *at, const struct atom *owner,
				      const char *name);

	/* The value of importing this module; `call` is NULL for a statement. */
	const struct value *(*import)(struct flow *flow, const struct node *at, const char *module,
				      const struct atom *call);
};

struct flow {
	struct unit *unit;
	const struct dialect *dialect;
	struct values values;
	struct dict variables;
	struct scope *module;
	const struct value *escaped;
	const struct value *opened; /* modules whose members have become plain names, the last of them at `opened_at` */
	uint32_t opened_at;
	uint32_t last_top_call;	      /* where it ends, while the scopes are built */
	const char *folder;	      /* that the code last changed to, or NULL */
	bool maybe_opened;	      /* one of them only under some condition */
	const struct node *embedding; /* the call whose text is being judged as code */
	bool has_secrets;	      /* until then, secrets.c has nothing to follow */
	bool has_open_names;	      /* `import *` or `with` may define any name */
	int pass, pattern_depth;
	bool changed;
};

void flow_analyse(struct unit *unit, const struct dialect *dialect, struct node *root);

#define JOIN(flow, first, second) value_join(&(flow)->values, (first), (second))
#define VARIABLE_ENTRY(flow, space, name) dict_put(&(flow)->variables, (flow)->unit->region, (uintptr_t)(space), (name))

/* The value of a node that may be NULL or not yet known; never empty. */
static inline const struct value *flow_value(const struct flow *flow, const struct node *node)
{
	return node && node->value ? node->value : flow->values.unknown;
}

/* --- scopes.c --- */
/* Gives every node its scope and every name its variable. Returns false if scopes nest too deeply. */
bool scopes_build(struct flow *flow, struct node *root);

/* The new scope holds all of the node's children, until the caller says otherwise. */
struct scope *scope_open(struct flow *flow, const struct node *node, enum scope_kind kind);

/* Makes `pattern` (or NULL) a target that is written at the end of `writer`, and holds to the end of `span`. */
void scope_bind(struct node *pattern, enum store store, const struct node *writer, const struct node *span);

/* The same for one that is given a value that we cannot see. */
void scope_bind_parameter(struct node *pattern, const struct node *span);

/* Python's `global` and `nonlocal`. */
void scope_share(struct flow *flow, const struct node *name, bool global);

/* The name of a NODE_NAME or NODE_LABEL. */
const char *flow_spelling(struct flow *flow, const struct node *node);

const struct value *variable_read(struct flow *flow, const struct node *name);
void variable_write(struct flow *flow, const struct node *name, const struct value *value);

/* Counts, for the unit's quality, a name that is read and that nothing defines. */
void variable_check_defined(struct flow *flow, const struct node *name);

/* All that a variable of the module is ever given; NULL if there is no such variable. */
const struct value *variable_of_module(struct flow *flow, const char *name);

/* --- flow.c --- */
void flow_assign(struct flow *flow, const struct node *pattern, const struct value *value);

/* Makes the members of these modules plain names, as `import *` and `with` do. */
void flow_open(struct flow *flow, const struct node *at, const struct value *modules);

/* --- origins.c --- */
/* Like flow_value, but a parameter or a field, also within a string, is what the file is seen to give it. */
const struct value *flow_trace(struct flow *flow, const struct node *node);

void field_write(struct flow *flow, const char *name, const struct value *value);

/* `self`, `cls` or `this`. */
bool is_own_object(const struct node *node);

/* The variable by which a function is called, or NULL. */
const struct variable *function_variable(const struct node *function);

/* Unknown, but for a callback of `then`, `forEach` or `map`. */
const struct value *parameter_value(struct flow *flow, const struct node *parameter);

/* --- members.c --- */
const struct value *flow_member(struct flow *flow, const struct node *at, const struct value *owner, const char *name);

/* The same for a name that is computed. */
const struct value *flow_member_named(struct flow *flow, const struct node *at, const struct value *owner,
				      const struct value *names);

const struct value *flow_index(struct flow *flow, const struct node *node);

/* Report the symbols that are dangerous wherever they are named, and the modules that are so as a whole. */
#define flow_mention(...) flow_mention_as(__VA_ARGS__, PLAIN)
#define flow_mention_module(...) flow_mention_as(__VA_ARGS__, MODULE)
void flow_mention_as(struct flow *flow, const struct node *at, const struct value *value, enum behaviour behaviour);

/* The value goes where it cannot be followed. */
void flow_escape(struct flow *flow, const struct node *at, const struct value *value);

/* Checks the import against the policy. */
void flow_permit_import(struct flow *flow, const struct node *at, const char *module);

/* --- calls.c --- */
const struct value *flow_call(struct flow *flow, const struct node *call);

/* The argument at this position or with one of these keywords, or NULL. A spread stands for all from it on. */
const struct node *call_argument(struct flow *flow, const struct node *call, int position, const char *keywords);

/* Whether a call does nothing with this argument that we do not follow. */
bool call_consumes(struct flow *flow, const struct node *call, const struct node *argument);

/* --- effects.c --- */
/* Reports what a call of this symbol does, where that depends on its arguments. */
void effects_of_call(struct flow *flow, const struct node *call, const struct atom *function);

/* In `register(remove, path)` the path is what follows the function. Returns false if that is not the form. */
bool effects_of_deferred_call(struct flow *flow, const struct node *at, const struct atom *function);

void effects_of_method(struct flow *flow, const struct node *call, const struct atom *receiver, const char *method);

/* --- secrets.c --- */
/* Sees each node after its children. */
void secrets_follow(struct flow *flow, struct node *node);

/* --- fold.c: constant expressions --- */
const struct value *fold_concatenate(struct flow *flow, const struct value *left, const char *between,
				     const struct value *right, enum atom_kind kind);
const struct value *fold_binary(struct flow *flow, const char *op, const struct value *left, const struct value *right);
const struct value *fold_list(struct flow *flow, const struct node *first_item);

/* The item at this position of each list, or every item if it is negative. */
const struct value *fold_items(struct flow *flow, const struct value *lists, long position);

/* A constant that is cut or repeated; see HOLE_ALTERED. */
const struct value *fold_altered(struct flow *flow, const struct atom *atom);

const struct value *fold_call(struct flow *flow, const struct node *call, const struct symbol_row *row);
const struct value *fold_method(struct flow *flow, const struct node *call, const struct atom *receiver,
				const char *method);

/* --- paths.c --- */
const struct value *path_apply(struct flow *flow, enum behaviour behaviour, const char *path);

/* Each gives NULL for what yields no path. */
const struct value *path_member(struct flow *flow, const struct atom *owner, const char *name);
const struct value *path_method(struct flow *flow, const struct node *call, const struct atom *receiver,
				const char *method);

/* Each step of `os.walk` is a folder and two lists of names. */
const struct value *path_walk_item(struct flow *flow, const struct atom *walk, long position);
