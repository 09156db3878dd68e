/*
 * Makes a job ready to run, any number of times. A target knows only plain commands and languages whose interpreter
 * takes the program's path. A job in any other language is built, if it needs that, and then becomes a command with
 * files. The build is a command too, with a sandbox and limits of its own on the same target.
 */
#pragma once

#include "target/collect.h"
#include "target/target.h"

/* Who runs the build. */
struct builder {
	int cancel_fd;
	/* NULL for the target itself. Otherwise it runs the job on that target some other way, as in an arena. */
	int (*run)(void *context, const struct job *job, struct exec_result *result, struct error *err);
	void *context;
};

/* It borrows the job that it was prepared from. A zeroed struct is empty. */
struct program {
	bool has_build;
	struct exec_result build;
	const char *failure; /* why the build gave nothing to run, or NULL */
	struct collection built;

	/* The rest is private. */
	const struct job *source;
	struct job job;
	struct strv command, environment;
	char *tool, *source_name;
};

/*
 * A program that does not compile is no error: `failure` is then set. It fails with ENOENT if the target lacks the
 * language, and with ECANCELED. The program must be freed in any case.
 */
int program_prepare(struct program *program, struct target *target, const struct job *job,
		    const struct builder *builder, struct error *err);

/* The job for one run, with `more_args` (or NULL) after its own. It is valid until the next call. */
const struct job *program_job(struct program *program, const struct strv *more_args) NEVER_NULL;

/* Adds `compile` to an exec result, if there was a build, and the status `compile_error` if that failed. */
void program_describe(const struct program *program, json_t *result);

void program_free(struct program *program);

#define AUTO_PROGRAM __attribute__((cleanup(program_free)))

#define STATUS_COMPILE_ERROR "compile_error"

/* An exec result with that status, and `compile`. */
extern const struct field program_result_fields[];

/* Fails, with how to mend that, if the target is known to lack the language's interpreter or compiler. */
int program_check_tool(const struct target *target, const struct language *language, struct error *err);
