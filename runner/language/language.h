/* The languages that we run. A new one is a row in language.c. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct language {
	const char *name;
	const char *const *aliases;	 /* other spellings for --lang */
	const char *const *extensions;	 /* with the dot; the first names a program given as text */
	const char *const *commands;	 /* names of the interpreter, on PATH or in a shebang; the best first */
	const char *variable;		 /* the environment variable that chooses another interpreter */
	const char *const *syntax_check; /* arguments that check the file that follows them, without running it */
	const char *const *locate;	 /* arguments that make the interpreter print its own path */
	int64_t reserved_bytes;		 /* writable memory that it maps and never touches, which an rlimit counts */
};

/* Ends with a row whose name is NULL. */
extern const struct language languages[];

/* Each returns NULL if there is no such language. */
const struct language *language_named(const char *name);
const struct language *language_of_path(const char *path);
const struct language *language_of_shebang(const char *code);

/* By the name of an interpreter, with or without a folder or a version: "/usr/bin/python3.11". */
const struct language *language_of_command(const char *command);

/* Like language_named, with a message that gives the nearest spelling. */
int language_find(const char *name, const struct language **language, struct error *err);
