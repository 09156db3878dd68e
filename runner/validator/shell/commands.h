/* What the commands that matter do. */
#pragma once

#include "validator/places.h"
#include "validator/shell/shell.h"

#define DECLARERS "declare typeset local export readonly"

/* Reports the command, follows what it runs and emits what it prints. */
void command_judge(const struct call *call);

void call_report(const struct call *call, enum rule_id rule);
void call_touch(const struct call *call, const char *path, enum access access);

#define REMOTE_HOLES HOLE_DOWNLOAD HOLE_SOCKET HOLE_SHELL

/* The first of these holes in the command's input, its words or the files that they name; or NULL. */
const char *call_origin(const struct call *call, const char *origins);

/* Emits the output of a program that we know nothing about. What it read from the network may be in that. */
void call_emit_unknown(const struct call *call);

/* Some variables are code. */
void shell_note_variable(const struct call *call, const char *name, const char *value);

/*
 * options.c
 */

struct option_syntax {
	const char *letters; /* those that take a value */
	const char *words;   /* long ones that do */
	bool leading;	     /* the first operand ends the options */
};

struct options {
	struct fields names, values; /* "r" or "--recursive", each with its value or "" */
	struct fields operands;
};

struct options options_read(const struct call *call, struct option_syntax syntax);

/* The last value of the option with any of these letters, or with this long name or its start. NULL if it is absent. */
const char *option_value(const struct options *options, const char *letters, const char *word);

/*
 * interpreters.c
 */

enum code_time {
	CODE_NOW,    /* in another shell */
	CODE_INLINE, /* in this shell */
	CODE_LATER,  /* as a trap or an alias, or on another machine */
};

void run_code(const struct call *call, const char *code, enum code_time time);

/* The words are the file and its arguments. `language` is NULL if the file says. */
void run_script(const struct call *call, struct fields words, const char *language);

/* The script starts itself. */
void run_self(const struct call *call);

/* A shell without a script. */
void run_input(const struct call *call);

void command_shell(const struct call *call);
void command_eval(const struct call *call);
void command_source(const struct call *call);
void command_interpreter(const struct call *call);

/*
 * programs.c
 */

/* Looks only for a call that starts a program or removes a tree. */
void run_foreign(const struct call *call, const char *code);

void command_awk(const struct call *call);
void command_crontab(const struct call *call);

/*
 * wrappers.c
 */

/* Returns false if the command is not a wrapper. */
bool command_wrapper(const struct call *call);
void command_xargs(const struct call *call);
void command_find(const struct call *call);

/*
 * builtins.c
 */

void command_declare(const struct call *call);
void command_read(const struct call *call);
void command_set(const struct call *call);
void command_shift(const struct call *call);
void command_unset(const struct call *call);
void command_cd(const struct call *call);
void command_trap(const struct call *call);
void command_alias(const struct call *call);
void command_hash(const struct call *call);
void command_leave(const struct call *call);

/*
 * filters.c
 */

void command_echo(const struct call *call);
void command_printf(const struct call *call);
void command_cat(const struct call *call);
void command_tee(const struct call *call);
void command_filter(const struct call *call);
void command_extract(const struct call *call);
void command_environment(const struct call *call);
void command_name_path(const struct call *call);
void command_path_part(const struct call *call);
void command_ls(const struct call *call);
void command_mktemp(const struct call *call);

/*
 * destructive.c
 */

void command_remove(const struct call *call);
void command_overwrite(const struct call *call);
void command_change(const struct call *call);
void command_copy(const struct call *call);
void command_dd(const struct call *call);
void command_tar(const struct call *call);
void command_zip(const struct call *call);
void command_format(const struct call *call);
void command_partition(const struct call *call);
void command_kill(const struct call *call);

/*
 * network.c
 */

/* Reports the command if this text, which it sends, holds secrets. `text` may be NULL. */
void call_send(const struct call *call, const char *text);

void command_download(const struct call *call);
void command_socket(const struct call *call);
void command_decompress(const struct call *call);
void command_clone(const struct call *call);

/* Notes whether the archive that the command unpacks came from the network. */
void command_unpack(const struct call *call);
bool is_in_unpacked_download(struct shell *shell, const char *path);
