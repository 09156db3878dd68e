/* What this machine supports, and what a case may require of it and of the target. */
#pragma once

#include "engine/action.h"

/* `{hostname, user, kernel, machine, cpus, features: {NAME: {present, detail, fix}}}`. Call it before any worker
 * starts. */
json_t *host_describe(void);

/* What is missing and how to fix it, or NULL if nothing is. The caller frees it. */
char *host_lack(const json_t *host, const char *feature);

/* The same, for all that our sandbox and the arena cannot do without. */
char *host_lack_for_sandbox(const json_t *host);

/* What `requires:` may name; NULL-terminated. */
const char *const *host_requirement_names(void);

/* Why the case cannot run on this host and target, or NULL if it can. The caller frees it. */
char *host_unmet_requirement(const struct action_context *context, const json_t *definition);

/*
 * Starts the target once, where cases will run it, and adds what it finds to its definition: `languages`,
 * `enforcement`, `version`, `overhead`, `procfs`, `routes`. If this fails, no case that uses the target can be judged,
 * and the message says why.
 */
int host_try_target(const json_t *host, struct target *target, int cancel_fd, struct error *err);

/* The host, with whether our sandbox is `ready` on it, its `enforcement` if so and the `error` if not. */
json_t *host_examine(const json_t *host);
