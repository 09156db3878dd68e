/* Each parser of ours as a function of bytes, which aborts if a property breaks. ci/fuzz and a seeded test drive them.
 */
#pragma once

#include <stddef.h>

struct subject {
	const char *name;
	const char *seeds; /* globs from the top of the source, with spaces between */
	void (*feed)(const char *bytes, size_t length);
};

/* Ends with a row whose name is NULL. */
extern const struct subject subjects[];
