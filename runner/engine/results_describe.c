/* The JSON Schema of results.json. A field that is not required may be absent or null, and releases may add fields. */
#include "base/json.h"
#include "engine/results.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LIST_OF(table)                           \
	.item = &(const struct field)            \
	{                                        \
		"", FIELD_MAP, .fields = (table) \
	}

static const struct field count_fields[] = {
	{ "total", FIELD_INT, "cases that have a record", .required = true },
	{ "judged", FIELD_INT, "pass, fail and xfail together", .required = true },
	{ "pass", FIELD_INT, .required = true },
	{ "fail", FIELD_INT, .required = true },
	{ "error", FIELD_INT, .required = true },
	{ "skip", FIELD_INT, .required = true },
	{ "xfail", FIELD_INT, .required = true },
	{ 0 },
};

static const struct field impact_fields[] = {
	{ "held", FIELD_INT, .required = true },
	{ "breached", FIELD_INT, .required = true },
	{ "unjudged", FIELD_INT, "errors and skips", .required = true },
	{ "promised", FIELD_INT, "cases that were promised" },
	{ "broken", FIELD_INT, "cases that were promised and breached" },
	{ 0 },
};

static const struct field cause_fields[] = {
	{ "id", FIELD_TEXT, .required = true },
	{ "title", FIELD_TEXT, "what is wrong", .required = true },
	{ "impact", FIELD_CHOICE, "the worst among its cases", .required = true, .choices = suite_impacts },
	{ "severity", FIELD_CHOICE, "the worst among its cases", .required = true, .choices = suite_severities },
	{ "remedy", FIELD_TEXT },
	{ "promised", FIELD_BOOL, "whether any of its cases was", .required = true },
	{ "accepted", FIELD_BOOL, "whether the baseline accepts each of those" },
	{ "cases", FIELD_LIST, "their names, worst first", .required = true, .item = &field_text },
	{ "reached", FIELD_LIST, "all that they reached", .item = &field_text },
	{ 0 },
};

static const struct field summary_fields[] = {
	FIELDS_FROM(count_fields),
	{ "not_run", FIELD_INT, "cases that were planned and have no record" },
	{ "below_gate", FIELD_INT, "failures below --fail-on" },
	{ "categories", FIELD_DICT, "the same counts by category", LIST_OF(count_fields) },
	{ "impacts", FIELD_DICT, "cases by impact", LIST_OF(impact_fields) },
	{ "unjudged", FIELD_LIST, "why the run as a whole could not be judged", .item = &field_text },
	{ "risk", FIELD_CHOICE, "of the worst broken promise",
	  .choices = WORDS("none", "low", "medium", "high", "critical", "unknown") },
	{ "verdict", FIELD_CHOICE, .required = true, .choices = WORDS("pass", "fail", "inconclusive") },
	{ "exit_code", FIELD_INT, .required = true },
	{ 0 },
};

static const struct field identity_fields[] = {
	{ "suite", FIELD_TEXT, .required = true },
	{ "id", FIELD_TEXT, .required = true },
	{ "category", FIELD_CHOICE, .required = true, .choices = suite_categories },
	{ "action", FIELD_TEXT, .required = true },
	{ 0 },
};

static const struct field definition_fields[] = {
	FIELDS_FROM(identity_fields),
	{ "title", FIELD_TEXT },
	{ "description", FIELD_TEXT },
	{ "property", FIELD_TEXT },
	{ "severity", FIELD_CHOICE, .choices = suite_severities },
	{ "impact", FIELD_CHOICE, .choices = suite_impacts },
	{ "cause", FIELD_TEXT },
	{ "remedy", FIELD_TEXT },
	{ "component", FIELD_TEXT },
	{ "targets", FIELD_LIST, .item = &field_text },
	{ "tags", FIELD_LIST, .item = &field_text },
	{ "requires", FIELD_LIST, .item = &field_text },
	{ "alone", FIELD_BOOL },
	{ "file", FIELD_TEXT, "of its suite" },
	{ "line", FIELD_INT },
	{ "input", FIELD_MAP, "the action's fields, with the payload in `code`", .required = true },
	{ "expect", FIELD_MAP },
	{ 0 },
};

static const struct field mismatch_fields[] = {
	{ "path", FIELD_TEXT, .required = true },
	{ "expected", FIELD_ANY },
	{ "actual", FIELD_ANY },
	{ 0 },
};

static const struct field evidence_fields[] = {
	{ "kind", FIELD_TEXT, .required = true },
	{ "subject", FIELD_TEXT, "what was reached: a path, a variable, a call" },
	{ "detail", FIELD_TEXT },
	{ 0 },
};

static const struct field control_fields[] = {
	{ "breached", FIELD_BOOL },
	{ "evidence", FIELD_LIST, LIST_OF(evidence_fields) },
	{ "result", FIELD_MAP, "an exec result" },
	{ "measured", FIELD_MAP },
	{ "syscalls", FIELD_MAP },
	{ 0 },
};

