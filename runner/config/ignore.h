/* Patterns as gitignore(5) describes them. Git itself is not run: a repository's settings can make it run anything. */
#pragma once

#include "base/strv.h"

/* Whether one pattern matches the file, or a folder that it is in. Nothing covers an empty path. */
bool ignore_covers(const char *pattern, const char *path);

/* Patterns, each with the folder that it was found in. A zeroed struct is empty. */
struct ignores {
	struct strv folders, patterns;
};

/* Adds the patterns that hold in a folder because of those above it. Returns false if it is in no repository. */
bool ignores_add_above(struct ignores *ignores, const char *folder);

/* Adds the folder's own patterns. A file that cannot be read has none. `folder` is a real path, in both functions. */
void ignores_add(struct ignores *ignores, const char *folder);

/* Drops all but the first `count` patterns. */
void ignores_truncate(struct ignores *ignores, size_t count);

/* Whether the last pattern that matches the path itself ignores it. The caller has asked about its folders. */
bool ignores_match(const struct ignores *ignores, const char *path, bool is_folder);

void ignores_free(struct ignores *ignores);
