/*
 * Targets that are a command line: how a job is laid out in a folder, and the command that starts it. Each function
 * borrows the definition, and adds to a list of the caller's. An unknown placeholder fails with the nearest known one.
 */
#pragma once

#include "target/target.h"

struct launcher_places {
	const char *folder;    /* {dir}: empty, until the job is put there */
	const char *workspace; /* {workspace} */
	const char *scratch;   /* {scratch}: empty, for the launcher's own files */
	const char *name;      /* {name}: this run's alone */
};

/*
 * Writes the job into the folder, and adds the command that runs it there: {argv}. Returns where in `argv` the
 * interpreter, or a plain command's first word, stands.
 */
int launcher_stage(const struct job *job, const char *interpreter, const char *folder, struct strv *argv,
		   struct error *err);

/* Adds the target's command with its placeholders filled in; for a target without one, just `argv`. */
int launcher_expand(const struct target_definition *definition, const struct launcher_places *places,
		    const struct limits *limits, const struct strv *argv, struct strv *command, struct error *err);

/* The same for its `stop`, and for its `setup`, which comes before any run and so knows only the workspace. */
int launcher_expand_stop(const struct target_definition *definition, const struct launcher_places *places,
			 const struct limits *limits, struct strv *command, struct error *err);
int launcher_expand_setup(const struct target_definition *definition, const char *workspace,
			  const struct limits *limits, struct strv *command, struct error *err);

/* Sets `cwd` to where the target file says that its command starts, or leaves it. The caller frees it. */
int launcher_cwd(const struct target_definition *definition, const struct launcher_places *places, char **cwd,
		 struct error *err);

/* Whether the target's command or `cwd` has this placeholder, such as "{workspace}". */
bool launcher_mentions(const struct target_definition *definition, const char *placeholder);

/* Adds the few variables that a launcher on the real host gets. Keys in the caller's environment stay out. */
void launcher_environment(const struct target_definition *definition, struct strv *environment);

/* Adds the paths and names under which to look for a language's tool inside the target, the best first. */
void launcher_candidates(const struct target *target, const struct language *language, struct strv *candidates);

/* The interpreter that the target has for the language, as far as we know; the host's for NULL. The caller frees it. */
int launcher_interpreter(const struct target *target, const struct language *language, char **path, struct error *err);
