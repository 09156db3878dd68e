/* Finds a program on the host, and what else a sandbox must show for it to run. */
#pragma once

#include "base/strv.h"
#include "language/language.h"

struct toolchain {
	char *program;	   /* absolute; the same path inside the sandbox */
	struct strv paths; /* for `read_only`; empty for a program under /usr */
};

/* The language's interpreter: the one that its variable names, or else the first on PATH. Fails with ENOENT. */
int toolchain_for_language(const struct language *language, struct toolchain *toolchain, struct error *err);

/* Any command, by path or on PATH. Fails with ENOENT. */
int toolchain_for_command(const char *command, struct toolchain *toolchain, struct error *err);

void toolchain_free(struct toolchain *toolchain);

#define AUTO_TOOLCHAIN __attribute__((cleanup(toolchain_free)))
