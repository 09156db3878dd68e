/*
 * Judges code without running it: its syntax, its dangers and its quality.
 *
 * A handle keeps its confined helpers between calls, so reuse it. It belongs to one thread of one process, which must
 * ignore SIGPIPE and outlive it. Opening one starts nothing.
 */
#pragma once

#include "base/buf.h"
#include "base/units.h"
#include "config/schema.h"
#include "language/language.h"

#define VALIDATOR_LARGEST_CODE (16 * MIB)

enum syntax_mode {
	SYNTAX_AUTO,	    /* the interpreter decides, or the parser where there is none */
	SYNTAX_PARSER,	    /* the parser decides */
	SYNTAX_INTERPRETER, /* the interpreter decides; without one the result is incomplete */
};

/* The names of the modes, in that order; NULL-terminated. */
extern const char *const syntax_mode_names[];

int syntax_mode_find(const char *name, enum syntax_mode *mode, struct error *err);

/* A zeroed struct is the default. */
struct validator_options {
	const json_t *policy; /* in the normal form of policy_fields, or NULL; it is copied */
	enum syntax_mode syntax;
	double timeout_s; /* for each piece of code; 0 for the default */
	int cancel_fd;	  /* a check gives up once this is readable; 0 for none */
};

extern const struct field policy_fields[];
extern const struct field validator_result_fields[];

/* Reads and checks a policy file. The caller owns `*policy`. */
int policy_read_file(const char *path, json_t **policy, struct error *err);

struct validator;

/* Fails if the policy names a rule that does not exist. `options` may be NULL. */
int validator_open(const struct validator_options *options, struct validator **validator, struct error *err);

/* Call it before any other thread starts, if one will. The calling thread must outlive the validator. */
int validator_prepare_for_threads(struct validator *validator, struct error *err);

/* Optional, before closing: waits for the interpreters to end, since the kernel credits no time for killed ones. */
void validator_finish(struct validator *validator);

/* Where code stands. Either member may be NULL. */
struct code_context {
	const char *path;    /* for the policy's exceptions: the operator's own name for the file, and never a job's */
	const char *earlier; /* from validator_remember: its names are in view, and its own findings do not count */
};

/*
 * Returns the result, which the caller owns. It never fails: code that could not be judged has `complete` and `safe`
 * false, and a `reason`. `path` is only a name, and may be NULL.
 */
json_t *validator_check_in(struct validator *validator, struct code_context context, const struct language *language,
			   const char *path, const char *code, size_t length) NEVER_NULL;
#define validator_check(validator, ...) validator_check_in((validator), (struct code_context){ 0 }, __VA_ARGS__)

/* Appends a job of a session that has run, wholly or in part. Leave out one that was refused or had a syntax error. */
void validator_remember(struct buf *earlier, const struct language *language, const char *code, size_t length);

/* The result for code that could not even be read. `language` and `path` may be NULL. */
json_t *validator_unread(const struct language *language, const char *path, const char *reason) NEVER_NULL;

void validator_close(struct validator **validator);

/* The gate: whether a result is both valid and safe. */
bool validator_accepts(const json_t *result);

/* Appends a line of plain text for each syntax error, high finding and reason for being incomplete. */
void validator_explain(const json_t *result, struct buf *out);
