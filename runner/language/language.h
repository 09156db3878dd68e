/*
 * All that sandproof knows of a language is in its descriptor: how to find its tool, build and run a program, keep
 * an interpreter waiting and wrap a probe. This folder only describes; target/ and probe/ act on it. Descriptors last
 * for the life of the process, and are compared by address.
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

/* Code that holds an interpreter as the parent of forked jobs, loaded as its warm_hook is. See target/pool/parent.h. */
struct fork_hook {
	struct hook_file file;
	const char *const *module_extensions;
	const char *const
		*settings; /* files and folders of the work directory that are read as it or a module starts */
};

/* Code that saves the figures which a program draws. See target/native/figures.h. */
struct figure_hook {
	struct hook_file file;	  /* as a session's driver imports it */
	const char *variable;	  /* for any other job: "NAME=", a list of folders that the interpreter searches ... */
	const char *startup_name; /* ... for a file of this name as it starts */
	const char *const *signs; /* words that suggest that a program draws */
};

/* How a probe's settings reach its prelude. */
enum prelude_style {
	PRELUDE_JSON,  /* as JSON, which is also a literal of the language */
	PRELUDE_SHELL, /* as assignments */
	PRELUDE_BLOCK, /* written over a block in the executable, which was built with the prelude as a header */
};

/* What a program's text decides. Either may be left NULL; the caller frees them. */
struct source_names {
	char *stem;  /* of the file that it must lie in */
	char *entry; /* {entry} */
};

/* Compiled libraries that every build would otherwise make again. See target/build_cache.h. */
struct build_cache {
	const char *variable; /* "NAME": tells the compiler the cache's folder */
	const char *fill;     /* a shell script that fills it; $1 is the tool */
};

struct language {
	const char *name;
	const char *title;	       /* for people */
	const char *const *aliases;    /* other spellings for --lang */
	const char *const *extensions; /* with the dot; the first names a program given as text */

	/* Finding its tool. */
	const char *const *commands; /* its names, on PATH or in a shebang; the best first */
	const char *variable;	     /* the environment variable that chooses another */
	const char *const *locate;   /* arguments that make it print its own path, if it can */
	const char *manager;	     /* a program that stands in for the tool, and answers `which` */
	const char *companion;	     /* a command without which the installation is only half there */
	const char *const *parts;    /* patterns for more of its prefix than bin and lib; only if the first is there */
	const char *const *settings; /* patterns for what it needs elsewhere on the host */

	/*
	 * Building and running. These three hold the placeholders of docs/languages.md, and a first word that is
	 * commands[0] stands for the tool. Without `run`, every target gives the program's path to the tool.
	 */
	const char *const *compile, *const *run;
	const char *const *environment; /* NAME=VALUE, for both; the job's own outrank them */
	void (*read_names)(const struct buf *code, struct source_names *names); /* optional */
	const struct build_cache *cache;
	int64_t reserved_bytes;		   /* writable memory that it maps and never touches, which an rlimit counts */
	const struct warm_hook *warm;	   /* NULL if its jobs always start cold */
	const struct fork_hook *fork;	   /* NULL if they cannot be forked; it needs `warm` and `figures` */
	const struct hook_file *session;   /* the program that runs a session's jobs, or NULL. See target/session.h. */
	const struct figure_hook *figures; /* or NULL */
	const char *unbuffered;		   /* the flag without which a kill would lose what it printed, or NULL */
	const char *buffering; /* "NAME=": a job that sets this variable has made its own choice about that */
	const char *calls;     /* a language whose installation its programs see too, or NULL */
	bool validated;	       /* the validator reads it */

	/* Probes. */
	const char
		*bare_flag;  /* makes the interpreter skip the installed packages, which can take longer than a probe */
	const char *prelude; /* its file in payloads/; NULL if probes cannot be written in it */
	enum prelude_style prelude_style;
	const char *const *probe_args; /* for the compiler */
};

/* Ends with a row whose name is NULL. */
extern const struct language *const languages;

/* Appends a row, which must last. Call it before any thread starts. Fails if the table is full. */
int language_add(const struct language *language, struct error *err);

/* Each returns NULL if there is no such language. */
const struct language *language_named(const char *name);
const struct language *language_of_path(const char *path);
const struct language *language_of_shebang(const char *code);

/* By both. Where they disagree, only the extension of a language that the validator reads outranks the shebang. */
const struct language *language_of_source(const char *path, const char *code);

/* The language itself if the validator reads it, and a model may therefore write in it. It takes NULL. */
const struct language *language_if_validated(const struct language *language);

/* By the name of an interpreter, with or without a folder or a version: "/usr/bin/python3.11". */
const struct language *language_of_command(const char *command);

/* Like language_named, with a message that gives the nearest spelling. */
int language_find(const char *name, const struct language **language, struct error *err);
