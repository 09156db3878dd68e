/* The rules that file each finding under one thing to fix (docs/promises.md, suites/causes.yaml). */
#pragma once

#include "engine/gate/case_result.h"

/* The keys of a file of causes. */
extern const struct field causes_fields[];

/* Each list holds globs of case names or properties. */
struct cause {
	const char *id, *title, *remedy;
	const json_t *flags;  /* the remedy in the words of each launcher that we know, by its program's name */
	struct strv cases;    /* a finding among these shows the cause */
	struct strv explains; /* once it is shown, findings among these belong to it too */
	struct strv breached; /* it applies only if each of these has a finding */
	struct strv held;     /* and if each of these was judged and has none */
};

/* In order of precedence. A zeroed struct has no rules. */
struct causes {
	json_t *source; /* the rules in normal form, which own the texts */
	struct cause *items;
	size_t count;
};

/* Adds the rules of a file. One with a known id takes that one's place; the others come before all earlier ones. */
int causes_add_file(struct causes *causes, const char *path, struct error *err);

/* Takes the rules that a results.json holds. Whatever is malformed in them matches nothing. */
void causes_from_json(struct causes *causes, json_t *rules);

void causes_free(struct causes *causes);

#define AUTO_CAUSES __attribute__((cleanup(causes_free)))

/* NULL if no rule has that id. */
const struct cause *causes_find(const struct causes *causes, const char *id);

/* Sets the `cause` of every finding. One that no rule takes is a cause by itself, under its own name. */
void causes_assign(const struct causes *causes, struct case_list *cases);

/* Whether a finding in this case would be enough to show the cause, or, with `or_follows`, could belong to it. */
bool cause_covers(const struct causes *causes, const char *id, const struct case_result *result, bool or_follows);

/*
 * Whether a finding has this cause, or could turn out to have it if the cases that have not run did. A shard cannot
 * know more, since the case that shows a cause may be in another shard.
 */
bool cause_may_hold(const struct causes *causes, const char *id, const struct case_result *finding,
		    const struct case_list *cases);
