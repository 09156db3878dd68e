/*
 * What every command shares: its flags, its help, and how it talks to the user. A command is a file that defines a
 * `struct command`, and a row in main.c. Its `run` returns the exit code, having said what went wrong with cli_fail.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/buf.h"
#include "base/strv.h"
#include "config/limits.h"

enum exit_code {
	EXIT_PASSED = 0,
	EXIT_FAILED = 1,
	EXIT_USAGE = 2,	   /* also bad input, or an empty selection */
	EXIT_UNJUDGED = 3, /* nothing failed, but something could not be judged */
};

struct flag {
	const char *name;  /* without dashes; NULL ends a table */
	const char *value; /* what help calls its value, or NULL if it takes none */
	const char *help;
	char letter;
};

struct args {
	struct strv operands;
	size_t before_dashes; /* how many operands came before "--"; all of them if there was none */
	struct strv names, values;
};

struct command {
	const char *name;
	const char *summary;	     /* NULL for a command that only the program itself starts */
	const char *usage;	     /* what follows the name; a line for each form */
	const char *examples;	     /* whole command lines, and "# " comments */
	const struct flag *flags[6]; /* tables, up to the first NULL */
	int (*run)(const struct args *args);
	void (*on_bad_flag)(const struct args *args); /* optional; gets the flags that could be read */
};

/* The commands of this executable, NULL-terminated. */
const struct command *const *command_table(void);

/* Runs the command line that follows the program's name, and returns the exit code. */
int cli_main(char *const *words);

/* Flags and operands may come in any order before "--". Every command takes --help. */
int args_parse(const struct command *command, char *const *argv, struct args *args, struct error *err);
void args_free(struct args *args);

bool args_has(const struct args *args, const char *name);

/* The last value that was given. */
const char *args_value(const struct args *args, const char *name, const char *fallback);

/* Adds every value that was given, split at any of the `separators` unless that is NULL. */
void args_values(const struct args *args, const char *name, const char *separators, struct strv *values);

/* Leaves `*number` alone if the flag was not given. */
int args_int(const struct args *args, const char *name, long least, long most, long *number, struct error *err);

/* --timeout, --memory and the other limits. */
extern const struct flag limit_flags[];
int args_limits(const struct args *args, struct limits *limits, struct error *err);

/* Appends a file of at most `most` bytes, or standard input if the path is "-". */
int cli_read(const char *path, size_t most, struct buf *out, struct error *err);

/* Prints "sandproof: " and one inert line on stderr. */
void cli_say(const char *format, ...) PRINTF_LIKE(1);

/* Says the error and returns `code`. */
int cli_fail(const struct error *err, int code);

/* Write to stdout, unbuffered. If that ever fails, the program says so at its end and does not exit 0. */
void cli_print(const char *text);
void cli_printf(const char *format, ...) PRINTF_LIKE(1);
void cli_print_json(const json_t *value);

/*
 * The same for either stream. After cli_catch_signals, a signal gives up a write that nobody reads; so commands write
 * through these, and never to the descriptors themselves.
 */
int cli_write(int fd, const void *bytes, size_t length);
void cli_write_json(int fd, const json_t *value);

/* The errno of the first failed write to stdout, or 0. */
int cli_output_error(void);

/* Whether `fd` is a terminal that wants colour. */
bool cli_colour(int fd);

/* The width of the terminal on stdout, or 0 if there is none. */
int cli_columns(void);

/* Blocks SIGINT, SIGTERM and SIGHUP, and returns a descriptor that is readable once one has come. */
int cli_catch_signals(struct error *err);

/* The signal that has come, or 0. It stays pending. */
int cli_caught_signal(void);
