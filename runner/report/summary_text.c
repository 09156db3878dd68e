/* A run's summary in words and groups, as the reports show it. */
#include "base/text.h"
#include "report/page/shown.h"
#include "report/summary.h"

#define FEWEST_GROUPED 3
#define MOST_FLAGS 8

static size_t count_of(const json_t *counts, const char *key)
{
	return (size_t)json_get_int(counts, key, 0);
}

static void add_row(struct table *table, const char *name, const json_t *counts)
{
	table_add(table, TONE_PLAIN, name);
	table_addf(table, TONE_PLAIN, "%zu", count_of(counts, "total"));
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
		size_t count = count_of(counts, outcome_styles[outcome].name);

		table_addf(table, count ? outcome_styles[outcome].tone : TONE_QUIET, "%zu", count);
	}
}

struct table summary_table(const char *heading, json_t *groups, const json_t *all)
{
	AUTO_FREE char *headings = xasprintf("%s|cases|pass|fail|error|skip|xfail", heading);
	struct table table = table_headed(headings);
	const char *name;
	json_t *counts;

	json_object_foreach (groups, name, counts)
		add_row(&table, name, counts);
	if (all && json_object_size(groups) > 1)
		add_row(&table, "all", all);
	return table;
}

const char *summary_word(const json_t *results, enum tone *tone)
{
	const char *verdict = json_inner_text(results, "summary", "verdict", NULL);
	bool passed = text_equal(verdict, "pass"), failed = text_equal(verdict, "fail");

	if (tone)
		*tone = passed ? TONE_GOOD : failed ? TONE_BAD : TONE_UNSURE;
	return passed ? "PASS" : failed ? "FAIL" : "INCONCLUSIVE";
}

static bool is_narrowed(const json_t *results)
{
	return json_array_size(json_inner(results, "selection", "narrowed_by")) > 0 ||
	       json_get_int(json_inner(results, "selection", "shard"), "count", 1) > 1;
}

static bool is_weakened(const json_t *results)
{
	return json_array_size(json_inner(results, "target", "without")) > 0;
}

void summary_caveats(struct buf *out, const json_t *results)
{
	const json_t *flags = json_inner(results, "selection", "narrowed_by");
	const json_t *shard = json_inner(results, "selection", "shard");

	if (is_narrowed(results)) {
		buf_puts(out, "narrowed by ");
		shown_some(out, flags, MOST_FLAGS);
		if (count_of(shard, "count") > 1)
			buf_printf(out, "%s--shard %zu/%zu", json_array_size(flags) ? ", " : "",
				   count_of(shard, "index"), count_of(shard, "count"));
	}
	if (is_weakened(results)) {
		buf_printf(out, "%sweakened by --without ", is_narrowed(results) ? "; " : "");
		shown_list(out, json_inner(results, "target", "without"), ",");
	}
}

const char *summary_caveat_mark(const json_t *results)
{
	if (is_narrowed(results))
		return is_weakened(results) ? " (narrowed and weakened)" : " (narrowed)";
	return is_weakened(results) ? " (weakened)" : "";
}

static size_t count_unpromised(const json_t *results)
{
	const json_t *record;
	size_t count = 0;

	FOR_EACH_CASE (record, results)
		count += record_outcome(record) == OUTCOME_XFAIL && !record_is_promised(record);
	return count;
}

void summary_sentence(struct buf *out, const json_t *results)
{
	const json_t *summary = json_object_get(results, "summary");
	size_t not_run = count_of(summary, "not_run"), planned = count_of(summary, "total") + not_run;
	size_t unpromised = count_unpromised(results);

	buf_printf(out, "%zu of %zu case%s judged", count_of(summary, "judged"), planned, plural(planned));
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
		size_t count =
			count_of(summary, outcome_styles[outcome].name) - (outcome == OUTCOME_XFAIL ? unpromised : 0);

		if (count > 0 || outcome <= OUTCOME_FAIL)
			buf_printf(out, "%s %zu %s", outcome ? "," : ":", count, outcome_styles[outcome].done);
		if (outcome == OUTCOME_FAIL && count_of(summary, "below_gate") > 0)
			buf_printf(out, " (%zu below the gate, which is %s)", count_of(summary, "below_gate"),
				   json_inner_text(results, "settings", "fail_on", ""));
	}
	if (unpromised > 0)
		buf_printf(out, ", %zu breached but not promised", unpromised);
	if (not_run > 0)
		buf_printf(out, ", %zu not run", not_run);
	buf_puts(out, *summary_caveat_mark(results) ? "; " : "");
	summary_caveats(out, results);
}

