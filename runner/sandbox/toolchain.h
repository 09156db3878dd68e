/* Finds a program on the host, and what else a sandbox must show for it to run. */
#pragma once

#include "base/strv.h"
#include "language/language.h"

struct toolchain {
	char *program;	   /* absolute; the same path inside the sandbox */
	struct strv paths; /* for `read_only`; empty for a program under /usr */
};

/*
 * The language's interpreter or compiler: the one that its variable names, or else the first on PATH. If that is a
 * version manager's shim, it is run on the host, to learn what it stands for. Fails with ENOENT.
 */
int toolchain_for_language(const struct language *language, struct toolchain *toolchain, struct error *err);

/* Any command that a job names, by path or on PATH. It is never run here. Fails with ENOENT. */
int toolchain_for_command(const char *command, struct toolchain *toolchain, struct error *err);

/* Sandboxes can write to this resolved path, so no shim in it is ever run on the host. Call it before any thread
 * starts. */
void toolchain_distrust(const char *folder);

/* Whether a sandboxed program could have chosen the file: by writing it, or a link on the way to it. */
bool toolchain_is_distrusted(const char *path);

void toolchain_free(struct toolchain *toolchain);

#define AUTO_TOOLCHAIN __attribute__((cleanup(toolchain_free)))
