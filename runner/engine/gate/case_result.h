/* One case and what became of it, as a struct. Promises, causes and baselines decide on these, never on JSON. */
#pragma once

#include "engine/outcome.h"
#include "suite/suite.h"

/* Texts that are `const` are borrowed from the definition or the record, which must outlive this. */
struct case_result {
	char *name;
	const char *category;
	const char *property, *title, *remedy, *named_cause; /* each may be NULL */
	enum severity severity;
	enum impact impact;
	bool impact_is_guessed; /* from the category, since the case names neither an impact nor a known property */
	bool promised;

	json_t *record;	      /* as in results.json; NULL until the case has run */
	enum outcome outcome; /* before promises and a baseline have had their say, so never xfail */
	char *reason;	      /* of that outcome, or NULL */
	struct strv reached;
	bool lists_reached; /* only a probe can say what it reached */
	bool accepted;	    /* by a baseline */

	const char *cause; /* of a finding, once causes_assign has run */
};

/* Owns its items. A zeroed struct is empty. */
struct case_list {
	struct case_result *items;
	size_t count, capacity;
};

#define FOR_EACH_RESULT(each, list) for ((each) = (list)->items; (each) < (list)->items + (list)->count; (each)++)

/*
 * Adds a case that has not run. `identity` has its `suite`, `id` and `category`; `impacts` is an object that gives
 * the impact of each known property. The pointer is good until the next call.
 */
struct case_result *case_list_add(struct case_list *list, const json_t *identity, const json_t *definition,
				  const json_t *impacts);

void case_list_free(struct case_list *list);

#define AUTO_CASE_LIST __attribute__((cleanup(case_list_free)))

/* Keeps a reference to a record, fresh from a worker or stored, and reads it. */
void case_result_set_record(struct case_result *result, json_t *record);

static inline bool case_ended_as(const struct case_result *result, enum outcome outcome)
{
	return result->record && result->outcome == outcome;
}

static inline bool case_is_finding(const struct case_result *result)
{
	return case_ended_as(result, OUTCOME_FAIL);
}

/* Whether a glob fits the case's name or its property. */
bool case_matches(const struct case_result *result, const char *glob);
bool case_matches_any(const struct case_result *result, const struct strv *globs);
