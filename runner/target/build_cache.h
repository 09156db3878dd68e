/*
 * A compiler's cache, without a way for one job to leave anything for another.
 *
 * Once for each toolchain, a sandbox that holds nothing of any job compiles the common libraries. Its cache, the seed,
 * is kept in the user's cache folder. Each build is shown the seed read-only, and gets a cache of its own that starts
 * as links to the seed's files, and ends with the build's sandbox.
 */
#pragma once

#include "target/target.h"
#include "target/template.h"

/* The seed's folder, which it makes first if need be; NULL if there can be none, which only slows the build. */
char *build_cache_seed(struct target *target, struct template_values values, int cancel_fd);

/* Appends the shell commands that give a build its own cache. `seed` may be NULL. */
void build_cache_append_script(const struct build_cache *cache, const char *seed, struct buf *script);
