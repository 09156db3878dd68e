#include "report/formats/validator_sarif.h"

#include "base/json.h"
#include "base/text.h"
#include "config.h"
#include "report/formats/sarif_log.h"
#include "validator/rules.h"

static const struct {
	const char *level, *score;
} grades[] = {
	[RISK_LOW] = { "note", "2.0" },
	[RISK_MEDIUM] = { "warning", "5.5" },
	[RISK_HIGH] = { "error", "8.0" },
};

/* Code that was not judged must not read as clean, so these are results too. */
static const struct rule failures[] = {
	{ "syntax-error", RISK_HIGH, .reason = "is not valid in its language", .fix = "Correct the syntax." },
	{ "not-checked", RISK_HIGH, .reason = "could not be checked in full",
	  .fix = "Remove the cause that the message names." },
};

static json_t *describe(const struct rule *rule)
{
	json_t *text = json_from_format("The code %s.", rule->reason);
	json_t *properties = json_pack("{s[s] ss}", "tags", "security", "security-severity", grades[rule->risk].score);

	if (rule->cwe)
		json_array_append_new(json_object_get(properties, "tags"),
				      json_from_format("external/cwe/cwe-%d", rule->cwe));
	return json_pack("{ss s{sO} s{so} s{ss} s{ss} so}", "id", rule->id, "shortDescription", "text", text,
			 "fullDescription", "text", text, "help", "text", rule->fix, "defaultConfiguration", "level",
			 grades[rule->risk].level, "properties", properties);
}

static void add_result(json_t *list, const json_t *result, const char *rule, enum risk risk, const json_t *place,
		       const char *message)
{
	json_t *location = sarif_location(json_get_text(result, "path", "-"), json_get_int(place, "line", 1));

	json_object_set_new(json_object_get(json_object_get(location, "physicalLocation"), "region"), "startColumn",
			    json_integer(json_get_int(place, "column", 1)));
	json_array_append_new(list, json_pack("{ss ss so s[o]}", "ruleId", rule, "level", grades[risk].level, "message",
					      sarif_message(message), "locations", location));
}

static void add_results(json_t *list, const json_t *result)
{
	const json_t *errors = json_object_get(json_object_get(result, "syntax"), "errors"), *each;
	size_t i;

	json_array_foreach (errors, i, each)
		add_result(list, result, failures[0].id, RISK_HIGH, each, json_get_text(each, "message", ""));
	if (!json_get_bool(result, "complete", false) && json_array_size(errors) == 0)
		add_result(list, result, failures[1].id, RISK_HIGH, NULL, json_get_text(result, "reason", ""));
	json_array_foreach (json_object_get(result, "findings"), i, each)
		add_result(list, result, json_get_text(each, "rule", ""), risk_of(each), each,
			   json_get_text(each, "message", ""));
}

json_t *validator_sarif(const json_t *results)
{
	json_t *described = json_array(), *found = json_array();

	for (enum rule_id rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
		json_array_append_new(described, describe(&rules[rule]));
	for (size_t i = 0; i < COUNT_OF(failures); i++)
		json_array_append_new(described, describe(&failures[i]));
	for (size_t i = 0; i < json_array_size(results); i++)
		add_results(found, json_array_get(results, i));
	return sarif_log(json_pack("{s{s{ss ss so}} ss so}", "tool", "driver", "name", "sandproof validate", "version",
				   SANDPROOF_VERSION, "rules", described, "columnKind", "unicodeCodePoints", "results",
				   found));
}
