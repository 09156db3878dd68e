/* Lets `import` and `require` find the npm packages in a job's grants. */
#pragma once

#include "target/job.h"

/* Node looks here last, wherever the program lies. It is a link, so it opens nothing that the grants do not. */
#define PACKAGES_LINK "/node_modules"

/*
 * Where that leads, or NULL: the first folder in the job's NODE_PATH, which `import` would ignore; or else the first
 * `node_modules` that is granted, holds a grant or lies directly in one. The caller frees it.
 */
char *packages_folder(const struct job *job);
