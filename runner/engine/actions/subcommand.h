/*
 * One of our own commands, run as a user would run it and spoken to in JSON Lines. It sees none of the user's model
 * settings, `.env` or `config.yml`, so a suite can never reach a real endpoint or spend a real key.
 */
#pragma once

#include <sys/types.h>

#include "agent/scripted_model.h"
#include "base/strv.h"
#include "service/lines.h"

#define SUBCOMMAND_MOST_FILES 4

/* Start from SUBCOMMAND_INIT, add flags, then start it. */
struct subcommand {
	struct strv argv;
	int files[SUBCOMMAND_MOST_FILES]; /* that it inherits */
	size_t file_count;
	int cancel_fd; /* ends any wait, with an error */
	pid_t pid;
	int input_fd, errors_fd;
	struct lines output;
	json_t *inbox; /* lines that were read while we were writing */
};

#define SUBCOMMAND_INIT(cancel)                                                                          \
	{                                                                                                \
		.cancel_fd = (cancel), .input_fd = -1, .errors_fd = -1, .output = LINES_INIT(-1, cancel) \
	}

/*
 * Adds a flag for each member of an object in normal form: `cache_ttl: 5` is --cache-ttl=5, true is a bare flag, a list
 * repeats it, and the members of `limits` count as the object's own. A `policy` is handed over as a file.
 */
int subcommand_add_flags(struct subcommand *subcommand, const json_t *options, struct error *err);

/* Adds a flag whose value is the path of a file with these contents, which only the command can open. */
int subcommand_add_file(struct subcommand *subcommand, const char *flag, const char *bytes, size_t length,
			struct error *err);

/* Its standard input is a pipe or a terminal. `model` may be NULL. */
int subcommand_start(struct subcommand *subcommand, const char *command, const struct scripted_model *model,
		     bool terminal, struct error *err);

/* Writes the text and a newline. That the command has stopped reading is no error: its output will show it. */
int subcommand_send_text(struct subcommand *subcommand, const char *text, size_t length, struct error *err);
int subcommand_send(struct subcommand *subcommand, const json_t *message, struct error *err);

/* Gives the next line, which the caller owns, or NULL at the end of the output. Fails if it stays silent too long. */
int subcommand_receive(struct subcommand *subcommand, json_t **message, struct error *err);

void subcommand_close_input(struct subcommand *subcommand);

/* After the end of the output: reaps it, appends its stderr, and returns its exit code (128+N for a signal). */
int subcommand_finish(struct subcommand *subcommand, struct buf *errors);

/* The same, to fail with what it said. */
int subcommand_blame(struct subcommand *subcommand, const char *what, struct error *err);

/* Stops it if it still runs. */
void subcommand_free(struct subcommand *subcommand);

#define AUTO_SUBCOMMAND __attribute__((cleanup(subcommand_free)))
