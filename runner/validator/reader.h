/*
 * The child that parses. It can do nothing but allocate memory and answer on its socket, so hostile code that crashes
 * or stalls a parser costs one result. A zeroed struct has no child yet.
 */
#pragma once

#include <sys/types.h>

#include "validator/channel.h"
#include "validator/policy.h"

struct reader {
	pid_t pid;
	int fd;
	pid_t starter; /* from reader_prepare, or 0 */
	int starter_fd;
};

/*
 * For a caller that is about to start threads. A fork would copy the locks that those hold, so this forks now a process
 * that each child is copied from instead. The calling thread must outlive the reader.
 */
int reader_prepare(struct reader *reader, const struct policy *policy, struct error *err);

/* Starts the child if there is none, and hands it text from source_decode. The policy must always be the same. */
int reader_ask(struct reader *reader, const struct policy *policy, const struct language *language,
	       struct code_context context, const char *text, const struct deadline *deadline, struct error *err);

/* Gives the result of `analyse`. After a failure of either call, the next question starts a new child. */
int reader_answer(struct reader *reader, const struct deadline *deadline, json_t **analysis, struct error *err);

/* Returns the wait status of the child, if there was one. */
int reader_stop(struct reader *reader);

/* Stops the child, and what reader_prepare started. */
void reader_close(struct reader *reader);
