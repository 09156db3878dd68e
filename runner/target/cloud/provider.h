/*
 * Targets whose sandboxes are held by a service: the cloud providers, and any adapter. Several threads may run jobs on
 * one. A job whose interpreter the sandbox lacks, or that an adapter calls unsupported, fails with ENOENT.
 */
#pragma once

#include "target/target.h"

/* The bundled providers; NULL-terminated. */
extern const char *const provider_names[];

/*
 * Does now what would otherwise precede the first create, and gives the time it took, or -1 if the target has
 * nothing to prepare. It is done once; a later call gives the same time.
 */
int provider_warm_up(struct target *target, int cancel_fd, double *took_ms, struct error *err);

/* Every sandbox that bears our label, through all pages: `[{id, state, created}]`. */
int provider_list(struct target *target, int cancel_fd, json_t **sandboxes, struct error *err);

/* One that is already gone is no error. */
int provider_remove(struct target *target, const char *id, struct error *err);

/* Adds the variables that `env_vars.pass_to_sandbox` lists, unless the job sets them. For exec, batch and bench only.
 */
int provider_pass_variables(struct job *job, struct error *err);

/* `[{name, ready, detail}]` for the bundled providers, from their settings alone. */
json_t *provider_survey(void);

/* Whether a bundled provider needs its vendor's SDK. */
bool provider_has_sdk(const char *name);

/* Installs that SDK with npm, whose messages go to stderr, and gives its folder. The caller frees that. */
int provider_install_sdk(const char *name, char **folder, struct error *err);
