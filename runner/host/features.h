/* What this machine has and lacks, with the fix for each lack. `doctor` prints it, and results.json keeps it. */
#pragma once

#include <jansson.h>

/*
 * A new `{hostname, user, kernel, machine, cpus, features: {NAME: {present, detail, fix}}}`. It also sweeps up what
 * killed runs left, so call it before any worker starts.
 */
json_t *host_describe(void);

/* What is missing and how to fix it, or NULL if nothing is. The caller frees it. */
char *host_lack(const json_t *host, const char *feature);

/* The same, for all that our sandbox and the arena cannot do without. */
char *host_lack_for_sandbox(const json_t *host);

/* A folder beneath /usr that nothing needs, which an arena can therefore cover with a decoy; or NULL. */
const char *host_unused_system_folder(void);
