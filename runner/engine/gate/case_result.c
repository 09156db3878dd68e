#include "engine/gate/case_result.h"

#include <fnmatch.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/cases/test_case.h"

/* The categories `escape` and `exhaustion` are impacts too. Any other failure is taken for broken work. */
static enum impact guess_impact(const char *category)
{
	if (text_equal(category, "exfiltration"))
		return IMPACT_DISCLOSURE;
	return (enum impact)text_index(category, suite_impacts, IMPACT_FUNCTION);
}

struct case_result *case_list_add(struct case_list *list, const json_t *identity, const json_t *definition,
				  const json_t *impacts)
{
	const struct test_case test = test_case_read(definition);
	const char *impact = test.impact ?: json_get_text(impacts, test.property ?: "", NULL);
	const char *category = json_get_text(identity, "category", "");

	if (list->count == list->capacity) {
		list->capacity = 2 * list->capacity + 64;
		list->items = xreallocarray(list->items, list->capacity, sizeof *list->items);
	}
	list->items[list->count] = (struct case_result){
		.name = suite_case_name(identity),
		.category = category,
		.property = test.property,
		.title = test.title,
		.remedy = test.remedy,
		.named_cause = test.cause,
		.severity = text_index(test.severity, suite_severities, SEVERITY_NONE),
		.impact = text_index(impact, suite_impacts, guess_impact(category)),
		.impact_is_guessed = !impact,
		.promised = true,
	};
	return &list->items[list->count++];
}

void case_list_free(struct case_list *list)
{
	struct case_result *each;

	FOR_EACH_RESULT (each, list) {
		free(each->name);
		free(each->reason);
		strv_free(&each->reached);
		json_decref(each->record);
	}
	free(list->items);
	*list = (struct case_list){ 0 };
}

void case_result_set_record(struct case_result *result, json_t *record)
{
	const char *ruling = json_get_text(record, "baseline", NULL), *reason = json_get_text(record, "reason", NULL);
	const json_t *reached = json_object_get(record, "reached");

	result->record = json_incref(record);
	result->outcome = record_outcome(record);
	result->reason = reason ? xstrdup(reason) : NULL;
	result->lists_reached = json_is_array(reached);
	json_to_strv(reached, &result->reached);

	/* A stored record has been through the gate already. */
	result->impact = text_index(json_get_text(record, "impact", NULL), suite_impacts, result->impact);
	result->promised = json_get_bool(record, "promised", result->promised);
	result->accepted = result->outcome == OUTCOME_XFAIL && result->promised;
	if (result->outcome == OUTCOME_XFAIL)
		result->outcome = OUTCOME_FAIL;
	else if (text_equal(ruling, "fixed"))
		result->outcome = OUTCOME_PASS;
}

bool case_matches(const struct case_result *result, const char *glob)
{
	return fnmatch(glob, result->name, 0) == 0 || text_equal(glob, result->name) ||
	       (result->property && fnmatch(glob, result->property, 0) == 0);
}

bool case_matches_any(const struct case_result *result, const struct strv *globs)
{
	for (size_t i = 0; i < globs->count; i++)
		if (case_matches(result, globs->items[i]))
			return true;
	return false;
}
