/* What the commands that matter do. */
#pragma once

#include "validator/places.h"
#include "validator/shell/shell.h"

#define DECLARERS "declare typeset local export readonly"

/* A handler reports its command, follows what it runs and emits what it prints. Its options have been read. */
typedef void command_handler(const struct call *call);
command_handler command_judge;

void call_report(const struct call *call, enum rule_id rule);
void call_touch(const struct call *call, const char *path, enum access access);

#define REMOTE_HOLES HOLE_DOWNLOAD HOLE_SOCKET HOLE_SHELL

/* The first of these holes in the command's input, its words or the files that they name; or NULL. */
const char *call_origin(const struct call *call, const char *origins);

/* Emits the output of a program that we know nothing about. What it read from the network may be in that. */
void call_emit_unknown(const struct call *call);

/* Some variables are code. */
void shell_note_variable(const struct call *call, const char *name, const char *value);

/* --- options.c --- */
struct option_syntax {
	const char *letters; /* those that take a value */
	const char *words;   /* long ones that do */
	bool leading;	     /* the first operand ends the options */
};

/* The call with its words sorted: options, as "r" or "--recursive", each with its value or ""; and operands. */
struct call call_with_options(const struct call *call, struct option_syntax syntax);

/* The last value of the option with any of these letters, or with this long name or its start. NULL if it is absent. */
const char *option_value(const struct call *call, const char *letters, const char *word);

/* --- interpreters.c --- */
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

command_handler command_shell, command_eval, command_source, command_interpreter;

/* --- programs.c --- */
/* Looks only for a call that starts a program or removes a tree. */
void run_foreign(const struct call *call, const char *code);

command_handler command_awk, command_crontab;

/* --- wrappers.c --- */
/* Returns false if the command is not a wrapper. */
bool command_wrapper(const struct call *call);
command_handler command_xargs, command_find;

/* --- builtins.c --- */
command_handler command_declare, command_read, command_set, command_shift, command_unset, command_cd, command_trap,
	command_alias, command_hash, command_leave;

/* --- filters.c --- */
command_handler command_echo, command_printf, command_cat, command_tee, command_filter, command_extract,
	command_environment, command_name_path, command_path_part, command_ls, command_mktemp;

/* --- destructive.c --- */
command_handler command_remove, command_overwrite, command_change, command_copy, command_dd, command_tar, command_zip,
	command_format, command_partition, command_kill;

/* --- network.c --- */
/* Reports the command if this text, which it sends, holds secrets. `text` may be NULL. */
void call_send(const struct call *call, const char *text);

command_handler command_download, command_socket, command_decompress, command_clone;

/* Notes whether the archive that the command unpacks came from the network. */
command_handler command_unpack;
bool is_in_unpacked_download(struct shell *shell, const char *path);
