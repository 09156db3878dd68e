#include "report/coverage.h"

#include "base/text.h"

/* A property has the status of the first row that one of its cases meets. */
static const struct {
	enum outcome outcome;
	const char *status;
} statuses[] = {
	{ OUTCOME_FAIL, "breached" }, { OUTCOME_XFAIL, "accepted" },   { OUTCOME_ERROR, "inconclusive" },
	{ OUTCOME_PASS, "held" },     { OUTCOME_SKIP, "unsupported" },
};

enum tone coverage_tone(const char *status)
{
	for (size_t i = 0; i < COUNT_OF(statuses); i++)
		if (text_equal(status, statuses[i].status))
			return outcome_styles[statuses[i].outcome].tone;
	return TONE_QUIET;
}

static const char *status_of(const json_t *records)
{
	const json_t *record;

	for (size_t i = 0; i < COUNT_OF(statuses); i++)
		FOR_EACH_ITEM (record, records)
			if (record_own_outcome(record) == statuses[i].outcome)
				return statuses[i].status;
	return "untested";
}

static void file_under(json_t *index, const char *key, json_t *record)
{
	json_t *records = key ? json_member(index, key, json_array) : NULL;

	if (records && json_array_get(records, json_array_size(records) - 1) != record)
		json_array_append(records, record);
}

static void index_property(json_t *index, json_t *record)
{
	file_under(index, record_defined(record, "property", NULL), record);
}

static void index_rules(json_t *index, json_t *record)
{
	const json_t *finding;

	FOR_EACH_ITEM (finding, json_inner(record, "result", "findings"))
		file_under(index, json_get_text(finding, "rule", NULL), record);
}

static void index_language(json_t *index, json_t *record)
{
	file_under(index, record_language(record), record);
}

static json_t *judged_names(const json_t *records)
{
	json_t *names = json_array();
	const json_t *record;

	FOR_EACH_ITEM (record, records) {
		AUTO_FREE char *name = suite_case_name(record);

		if (record_judged(record))
			json_array_append_new(names, json_from_text(name));
	}
	return names;
}

static json_t *measure(const json_t *results, const char *catalogue, void (*add)(json_t *index, json_t *record))
{
	json_auto_t *index = json_object();
	json_t *items = json_array(), *exercised = json_array(), *missed = json_array(), *record, *entry;

	FOR_EACH_CASE (record, results)
		add(index, record);
	FOR_EACH_ITEM (entry, json_inner(results, "catalogues", catalogue)) {
		const char *id = json_string_value(entry) ?: json_get_text(entry, "id", "");
		json_t *item = json_is_object(entry) ? json_copy(entry) : json_pack("{s:s}", "id", id);
		json_t *names = judged_names(json_object_get(index, id));

		if (add == index_property)
			json_set_text(item, "status", status_of(json_object_get(index, id)));
		json_object_set_new(item, "cases", names);
		json_array_append_new(items, item);
		json_array_append_new(json_array_size(names) ? exercised : missed, json_from_text(id));
	}
	return json_pack("{s:I, s:o, s:o, s:o}", "total", (json_int_t)json_array_size(items), "exercised", exercised,
			 "not_exercised", missed, "items", items);
}

json_t *coverage_measure(const json_t *results)
{
	return json_pack("{s:i, s:o, s:o, s:o}", "version", 1, "properties",
			 measure(results, "properties", index_property), "rules",
			 measure(results, "rules", index_rules), "languages",
			 measure(results, "languages", index_language));
}
