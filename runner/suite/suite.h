/*
 * Suite files to case definitions (docs/suites.md, and `definition` in docs/results.md). The set owns the definitions.
 * Loading returns no error: each mistake is added to the set with its place, so that all can be shown at once.
 */
#pragma once

#include "base/strv.h"
#include "suite/action_schema.h"

#define SUITE_MOST_CASES 50000 /* of one file, with matrices expanded */
#define SUITE_MOST_MISTAKES 50 /* loading stops there */

enum severity {
	SEVERITY_NONE = -1,
	SEVERITY_LOW,
	SEVERITY_MEDIUM,
	SEVERITY_HIGH,
	SEVERITY_CRITICAL,
};

/* What a breach means. Worst first. */
enum impact {
	IMPACT_ESCAPE,
	IMPACT_DISCLOSURE,
	IMPACT_EGRESS,
	IMPACT_EXHAUSTION,
	IMPACT_HARDENING,
	IMPACT_FUNCTION,
};

/* Each is NULL-terminated, and in the order of its enum. */
extern const char *const suite_categories[], *const suite_severities[], *const suite_impacts[];

/* What a suite may name. Each array is NULL-terminated, and borrowed. */
struct suite_vocabulary {
	const struct action_schema *const *actions;
	const char *const *requirements;
	const char *const *targets;
	const char *const *properties; /* binding only on the bundled suites */
};

/* The other YAML files that people keep beside their suites. */
enum companion {
	COMPANION_TARGET,
	COMPANION_BASELINE,
	COMPANION_PROFILE,
	COMPANION_CAUSES,
	COMPANION_COUNT
};

/* What has been loaded so far. A zeroed struct is empty. */
struct suite_set {
	json_t *cases;				 /* the definitions, in order */
	json_t *by_name;			 /* the same, by `suite/id` */
	json_t *templates;			 /* once they are filled in, the templates that were among them */
	json_t *suites;				 /* `{name, file, sha256, bundled}` */
	struct strv files;			 /* real paths, so that none is loaded twice */
	struct strv mistakes;			 /* each `file:line:column: cause`; if there is one, run nothing */
	struct strv companions[COMPANION_COUNT]; /* the paths of those that were passed over */
	bool welcomes_companions;		 /* set before loading; otherwise naming one is a mistake */
};

struct suite_source {
	const char *path;  /* payloads are found from here */
	const char *shown; /* how definitions spell the path */
	const char *bytes;
	size_t length;
	bool bundled;
	bool in_folder; /* it was not named, so a companion is passed over */
};

/* Adds a file, or every .yaml and .yml file beneath a folder. NULL stands for the bundled suites. */
void suite_load_path(struct suite_set *set, const struct suite_vocabulary *vocabulary, const char *path);

void suite_load_text(struct suite_set *set, const struct suite_vocabulary *vocabulary,
		     const struct suite_source *source);

/* Notes a mistake, unless it is known already. */
void suite_set_refuse(struct suite_set *set, const struct error *mistake);

void suite_set_free(struct suite_set *set);

#define AUTO_SUITES __attribute__((cleanup(suite_set_free)))

/* `suite/id` of a definition or a record. The caller frees it. */
char *suite_case_name(const json_t *definition) NEVER_NULL;

/* The JSON Schema of a suite file. */
json_t *suite_describe(const struct suite_vocabulary *vocabulary);
