/* One program to run: an `exec` action, a line of a batch, or the flags of `exec`. */
#pragma once

#include "base/strv.h"
#include "config/limits.h"
#include "language/language.h"
#include "sandbox/sandbox.h"

#define JOB_CODE "{code}"

struct job_file {
	char *name; /* relative, and checked to stay inside the work directory */
	struct buf bytes;
	bool executable;
	bool in_code; /* it lies in the code folder, which the program cannot change, instead */
};

struct compile_options {
	struct limits limits;
	struct strv args;
};

extern const struct limits compile_limits_default;

/* Owns all that it points to. */
struct job {
	const struct language *language; /* NULL when `args` is the whole command */
	struct buf code;
	char *name;	   /* the program's file name; NULL for "main" and the language's extension */
	char *interpreter; /* NULL to have the target find the language's */
	struct strv args;  /* the program's arguments, or the whole command */
	struct strv env;   /* NAME=VALUE */
	struct buf input;  /* stdin; the caller puts it in its exec_io */
	struct job_file *files;
	size_t file_count;
	struct limits limits;
	struct compile_options compile;
	size_t placed_words;	      /* in so many of a command's first words, JOB_CODE stands for the code folder */
	char *wrapper;		      /* a shell script that is given the command as its arguments; or NULL */
	struct strv shown, shared;    /* absolute host paths that our own sandbox grants: read-only, and writable */
	struct sandbox_policy policy; /* also only for our own sandbox */
	bool compiled;		      /* `code` is a static executable, and there is no language; only in an arena */
	bool uncut;		      /* for a probe of a service: we must not cut the output in its place */
	bool bare;		      /* the interpreter starts with its own library only */
	bool alone;		      /* the caller runs no other job meanwhile */
	bool network;
	bool require_cgroup;
};

#define JOB_INIT                                                                   \
	{                                                                          \
		.limits = limits_default, .compile.limits = compile_limits_default \
	}

/* The lists of what a job is granted, such as `shown`, so that code which copies or compares jobs misses none. */
extern const size_t job_grant_count;
struct strv *job_grant(const struct job *job, size_t index) NEVER_NULL;

/* Starts an empty job with the limits and grants of `usual`. */
void job_inherit(struct job *job, const struct job *usual);

/* One value of `files`: text, or a map. */
extern const struct field job_file_field;

/* The members of `compile`. */
extern const struct field job_compile_fields[];

/* language, code, argv, args, stdin, env, files, limits, compile, network */
extern const struct field job_fields[];

/* Fills a job from an object in normal form. Limits that it does not name stay as they are; other keys are ignored. */
int job_from_json(struct job *job, const json_t *object, struct error *err);

/* Adds the strings of a member to the list. Fails if one holds a NUL. */
int job_read_words(const json_t *object, const char *key, struct strv *list, struct error *err);

/* Fails if it has arguments for a compiler, and no compiler. */
int job_check_compile(const struct job *job, struct error *err);

/* Fails if the name is absolute, leaves the work directory or is taken. */
int job_add_file(struct job *job, const char *name, const void *bytes, size_t length, bool executable,
		 struct error *err);

int job_add_variable(struct job *job, const char *name, const char *value, struct error *err);

/* The value that it gives a variable, named as "NAME="; or NULL. */
const char *job_variable(const struct job *job, const char *prefix);

/* The program's file name, which is none of the input files'. The caller frees it. */
char *job_program_name(const struct job *job) NEVER_NULL;

/* Appends all that decides what the job does, in a form that only this very program reads: for a hash, or for `launch`.
 */
void job_pack(const struct job *job, struct buf *out);
void job_pack_list(const struct strv *list, struct buf *out);

/* Fills an empty job, which must be freed even if this fails. */
int job_unpack(const struct buf *packed, struct job *job, struct error *err);

/* Whether the command is a file of the code folder, and so nothing to look for. */
bool job_runs_own_file(const struct job *job);

void job_files_free(struct job_file *files, size_t count);
void job_free(struct job *job);

#define AUTO_JOB __attribute__((cleanup(job_free)))
