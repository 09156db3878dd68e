/* A language's real interpreter, in the sandbox, as the judge of syntax. It compiles the code and never runs it. */
#pragma once

#include <jansson.h>

#include "language/language.h"
#include "validator/channel.h"

struct interpreter;

/* Finds the interpreter, and starts nothing. Fails if there is none. */
int interpreter_open(const struct language *language, struct interpreter **interpreter, struct error *err);

/*
 * Sets `*mistake` to `{line, column, message}`, where 0 is a place that the interpreter does not give, or to NULL if
 * the code is valid. Fails with ENOEXEC if the interpreter cannot be started at all.
 */
int interpreter_check(struct interpreter *interpreter, const char *path, const char *code, size_t length,
		      const struct patience *patience, json_t **mistake, struct error *err);

void interpreter_close(struct interpreter *interpreter);
