/* Where the program and its bundled files are, whether it was built in a checkout or installed anywhere. */
#pragma once

#include "base/memory.h"

enum bundle {
	BUNDLE_SUITES,
	BUNDLE_PAYLOADS,
	BUNDLE_PRESETS,
	BUNDLE_ADAPTERS,
	BUNDLE_FIXTURES,
	BUNDLE_PROGRAMS, /* the C payloads, as built */
};

/* The absolute path of the running executable. */
const char *paths_self(void) NEVER_NULL;

/* The absolute path of `name` in a bundled folder, or of the folder if `name` is NULL. The caller frees it. */
char *paths_bundled(enum bundle bundle, const char *name) NEVER_NULL;

/* For the front executable: where the whole program is. The caller frees it. */
char *paths_whole_program(void) NEVER_NULL;
