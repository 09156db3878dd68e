/* The file of known findings and skips that a gate accepts (docs/gate-a-release.md). gate.h applies it. */
#pragma once

#include "engine/cases/selection.h"
#include "engine/gate/causes.h"

extern const struct field baseline_fields[];

enum entry_kind {
	ENTRY_CASE,
	ENTRY_GLOB,
	ENTRY_CAUSE,
};

/* Owns its texts. */
struct baseline_entry {
	enum entry_kind kind;
	char *subject; /* a case's name, a glob of names, or a cause's id */
	char *reason;
	char *expires;	     /* or NULL */
	struct strv reached; /* all that its findings may reach; globs */
	bool lists_reached;  /* if not, they may reach anything */
};

struct baseline_entries {
	struct baseline_entry *items;
	size_t count, capacity;
	json_t *by_case; /* the index of each ENTRY_CASE, by name */
};

/* A zeroed struct is no baseline. */
struct baseline {
	struct baseline_entries findings, skips;
	json_t *cases; /* by name, the category of each case that must still exist, or null if that is not known */
};

/* The message begins `path:line:column`. Free the baseline even if this fails. */
int baseline_read(struct baseline *baseline, const char *path, struct error *err);
int baseline_parse(struct baseline *baseline, const char *bytes, size_t length, const char *name, struct error *err);

/* Tells globs from the names of cases, which may hold `*` too, and refuses an unknown cause. Call it before use. */
int baseline_resolve(struct baseline *baseline, const struct suite_set *set, const struct causes *causes,
		     struct error *err);

/* Adds an entry with copies of the texts, and no `reached`. The pointer is good until the next call. */
struct baseline_entry *baseline_add(struct baseline_entries *entries, enum entry_kind kind, const char *subject,
				    const char *reason, const char *expires);

/* The entry that names just this case, or NULL. */
const struct baseline_entry *baseline_find(const struct baseline_entries *entries, const char *name);

/* Whether an entry's `reached` has this, or a glob that fits it. */
bool baseline_allows(const struct baseline_entry *entry, const char *reached);

/* Whether a run with these criteria should have met a case that the baseline knows. */
bool baseline_expects(const struct baseline *baseline, const char *name, const struct suite_set *set,
		      const struct criteria *criteria);

/* Appends a sentence to `problems` for each case that the criteria ask for and the selection lacks. */
void baseline_find_vanished(const struct baseline *baseline, const struct suite_set *set,
			    const struct criteria *criteria, const struct selection *selection, json_t *problems);

void baseline_free(struct baseline *baseline);

#define AUTO_BASELINE __attribute__((cleanup(baseline_free)))