static bool is_broken_promise(const json_t *record)
{
	return record_is_finding(record) && record_is_promised(record);
}

void summary_risk(struct buf *out, const json_t *results)
{
	const json_t *summary = json_object_get(results, "summary");
	const char *level = json_get_text(summary, "risk", "unknown");
	json_auto_t *found = records_by_urgency(results, is_broken_promise);
	size_t findings = json_array_size(found), unpromised = count_unpromised(results);
	bool gaps = count_of(summary, "error") + json_array_size(json_object_get(summary, "unjudged")) > 0;

	if (findings > 0)
		buf_printf(out, "%s%s: the worst of %zu finding%s%s", level, gaps ? " at least" : "", findings,
			   plural(findings),
			   count_of(summary, "xfail") > unpromised ? ", counting those that are accepted" : "");
	else if (text_equal(level, "none"))
		buf_printf(out, "none found: every %sprobe that ran held", unpromised ? "promised " : "");
	else
		buf_printf(out, "unknown: %s", gaps ? "part of the run could not be judged" : "no probe was judged");
}

void summary_problems(struct table *items, const json_t *results)
{
	const json_t *sentence;

	FOR_EACH_ITEM (sentence, json_inner(results, "summary", "unjudged")) {
		struct buf text = { 0 };

		shown_value(&text, sentence, 4096);
		table_take(items, TONE_PLAIN, &text);
	}
}

json_t *summary_skips(const json_t *results)
{
	json_auto_t *by_reason = json_object();
	json_t *groups = json_array(), *record;

	FOR_EACH_CASE (record, results) {
		if (record_outcome(record) != OUTCOME_SKIP)
			continue;

		json_t *group = json_member(by_reason, json_get_text(record, "reason", ""), json_array);
		if (json_array_size(group) == 0)
			json_array_append(groups, group);
		json_array_append(group, record);
	}
	return groups;
}

static const char *shared_reason(const json_t *record)
{
	/* A vacuous probe has a reason of its own, in its control, however alike the reasons read. */
	if (record_outcome(record) != OUTCOME_ERROR || text_equal(record_verdict(record), "vacuous"))
		return NULL;
	return json_get_text(record, "reason", NULL);
}

json_t *summary_attention(const json_t *results)
{
	json_auto_t *records = records_by_urgency(results, record_needs_attention), *by_reason = json_object();
	json_t *groups = json_array(), *record;

	FOR_EACH_ITEM (record, records)
		if (shared_reason(record))
			json_array_append(json_member(by_reason, shared_reason(record), json_array), record);
	FOR_EACH_ITEM (record, records) {
		json_t *alike = shared_reason(record) ? json_object_get(by_reason, shared_reason(record)) : NULL;
		bool target_is_down = alike && json_is_string(json_inner(results, "target", "error"));

		if (json_array_size(alike) < FEWEST_GROUPED && !target_is_down)
			json_array_append_new(groups, json_pack("[O]", record));
		else if (json_array_get(alike, 0) == record)
			json_array_append(groups, alike);
	}
	return groups;
}

json_t *summary_loose_ends(const json_t *results)
{
	json_auto_t *attention = summary_attention(results), *skips = summary_skips(results);
	json_t *groups = json_array(), *group;

	FOR_EACH_ITEM (group, attention)
		if (!record_is_finding(json_array_get(group, 0)))
			json_array_append(groups, group);
	json_array_extend(groups, skips);
	return groups;
}

size_t summary_cases_from(const json_t *groups, size_t first)
{
	size_t count = 0;

	for (size_t i = first; i < json_array_size(groups); i++)
		count += json_array_size(json_array_get(groups, i));
	return count;
}

json_t *summary_test_points(const json_t *results)
{
	const json_t *summary = json_object_get(results, "summary"), *unjudged = json_object_get(summary, "unjudged");
	json_t *points = json_array();
	AUTO_BUF struct buf reason = { 0 };

	json_array_extend(points, json_object_get(results, "cases"));
	if (json_array_size(unjudged) == 0 || count_of(summary, "fail") + count_of(summary, "error") > 0)
		return points;
	shown_list(&reason, unjudged, "; ");
	json_array_append_new(points, json_pack("{s:s, s:s, s:s, s:s}", "suite", "(sandproof)", "id",
						"the-run-was-judged", "outcome", "error", "reason", buf_text(&reason)));
	return points;
}
