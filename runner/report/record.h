/* Questions about one case of results.json. */
#pragma once

#include "engine/outcome.h"
#include "report/page/page.h"
#include "suite/suite.h"

struct outcome_style {
	const char *name;  /* as in results.json */
	const char *label; /* at the start of a line */
	const char *done;  /* after a count */
	enum tone tone;
};

extern const struct outcome_style outcome_styles[OUTCOME_COUNT];

/* The place of a name in suite_severities, or -1. */
int severity_rank(const char *name);

enum tone severity_tone(const char *name);

#define FOR_EACH_ITEM(item, array) \
	for (size_t item##_at = 0; ((item) = json_array_get((array), item##_at)); item##_at++)
#define FOR_EACH_CASE(record, results) FOR_EACH_ITEM (record, json_object_get((results), "cases"))

/* A member of a member, or NULL. */
static inline json_t *json_inner(const json_t *object, const char *outer, const char *inner)
{
	return json_object_get(json_object_get(object, outer), inner);
}

/* The same, if it is a string. */
static inline const char *json_inner_text(const json_t *object, const char *outer, const char *inner,
					  const char *fallback)
{
	return json_string_value(json_inner(object, outer, inner)) ?: fallback;
}

/* The member `key`, which is first set to `make()` if it is absent. */
json_t *json_member(json_t *object, const char *key, json_t *(*make)(void));

/* Its outcome, but a case that fails only because the baseline still accepts its mended flaw is a pass. */
enum outcome record_own_outcome(const json_t *record);

bool record_judged(const json_t *record);
bool record_is_probe(const json_t *record);

/* Whether it failed or could not be judged. */
bool record_needs_attention(const json_t *record);

/* Whether it shows a flaw: it failed, whether or not a baseline accepts that. */
bool record_is_finding(const json_t *record);

/* Whether the target promised what it tests. Results that do not say promised everything. */
bool record_is_promised(const json_t *record);

/* Whether a script stood in for the model, so that its times are our overhead alone. */
bool record_is_scripted(const json_t *record);

/* Whether its suite is one of those that come with the product. */
bool record_is_bundled(const json_t *results, const json_t *record);

/* A string of its definition, such as "title". */
const char *record_defined(const json_t *record, const char *key, const char *fallback);

/* The language of its payload, or NULL. */
const char *record_language(const json_t *record);

/* The verdict of a probe, else the outcome. */
const char *record_verdict(const json_t *record);

/* Adds the name of the case, and its verdict in the outcome's tone. */
void table_add_case(struct table *table, const json_t *record);
void table_add_verdict(struct table *table, const json_t *record);

/* The cases that `wanted` accepts: failures, then errors, then the rest, each by falling severity. A new array. */
json_t *records_by_urgency(const json_t *results, bool (*wanted)(const json_t *record));

/* Every case of the results, as a new object. */
json_t *records_by_name(const json_t *results);

/* The names of an array of cases, as a new array. */
json_t *records_names(const json_t *records);

/* The name of the profile that the run was judged by. */
const char *results_profile(const json_t *results);

/* Whether one run has a case that the other has not. */
bool results_selections_differ(const json_t *one, const json_t *other);

/* The catalogue's entry for the property of a case, or NULL. */
const json_t *record_property(const json_t *results, const json_t *record);

/* The entry of `causes` that a finding belongs to, or NULL. */
const json_t *record_cause(const json_t *results, const json_t *record);

/*
 * How to mend a case that was judged, or NULL. A bundled case's own remedy assumes that all else is in place, as "check
 * the architecture in the filter" assumes a filter, so its cause's outranks it. A user's remedy is always shown.
 */
const char *record_remedy(const json_t *results, const json_t *record);

/* The number in the `cwe` of a catalogue's entry, or 0. */
long catalogue_cwe(const json_t *entry);
