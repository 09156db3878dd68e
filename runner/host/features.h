/*
 * What this machine has and lacks, with the fix for each lack. `doctor` prints it, and results.json keeps it. Looking
 * never fails: a feature that cannot be tried is one that is missing.
 */
#pragma once

#include "config/schema.h"

struct feature {
	char *name; /* as a case's `requires` spells it */
	bool present;
	char *detail;
	char *fix; /* NULL if it is present, or if nobody would add it to a host */
};

/* Owns all that it points to. A zeroed struct has no features. */
struct host {
	char *hostname, *user, *kernel, *machine;
	long cpus;
	struct feature *features;
	size_t feature_count;
};

/* The keys of host_to_json. */
extern const struct field host_fields[];

/* It also sweeps up what killed runs left, so call it before any worker starts. */
struct host host_examine(void);

/* For results.json, and for the way to a worker. */
json_t *host_to_json(const struct host *host);
struct host host_from_json(const json_t *json);

/* NULL if there is none of that name. */
const struct feature *host_feature(const struct host *host, const char *name);

/* What is missing and how to fix it, or NULL if nothing is. The caller frees it. */
char *host_lack(const struct host *host, const char *name);

/* The same, for all that our sandbox and the arena cannot do without. */
char *host_lack_for_sandbox(const struct host *host);

/* A folder beneath /usr that nothing needs, which an arena can therefore cover with a decoy; or NULL. */
const char *host_unused_system_folder(void);

void host_free(struct host *host);

#define AUTO_HOST __attribute__((cleanup(host_free)))