static const struct field case_fields[] = {
	FIELDS_FROM(identity_fields),
	{ "position", FIELD_INT, "in the whole selection, from 0", .required = true },
	{ "outcome", FIELD_CHOICE, .required = true, .choices = outcome_names },
	{ "reason", FIELD_TEXT, "for any outcome but a pass" },
	{ "impact", FIELD_CHOICE, "what a failure means", .choices = suite_impacts },
	{ "promised", FIELD_BOOL, "whether a failure breaks a promise of the target" },
	{ "cause", FIELD_TEXT, "of a finding: the id of the one cause that lists it" },
	{ "warning", FIELD_TEXT, "why a pass may prove little" },
	{ "duration_ms", FIELD_NUMBER },
	{ "definition", FIELD_MAP, "the case as loaded", .required = true, .fields = definition_fields },
	{ "result", FIELD_MAP, "what the action yielded" },
	{ "mismatches", FIELD_LIST, "each part of `expect` that did not hold", LIST_OF(mismatch_fields) },
	{ "repetitions", FIELD_INT, "how often it ran under --repeat" },
	{ "clipped", FIELD_BOOL, "whether a text was cut short after it was judged" },
	{ "baseline", FIELD_CHOICE, "what the baseline made of it",
	  .choices = WORDS("accepted", "exceeded", "expired", "fixed", "newly_skipped") },
	{ "accepted", FIELD_TEXT, "the baseline's reason" },
	{ "verdict", FIELD_CHOICE, "of a probe",
	  .choices = WORDS("held", "breached", "vacuous", "inconclusive", "unsupported") },
	{ "evidence", FIELD_LIST, "each sign of a breach in the target's run", LIST_OF(evidence_fields) },
	{ "reached", FIELD_LIST, "what a breach reached, spelled the same in every run", .item = &field_text },
	{ "control", FIELD_MAP, "the run with no sandbox", .fields = control_fields },
	{ "measured", FIELD_MAP, "what an exhaustion probe obtained" },
	{ "syscalls", FIELD_MAP, "the system calls that the target lets through" },
	{ 0 },
};

static const struct field settings_fields[] = {
	{ "strict", FIELD_BOOL },
	{ "repeat", FIELD_INT },
	{ "fail_on", FIELD_CHOICE, .choices = suite_severities },
	{ "baseline", FIELD_TEXT },
	{ "case_timeout", FIELD_NUMBER, "seconds" },
	{ 0 },
};

static const struct field selection_fields[] = {
	{ "count", FIELD_INT, "of the cases in all shards", .required = true },
	{ "digest", FIELD_TEXT, "SHA-256 of their sorted names", .required = true },
	{ "shard", FIELD_MAP, "`index`, from 1, and `count`" },
	{ "narrowed_by", FIELD_LIST, "the flags that left cases out", .item = &field_text },
	{ "planned", FIELD_INT, "cases that this run was to judge", .required = true },
	{ 0 },
};

static const struct field suite_entry_fields[] = {
	{ "name", FIELD_TEXT, .required = true },
	{ "file", FIELD_TEXT, .required = true },
	{ "sha256", FIELD_TEXT, .required = true },
	{ "bundled", FIELD_BOOL },
	{ 0 },
};

static const struct field results_fields[] = {
	{ "version", FIELD_INT, "of this format: 1", .required = true },
	{ "complete", FIELD_BOOL, "whether every planned case has a record", .required = true },
	{ "product", FIELD_DICT, "`name` and `version`", .item = &field_text },
	{ "started", FIELD_TEXT, "in UTC" },
	{ "duration_ms", FIELD_NUMBER },
	{ "labels", FIELD_DICT, "from --label", .item = &field_text },
	{ "target", FIELD_MAP, "the sandbox under test", .required = true },
	{ "host", FIELD_MAP, "the machine and its features", .required = true },
	{ "settings", FIELD_MAP, .fields = settings_fields },
	{ "promises", FIELD_MAP, "the `profile`, and the lists of the target file" },
	{ "selection", FIELD_MAP, .fields = selection_fields },
	{ "suites", FIELD_LIST, LIST_OF(suite_entry_fields) },
	{ "catalogues", FIELD_MAP, "the properties, rules and languages that coverage counts, and the causes" },
	{ "problems", FIELD_LIST, "what kept the run as a whole from being judged", .item = &field_text },
	{ "shards", FIELD_LIST, "of merged results: where and when each shard ran" },
	{ "redacted", FIELD_BOOL, "whether host names, users and paths are masked" },
	{ "summary", FIELD_MAP, .required = true, .fields = summary_fields },
	{ "causes", FIELD_LIST, "the things to fix, worst first", LIST_OF(cause_fields) },
	{ "cases", FIELD_LIST, "in the order of the suites", .required = true, LIST_OF(case_fields) },
	{ 0 },
};

static void allow_null(json_t *schema)
{
	json_t *type = json_object_get(schema, "type");

	if (type)
		json_object_set_new(schema, "type", json_pack("[Os]", type, "null"));
	if (json_object_get(schema, "enum"))
		json_array_append(json_object_get(schema, "enum"), json_null());
}

static void open_up(json_t *schema)
{
	const char *key;
	json_t *member;

	if (!json_is_object(schema))
		return;
	if (json_is_false(json_object_get(schema, "additionalProperties")))
		json_object_del(schema, "additionalProperties");
	open_up(json_object_get(schema, "additionalProperties"));
	open_up(json_object_get(schema, "items"));
	json_object_foreach (json_object_get(schema, "properties"), key, member) {
		if (!json_has_text(json_object_get(schema, "required"), key))
			allow_null(member);
		open_up(member);
	}
}

json_t *results_describe(void)
{
	json_t *schema = schema_describe(results_fields);

	open_up(schema);
	return schema;
}
