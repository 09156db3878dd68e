/* What the commands that run code have in common: exec, task, batch and mcp. */
#pragma once

#include "agent/chat.h"
#include "base/units.h"
#include "cli/command.h"
#include "service/executor.h"

#define LARGEST_INPUT GIB

/* With limit_flags, for setup_open; which also reads --validate, where a command has it. */
extern const struct flag execution_flags[];

/* For setup_read_submission and execution_save_files. */
extern const struct flag file_flags[];

/* For args_session_bounds. */
extern const struct flag session_flags[];

/* For setup_open and setup_read_warm. */
extern const struct flag fork_flags[];

/* For model_read_flags. */
extern const struct flag model_flags[];

struct setup_defaults {
	const char *command;
	const char *target;    /* unless a flag names another; NULL is `native` */
	bool passes_variables; /* those of `pass_to_sandbox` */
};

/* Options for executors, and all that those borrow. A zeroed struct is empty. */
struct setup {
	struct executor_options options;
	struct target *target;
	json_t *policy;
	struct audit_log *audit;
	struct job usual;
	struct strv keep_warm, preload;
};

int setup_open(const struct args *args, const struct setup_defaults *defaults, struct setup *setup, struct error *err);

/* Reads --warm and --preload, and gives the executors a pool if the target is that. `usual_languages` is one name, or
 * "all". */
int setup_read_warm(const struct args *args, const char *usual_languages, struct setup *setup, struct error *err);

/* Adds what one --file names. It says what it leaves out of a folder. */
int execution_add_input(struct job *job, const char *setting, struct error *err);

int setup_read_collect(const struct args *args, const struct setup *setup, struct strv *patterns, struct error *err);

/* Makes a submission that lacks only its program. */
int setup_read_submission(const struct args *args, const struct setup *setup, struct submission *submission,
			  struct error *err);

void setup_close(struct setup *setup);

#define AUTO_SETUP __attribute__((cleanup(setup_close)))

/* Saves a result's files, if it has any and the flags ask for that, and says what happened. */
int execution_save_files(const struct args *args, const json_t *result, struct error *err);

/* cli_say, for each line. */
void execution_say_lines(const char *text);

/* Reads a FIELD_SIZE, FIELD_DURATION or FIELD_NUMBER. Leaves `*amount` alone if the flag was not given. */
int args_amount(const struct args *args, const char *name, enum field_type unit, double least, double *amount,
		struct error *err);

int args_session_bounds(const struct args *args, struct session_bounds *bounds, struct error *err);

/* Call it after setup_open. The key then leaves our environment, so that no program that we start inherits it. */
int model_read_flags(const struct args *args, struct chat_settings *settings, long *retries, struct error *err);

#define AUTO_CHAT_SETTINGS __attribute__((cleanup(chat_settings_free)))
