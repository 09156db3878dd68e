/*
 * A line of shell that runs inside another sandbox just before the program. It finds that sandbox's own interpreter,
 * and prints a mark, by which we tell a launcher that failed from a program that did. Output is held back until the
 * mark has come, and the mark is taken out of it.
 */
#pragma once

#include "target/command/launcher.h"

/* A zeroed struct is a run without one. */
struct start_mark {
	char mark[17];
	bool holding; /* the output so far is in the result, whatever `io` says */
	struct exec_io io;
	size_t cap, searched;
};

/* Adds the words that stand before a plain command, or in place of the interpreter of `language` if that is set. */
int start_mark_make(struct start_mark *start_mark, const struct target *target, const struct language *language,
		    const char *folder, struct strv *words, struct error *err);

/* In place of streams_attach. */
void start_mark_attach(struct start_mark *start_mark, struct streams *streams, const struct exec_io *io, size_t cap,
		       struct exec_result *result);

/* Call it after each round of the streams, and after draining them. */
void start_mark_listen(struct start_mark *start_mark, struct streams *streams);

/* If the launcher has ended, saying that the sandbox has no shell: forgets that, for a start without the start mark. */
bool start_mark_withdraw(struct start_mark *start_mark, struct streams *streams);

/* Lets go of any output that is still held. Fails if the launcher failed and the mark never came. */
int start_mark_finish(struct start_mark *start_mark, struct streams *streams, struct error *err);
