/* A language's real interpreter, in the sandbox, as the judge of syntax. It compiles the code and never runs it. */
#pragma once

#include <jansson.h>

#include "language/language.h"
#include "validator/channel.h"

/* A list, which starts as NULL and gains each language on first use. */
struct interpreter;

/*
 * Sets `*error` to `{line, column, message}`, where 0 is a place that the interpreter does not give, unless
 * the code is valid. Fails with ENOEXEC if the interpreter cannot be started at all.
 */
int interpreter_check(struct interpreter **list, const struct language *language, const char *path, const char *code,
		      size_t length, const struct deadline *deadline, json_t **error, struct error *err);

/* Lets each end by itself, where closing would kill it. */
void interpreter_finish(struct interpreter *interpreter);

void interpreter_close(struct interpreter *interpreter);
