/*
 * All that sandproof knows of a language is in its descriptor: how to find its tool, run a program, keep an
 * interpreter waiting and wrap a probe. This folder only describes; target/ and probe/ act on it. Descriptors last for
 * the life of the process, and are compared by address.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

#define WARM_HOOK_FOLDER "/code/.warm" /* in the sandbox */

/* Code that an interpreter loads as it starts, and that holds it until a job arrives. See target/pool/warm.h. */
struct warm_hook {
	const char *variable, *value; /* "NAME=", and what makes the interpreter load the hook */
	struct hook_file {
		const char *path, *bytes;
		size_t length;
	} files[2];
	/* Optional: whether this program could tell that it was held, and so must start cold. */
	bool (*would_notice)(const struct buf *code, size_t argument_count);
};

/* How a probe's settings reach its prelude. */
enum prelude_style {
	PRELUDE_JSON,  /* as JSON, which is also a literal of the language */
	PRELUDE_SHELL, /* as assignments */
};

struct language {
	const char *name;
	const char *title;	       /* for people */
	const char *const *aliases;    /* other spellings for --lang */
	const char *const *extensions; /* with the dot; the first names a program given as text */

	/* Finding its tool. */
	const char *const *commands; /* its names, on PATH or in a shebang; the best first */
	const char *variable;	     /* the environment variable that chooses another */
	const char *const *locate;   /* arguments that make it print its own path */

	/* Running. */
	int64_t reserved_bytes;		 /* writable memory that it maps and never touches, which an rlimit counts */
	const struct warm_hook *warm;	 /* NULL if its jobs always start cold */
	const char *const *syntax_check; /* arguments that check the file that follows them, without running it */

	/* Probes. */
	const char *prelude; /* its file in payloads/; NULL if probes cannot be written in it */
	enum prelude_style prelude_style;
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
