#include "engine/gate/findings.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/catalogue.h"

/* The findings of one cause: a stretch of the sorted array, worst first. */
struct group {
	const struct case_result *const *findings;
	size_t count;
	enum severity severity;
	enum impact impact;
	bool promised;
};

/* A finding with no severity counts as high, just as it always reaches the gate. */
static enum severity weight(const struct case_result *finding)
{
	return finding->severity == SEVERITY_NONE ? SEVERITY_HIGH : finding->severity;
}

static int by_cause_then_harm(const void *a, const void *b)
{
	const struct case_result *first = *(struct case_result *const *)a, *second = *(struct case_result *const *)b;

	return strcmp(first->cause, second->cause)	  ?:
	       second->promised - first->promised	  ?:
	       (int)weight(second) - (int)weight(first)	  ?:
	       (int)first->impact - (int)second->impact ?:
	       (first > second) - (first < second);
}

static int by_harm(const void *a, const void *b)
{
	const struct group *first = a, *second = b;

	return second->promised - first->promised	    ?:
	       (int)second->severity - (int)first->severity ?:
	       (int)first->impact - (int)second->impact	    ?:
	       (first->findings[0] > second->findings[0]) - (first->findings[0] < second->findings[0]);
}

static struct group take_group(const struct case_result *const *findings, size_t left)
{
	struct group group = { findings, 0, SEVERITY_LOW, IMPACT_FUNCTION, findings[0]->promised };

	for (; group.count < left && text_equal(findings[group.count]->cause, findings[0]->cause); group.count++) {
		const struct case_result *finding = findings[group.count];

		if (weight(finding) > group.severity)
			group.severity = weight(finding);
		if (finding->impact < group.impact)
			group.impact = finding->impact;
	}
	return group;
}

static json_t *describe_title(const struct cause *cause, const struct case_result *worst)
{
	if (cause)
		return json_from_text(cause->title);
	/* The title of a case says what should hold. */
	return worst->title ? json_from_format("Does not hold: %s", worst->title)
			    : json_from_format("The case %s fails", worst->name);
}

/* A launcher may stand behind wrappers, so any word of the target's command can be its name. */
static json_t *describe_remedy(const struct cause *cause, const struct group *group, const struct strv *command)
{
	const char *remedy = cause ? cause->remedy : NULL;

	for (size_t i = 0; !remedy && i < group->count; i++)
		remedy = group->findings[i]->remedy;
	for (size_t i = 0; cause && remedy && i < command->count; i++) {
		const char *program = path_name(command->items[i]), *flags = json_get_text(cause->flags, program, NULL);

		if (flags)
			return json_from_format("%s With %s: %s", remedy, program, flags);
	}
	return json_from_text(remedy);
}

static json_t *describe_group(const struct group *group, const struct causes *causes, const struct strv *command)
{
	const struct case_result *worst = group->findings[0];
	const struct cause *cause = causes_find(causes, worst->cause);
	AUTO_STRV struct strv names = { 0 }, reached = { 0 };
	bool accepted = group->promised;

	for (size_t i = 0; i < group->count; i++) {
		strv_add(&names, group->findings[i]->name);
		strv_extend(&reached, strv_array(&group->findings[i]->reached));
		accepted = accepted && (group->findings[i]->accepted || !group->findings[i]->promised);
	}
	strv_sort_unique(&reached);
	return json_pack("{so so ss ss so sb sb so so}", "id", json_from_text(worst->cause), "title",
			 describe_title(cause, worst), "impact", suite_impacts[group->impact], "severity",
			 suite_severities[group->severity], "remedy", describe_remedy(cause, group, command),
			 "promised", group->promised, "accepted", accepted, "cases", json_from_strv(&names), "reached",
			 json_from_strv(&reached));
}

static json_t *describe_causes(const struct case_list *cases, const struct causes *causes, const struct strv *command)
{
	AUTO_FREE const struct case_result **findings = xcalloc(cases->count + 1, sizeof(struct case_result *));
	AUTO_FREE struct group *groups = xcalloc(cases->count + 1, sizeof *groups);
	size_t count = 0, group_count = 0;
	const struct case_result *each;
	json_t *described = json_array();

	FOR_EACH_RESULT (each, cases)
		if (case_is_finding(each))
			findings[count++] = each;
	qsort(findings, count, sizeof(struct case_result *), by_cause_then_harm);
	for (size_t at = 0; at < count; at += groups[group_count++].count)
		groups[group_count] = take_group(findings + at, count - at);
	qsort(groups, group_count, sizeof *groups, by_harm);
	for (size_t i = 0; i < group_count; i++)
		json_array_append_new(described, describe_group(&groups[i], causes, command));
	return described;
}

static json_t *count_impact(const struct case_list *cases, enum impact impact)
{
	json_int_t total = 0, held = 0, breached = 0, promised = 0, broken = 0;
	const struct case_result *each;

	FOR_EACH_RESULT (each, cases) {
		if (each->impact != impact)
			continue;
		total++;
		held += case_ended_as(each, OUTCOME_PASS);
		breached += case_is_finding(each);
		promised += each->promised;
		broken += each->promised && case_is_finding(each);
	}
	return json_pack("{sI sI sI sI sI}", "held", held, "breached", breached, "unjudged", total - held - breached,
			 "promised", promised, "broken", broken);
}

json_t *findings_describe(json_t *results)
{
	const json_t *catalogues = json_object_get(results, "catalogues");
	json_auto_t *impacts = catalogue_index_impacts(json_object_get(catalogues, "properties"));
	AUTO_CAUSES struct causes causes = { 0 };
	AUTO_CASE_LIST struct case_list cases = { 0 };
	AUTO_STRV struct strv command = { 0 };
	json_t *counts = json_object(), *record;
	struct case_result *each;
	size_t index;

	json_to_strv(json_object_get(json_object_get(results, "target"), "command"), &command);
	causes_from_json(&causes, json_object_get(catalogues, "causes"));
	json_array_foreach (json_object_get(results, "cases"), index, record)
		case_result_set_record(case_list_add(&cases, record, json_object_get(record, "definition"), impacts),
				       record);
	causes_assign(&causes, &cases);
	FOR_EACH_RESULT (each, &cases) {
		json_set_text(each->record, "impact", suite_impacts[each->impact]);
		json_object_set_new(each->record, "promised", json_boolean(each->promised));
		if (each->cause)
			json_set_text(each->record, "cause", each->cause);
		else
			json_object_del(each->record, "cause");
	}
	json_object_set_new(results, "causes", describe_causes(&cases, &causes, &command));
	for (enum impact impact = 0; suite_impacts[impact]; impact++)
		json_object_set_new(counts, suite_impacts[impact], count_impact(&cases, impact));
	return counts;
}
