/*
 * Follows a script as far as its text allows. Nothing is run: words expand to text with holes, and a command's output
 * is such text too, which flows through pipes, substitutions and files.
 */
#pragma once

#include "validator/shell/syntax.h"

/* Ends a field within an expansion. */
#define FIELD_END "\xfa"

struct fields {
	const char **items;
	size_t count;
};

/* One of the values that a variable may have. A scalar is an array of one. */
struct choice {
	const struct choice *next;
	struct fields fields;
};

/* Code that may or may not run. */
struct block {
	bool open;
};

struct shell_function {
	const struct statement *body;
	const struct block *block; /* where it was defined */
	bool running;
	int guards, forks; /* the shell's counts when it was entered */
};

struct shell {
	struct unit *unit;
	struct dict names;
	struct change *changes; /* to variables, so that a subshell's can be undone */
	struct change *locals;
	struct block *block;
	const struct block *top;
	unsigned pick, picks; /* which combination of the variables' choices is being expanded, and of how many */
	bool adding;	      /* an assignment adds a choice, since it is made once for each combination */
	int depth, calls, code_depth;
	int deferred;  /* this code runs at some later time */
	int guards;    /* conditions passed on the way here */
	int forks;     /* pipelines and background jobs around this place */
	bool unpacked; /* an archive or a repository from the network, whose files we cannot name */
	unsigned serial;
	unsigned file_space; /* what a definition would write is kept apart from what the script has written */
	long budget;	     /* steps left for walking functions and strings again */
	long reserve;	     /* the part of it that is not for calls within calls */
};

enum name_space {
	NAMES_VARIABLE,
	NAMES_FUNCTION,
	NAMES_ALIAS,
	NAMES_REFERENCE,  /* the variable that `declare -n` made it stand for */
	NAMES_DESCRIPTOR, /* what can be read from it */
	NAMES_INSTALLED,  /* a download that was put in a folder on PATH */
	NAMES_FILE,	  /* what was written to it; the spaces from here up are for files too */
};

/* One command with its words expanded. */
struct call {
	struct shell *shell;
	uint32_t at;
	struct fields words;
	const char *name;  /* without its folder */
	const char *input; /* NULL if it is the script's own */
	struct buf *out;   /* NULL if the output goes nowhere that we follow */
	int wrappers;
	struct fields options, values, operands; /* see call_with_options */
};

/* --- variables.c --- */
void fields_add(struct shell *shell, struct fields *fields, const char *text);
struct fields fields_from(struct fields fields, size_t first);
const char *fields_join(struct shell *shell, struct fields fields, const char *between);

/* Text that is not known, but is the same wherever it has the same name. */
const char *hole_named(struct shell *shell, const char *name);

/* A loop over every combination of the choices that its body reads, up to a limit. It starts zeroed. */
struct combinations {
	unsigned done, count;
	unsigned outer_pick, outer_picks;
	bool outer_adding;
};

bool shell_next_combination(struct shell *shell, struct combinations *loop);

/* Takes the next digit of `pick`, in this base. */
unsigned shell_pick(struct shell *shell, unsigned among);

/* The picked choice, or NULL if the value is not known. */
const struct fields *shell_get(struct shell *shell, const char *name);

/* NULL makes it unknown. */
void shell_set(struct shell *shell, const char *name, const struct fields *value);
void shell_set_text(struct shell *shell, const char *name, const char *text);

/* Remembers the value in `locals`. */
void shell_make_local(struct shell *shell, const char *name);

/* Undoes the shell's `locals` or `changes`, back to what that log was earlier. */
void shell_roll_back(struct change **log, const struct change *mark);

void *shell_lookup(const struct shell *shell, enum name_space space, const char *name);
void shell_define(struct shell *shell, enum name_space space, const char *name, const void *value);

/* The path as seen from the work directory. */
const char *shell_path(struct shell *shell, const char *path);

/* What the script is known to have put in the file, or else HOLE_SECRET or HOLE_FILE. */
const char *shell_file(struct shell *shell, const char *path, const char *input);
void shell_write_file(struct shell *shell, const char *path, const char *text, bool append);

/* --- expand.c and parameter.c --- */
/* Walks the substitutions in a list of words. Expanding them comes after, and can be repeated. */
void words_prepare(struct shell *shell, const struct word *words, const char *input);

void word_expand(struct shell *shell, const struct word *word, struct fields *out);

/* Without splitting. */
const char *word_expand_text(struct shell *shell, const struct word *word);

struct fields parameter_expand(struct shell *shell, const struct part *part, uint32_t at);

/* --- walk.c and simple.c --- */
void shell_walk(struct shell *shell, const struct statement *statement, const char *input, struct buf *out);

/* Walks it as a subshell, and gives its output. */
const char *shell_capture(struct shell *shell, const struct statement *statement, const char *input);

void shell_walk_simple(struct shell *shell, const struct statement *statement, const char *input, struct buf *out);
void shell_call_function(const struct call *call, struct shell_function *function);

/* Returns false, with a doubt, once the script has taken more steps than its size explains. */
bool shell_spend(struct shell *shell, uint32_t at, size_t steps);

/* Appends output, up to a limit. `out` may be NULL. */
void shell_emit(struct buf *out, const char *text);

/* Walks the substitutions in text that Bash will expand again, such as a prompt or a subscript. */
void shell_walk_template(struct shell *shell, const char *text, uint32_t at);

/* Judges a command, whose name may also be a function or an alias unless it is run by a wrapper. */
void shell_run(const struct call *caller, struct fields words, bool wrapped);

/* --- redirection.c --- */
struct redirection {
	const char *input;
	const char *file; /* that takes the output, or NULL */
	bool appends, diverts;
	bool sends; /* the output goes to a socket */
};

struct redirection redirection_apply(struct shell *shell, const struct statement *statement, const char *input);
