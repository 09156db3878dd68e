#include "report/summary.h"

#include "base/text.h"
#include "engine/gate/findings.h"
#include "report/page/shown.h"
#include "report/report.h"

struct verdict {
	const char *name;
	int exit_code;
};

static const struct verdict passed = { "pass", 0 }, failed = { "fail", 1 }, inconclusive = { "inconclusive", 3 };

static size_t count_of(const json_t *counts, const char *key)
{
	return (size_t)json_get_int(counts, key, 0);
}

static void add_count(json_t *counts, const char *key, size_t more)
{
	json_object_set_new(counts, key, json_integer(json_get_int(counts, key, 0) + (json_int_t)more));
}

void summary_count(json_t *counts, const json_t *record)
{
	enum outcome own = record ? record_outcome(record) : OUTCOME_COUNT;

	add_count(counts, "total", record != NULL);
	add_count(counts, "judged", record && record_judged(record));
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		add_count(counts, outcome_styles[outcome].name, outcome == own);
}

static bool is_below_gate(const json_t *results, const json_t *record)
{
	int rank = severity_rank(record_defined(record, "severity", NULL));

	return record_outcome(record) == OUTCOME_FAIL && rank >= 0 &&
	       rank < severity_rank(json_inner_text(results, "settings", "fail_on", NULL));
}

static bool has_unaccepted_case(const json_t *results, const char *category)
{
	const json_t *record;

	FOR_EACH_CASE (record, results) {
		const json_t *accepted = json_object_get(record, "accepted");

		if (text_equal(json_get_text(record, "category", NULL), category) &&
		    json_get_bool(record, "promised", true) &&
		    (!accepted || json_is_null(accepted) || json_is_false(accepted)))
			return true;
	}
	return false;
}

static json_t *list_unjudged(const json_t *results, const json_t *summary)
{
	json_t *sentences = json_array(), *counts;
	size_t not_run = count_of(summary, "not_run");
	const char *category;

	json_array_extend(sentences, json_object_get(results, "problems"));
	if (not_run > 0)
		json_array_append_new(sentences, json_from_format("the run is incomplete: %zu case%s did not run",
								  not_run, plural(not_run)));
	else if (!json_get_bool(results, "complete", false))
		json_array_append_new(sentences, json_string("the run is incomplete"));
	json_object_foreach (json_object_get(summary, "categories"), category, counts)
		if (count_of(counts, "skip") == count_of(counts, "total") && has_unaccepted_case(results, category))
			json_array_append_new(sentences,
					      json_from_format("every case of the category %s was skipped", category));
	if (count_of(summary, "judged") + count_of(summary, "error") + json_array_size(sentences) == 0)
		json_array_append_new(sentences, json_string("no case was judged"));
	return sentences;
}

/* A finding with no severity counts as high, just as it always reaches the gate. */
static const char *risk_level(const json_t *results, bool all_judged)
{
	const json_t *record;
	bool probed = false;
	int worst = -1;

	FOR_EACH_CASE (record, results) {
		int rank = severity_rank(record_defined(record, "severity", NULL));

		if (rank < 0)
			rank = severity_rank("high");
		if (record_is_finding(record) && json_get_bool(record, "promised", true) && rank > worst)
			worst = rank;
		probed = probed || (record_is_probe(record) && record_judged(record));
	}
	if (worst >= 0)
		return suite_severities[worst];
	return probed && all_judged ? "none" : "unknown";
}

/* The usual categories come in their usual order, whatever the order of the suites. */
static json_t *count_categories(const json_t *results)
{
	json_auto_t *met = json_object();
	json_t *ordered = json_object();
	const json_t *record;

	FOR_EACH_CASE (record, results)
		summary_count(json_member(met, json_get_text(record, "category", ""), json_object), record);
	for (size_t i = 0; suite_categories[i]; i++)
		if (json_object_get(met, suite_categories[i]))
			json_object_set(ordered, suite_categories[i], json_object_get(met, suite_categories[i]));
	json_object_update_missing(ordered, met);
	return ordered;
}

int report_summarise(json_t *results)
{
	json_t *summary = json_object();
	json_int_t missing = json_get_int(json_object_get(results, "selection"), "planned", 0);
	size_t below_gate = 0;
	const json_t *record;

	summary_count(summary, NULL);
	FOR_EACH_CASE (record, results) {
		summary_count(summary, record);
		below_gate += is_below_gate(results, record);
		missing -= missing > 0;
	}
	add_count(summary, "not_run", missing > 0 ? (size_t)missing : 0);
	add_count(summary, "below_gate", below_gate);
	json_object_set_new(summary, "categories", count_categories(results));
	json_object_set_new(summary, "impacts", findings_describe(results));

	json_t *unjudged = list_unjudged(results, summary);
	bool all_judged = json_array_size(unjudged) + count_of(summary, "error") == 0;
	const struct verdict *verdict = all_judged ? &passed : &inconclusive;
	if (count_of(summary, "fail") > below_gate)
		verdict = &failed;

	json_object_set_new(summary, "unjudged", unjudged);
	json_set_text(summary, "risk", risk_level(results, all_judged));
	json_set_text(summary, "verdict", verdict->name);
	json_object_set_new(summary, "exit_code", json_integer(verdict->exit_code));
	json_object_set_new(results, "summary", summary);
	return verdict->exit_code;
}
