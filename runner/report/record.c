#include "report/record.h"

#include "base/text.h"

const struct outcome_style outcome_styles[OUTCOME_COUNT] = {
	[OUTCOME_PASS] = { "pass", "pass", "passed", TONE_GOOD },
	[OUTCOME_FAIL] = { "fail", "FAIL", "failed", TONE_BAD },
	[OUTCOME_ERROR] = { "error", "ERROR", "in error", TONE_UNSURE },
	[OUTCOME_SKIP] = { "skip", "skip", "skipped", TONE_QUIET },
	[OUTCOME_XFAIL] = { "xfail", "xfail", "accepted by the baseline", TONE_UNSURE },
};

int severity_rank(const char *name)
{
	for (int rank = 0; suite_severities[rank]; rank++)
		if (text_equal(name, suite_severities[rank]))
			return rank;
	return -1;
}

enum tone severity_tone(const char *name)
{
	return severity_rank(name) < 0 ? TONE_PLAIN : (enum tone)(TONE_LOW + severity_rank(name));
}

json_t *json_member(json_t *object, const char *key, json_t *(*make)(void))
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, make());
	return json_object_get(object, key);
}

enum outcome record_own_outcome(const json_t *record)
{
	return text_equal(json_get_text(record, "baseline", NULL), "fixed") ? OUTCOME_PASS : record_outcome(record);
}

bool record_judged(const json_t *record)
{
	return record_outcome(record) != OUTCOME_ERROR && record_outcome(record) != OUTCOME_SKIP;
}

bool record_is_probe(const json_t *record)
{
	return text_equal(json_get_text(record, "action", NULL), "probe");
}

bool record_needs_attention(const json_t *record)
{
	return record_outcome(record) == OUTCOME_FAIL || record_outcome(record) == OUTCOME_ERROR;
}

bool record_is_finding(const json_t *record)
{
	return record_judged(record) && record_own_outcome(record) != OUTCOME_PASS;
}

bool record_is_promised(const json_t *record)
{
	return json_get_bool(record, "promised", true);
}

bool record_is_scripted(const json_t *record)
{
	return json_is_true(json_inner(record, "result", "scripted"));
}

bool record_is_bundled(const json_t *results, const json_t *record)
{
	const json_t *suite;

	FOR_EACH_ITEM (suite, json_object_get(results, "suites"))
		if (text_equal(json_get_text(suite, "file", NULL), record_defined(record, "file", NULL)))
			return json_get_bool(suite, "bundled", false);
	return false;
}

const char *record_defined(const json_t *record, const char *key, const char *fallback)
{
	return json_inner_text(record, "definition", key, fallback);
}

const char *record_language(const json_t *record)
{
	return json_get_text(json_inner(record, "definition", "input"), "language",
			     json_inner_text(record, "result", "language", NULL));
}

const char *record_verdict(const json_t *record)
{
	return json_get_text(record, "verdict", outcome_styles[record_outcome(record)].name);
}

void table_add_case(struct table *table, const json_t *record)
{
	AUTO_FREE char *name = suite_case_name(record);

	table_add(table, TONE_CASE, name);
}

void table_add_verdict(struct table *table, const json_t *record)
{
	enum outcome outcome = record_outcome(record);

	table_addf(table, outcome_styles[outcome].tone, "%s%s", record_verdict(record),
		   outcome != OUTCOME_XFAIL	? ""
		   : record_is_promised(record) ? " (accepted)"
						: " (not promised)");
}

json_t *records_by_urgency(const json_t *results, bool (*wanted)(const json_t *record))
{
	static const enum outcome order[] = { OUTCOME_FAIL, OUTCOME_ERROR, OUTCOME_XFAIL, OUTCOME_SKIP, OUTCOME_PASS };
	json_auto_t *chosen = json_array();
	json_t *sorted = json_array(), *record;

	FOR_EACH_CASE (record, results)
		if (wanted(record))
			json_array_append(chosen, record);
	for (size_t i = 0; i < COUNT_OF(order); i++)
		for (int rank = severity_rank("critical"); rank >= -1; rank--)
			FOR_EACH_ITEM (record, chosen)
				if (record_outcome(record) == order[i] &&
				    severity_rank(record_defined(record, "severity", NULL)) == rank)
					json_array_append(sorted, record);
	return sorted;
}

json_t *records_by_name(const json_t *results)
{
	json_t *records = json_object(), *record;

	FOR_EACH_CASE (record, results) {
		AUTO_FREE char *name = suite_case_name(record);

		json_object_set(records, name, record);
	}
	return records;
}

json_t *records_names(const json_t *records)
{
	json_t *names = json_array();
	const json_t *record;

	FOR_EACH_ITEM (record, records) {
		AUTO_FREE char *name = suite_case_name(record);

		json_array_append_new(names, json_from_text(name));
	}
	return names;
}

const char *results_profile(const json_t *results)
{
	return json_inner_text(results, "promises", "profile", "untrusted-code");
}

bool results_selections_differ(const json_t *one, const json_t *other)
{
	json_auto_t *ours = records_by_name(one), *theirs = records_by_name(other);
	size_t count = json_object_size(ours);

	json_object_update_missing(ours, theirs);
	return json_object_size(ours) != count || json_object_size(theirs) != count;
}

static const json_t *find_by_id(const json_t *list, const char *id)
{
	const json_t *searched = id ? list : NULL, *entry;

	FOR_EACH_ITEM (entry, searched)
		if (text_equal(json_get_text(entry, "id", NULL), id))
			return entry;
	return NULL;
}

const json_t *record_property(const json_t *results, const json_t *record)
{
	return find_by_id(json_inner(results, "catalogues", "properties"), record_defined(record, "property", NULL));
}

const json_t *record_cause(const json_t *results, const json_t *record)
{
	return find_by_id(json_object_get(results, "causes"), json_get_text(record, "cause", NULL));
}

const char *record_remedy(const json_t *results, const json_t *record)
{
	const char *own = record_defined(record, "remedy", NULL);

	if (!record_judged(record))
		return NULL;
	if (own && !record_is_bundled(results, record))
		return own;
	return json_get_text(record_cause(results, record), "remedy", own);
}

long catalogue_cwe(const json_t *entry)
{
	const char *text = json_get_text(entry, "cwe", NULL);

	return text ? strtol(text + strcspn(text, "0123456789"), NULL, 10) : (long)json_get_int(entry, "cwe", 0);
}
