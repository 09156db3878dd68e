/* From a task to a result: generate, validate, approve, execute, and go round again with what went wrong. */
#pragma once

#include "agent/generator.h"
#include "service/executor.h"

#define PIPELINE_USUAL_RETRIES 2

extern const struct field task_result_fields[];
extern const struct field task_statistics_fields[];

/* All of it is borrowed. */
struct task {
	struct brief brief;
	const struct chat_settings *model;
	const struct submission *submission; /* all but the program: limits, input, files, what to collect */
	long retries;			     /* attempts after the first */
	bool dry_run;			     /* stop once the code is found acceptable */
	int cancel_fd;

	/* Gets an attempt, with its code and validations. Returns NULL to run it, or else why not. NULL approves all.
	 */
	const char *(*approve)(void *context, const json_t *attempt);

	/* Optional: gets each attempt that is about to be followed by another. */
	void (*retrying)(void *context, const json_t *attempt);
	void *context;
};

/* Never fails: what went wrong is in the result, which the caller owns. */
json_t *pipeline_run(struct executor *executor, const struct task *task) NEVER_NULL;
