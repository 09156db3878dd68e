#include "report/compare/diff.h"

#include "report/page/shown.h"
#include "report/summary.h"

#define LONGEST_REASON 200

enum change {
	NEWLY_FAILING,
	NEWLY_UNJUDGED,
	VANISHED,
	NEWLY_ACCEPTED,
	FIXED,
	ADDED,
	STILL_FAILING,
	NO_CHANGE
};

static const struct {
	const char *key, *heading, *done;
	int exit_code;
} changes[NO_CHANGE] = {
	[NEWLY_FAILING] = { "newly_failing", "Newly failing", "newly failing", 1 },
	[NEWLY_UNJUDGED] = { "newly_unjudged", "Newly not judged", "newly not judged", 3 },
	[VANISHED] = { "vanished", "Vanished", "vanished", 3 },
	[NEWLY_ACCEPTED] = { "newly_accepted", "Newly accepted by the baseline", "newly accepted" },
	[FIXED] = { "fixed", "Fixed", "fixed" },
	[ADDED] = { "added", "Added", "added" },
	[STILL_FAILING] = { "still_failing", NULL, "still failing" },
};

/* Either record may be NULL. */
static enum change classify(const json_t *before, const json_t *after)
{
	enum outcome was = before ? record_outcome(before) : OUTCOME_COUNT;

	if (!after)
		return VANISHED;
	if (record_outcome(after) == was)
		return was == OUTCOME_FAIL ? STILL_FAILING : NO_CHANGE;
	switch (record_outcome(after)) {
	case OUTCOME_FAIL:
		return NEWLY_FAILING;
	case OUTCOME_XFAIL:
		return NEWLY_ACCEPTED;
	case OUTCOME_PASS:
		return !before || was == OUTCOME_SKIP ? ADDED : FIXED;
	case OUTCOME_SKIP:
		return before ? NEWLY_UNJUDGED : ADDED;
	default:
		return NEWLY_UNJUDGED;
	}
}

static void note_change(json_t *diff, const json_t *before, const json_t *after)
{
	enum change change = classify(before, after);
	AUTO_FREE char *name = suite_case_name(after ?: before);

	if (change == NO_CHANGE)
		return;
	json_array_append_new(json_object_get(diff, changes[change].key),
			      json_pack("{s:s, s:s?, s:O?, s:O?, s:O?}", "name", name, "severity",
					record_defined(after ?: before, "severity", NULL), "before",
					json_object_get(before, "outcome"), "after", json_object_get(after, "outcome"),
					"reason", json_object_get(after, "reason")));
}

static json_t *describe_run(const json_t *results)
{
	AUTO_BUF struct buf caveats = { 0 };

	summary_caveats(&caveats, results);
	return json_pack("{s:O?, s:O?, s:O?, s:O?, s:s*}", "target", json_inner(results, "target", "name"), "started",
			 json_object_get(results, "started"), "labels", json_object_get(results, "labels"), "verdict",
			 json_inner(results, "summary", "verdict"), "caveats", caveats.data);
}

json_t *diff_measure(const json_t *before, const json_t *after)
{
	json_t *diff =
		json_pack("{s:i, s:o, s:o}", "version", 1, "old", describe_run(before), "new", describe_run(after));
	int exit_code = json_get_bool(after, "complete", false) ? 0 : 3;
	json_auto_t *earlier = json_object();
	const char *key;
	json_t *record;

	for (enum change change = 0; change < NO_CHANGE; change++)
		json_object_set_new(diff, changes[change].key, json_array());
	FOR_EACH_CASE (record, before) {
		AUTO_FREE char *name = suite_case_name(record);

		json_object_set(earlier, name, record);
	}
	FOR_EACH_CASE (record, after) {
		AUTO_FREE char *name = suite_case_name(record);

		note_change(diff, json_object_get(earlier, name), record);
		json_object_del(earlier, name);
	}
	json_object_foreach (earlier, key, record)
		note_change(diff, record, NULL);
	for (enum change change = 0; change < NO_CHANGE && exit_code != 1; change++)
		if (changes[change].exit_code && json_array_size(json_object_get(diff, changes[change].key)) > 0)
			exit_code = changes[change].exit_code;
	json_object_set_new(diff, "exit_code", json_integer(exit_code));
	return diff;
}

static void show_change(struct page *page, enum change change, const json_t *entries)
{
	AUTO_TABLE struct table table = table_headed("case|severity|before|after|why");
	const json_t *entry;

	FOR_EACH_ITEM (entry, entries) {
		const json_t *reason = json_object_get(entry, "reason");
		struct buf why = { 0 };

		table_add(&table, TONE_CODE, json_get_text(entry, "name", ""));
		table_add(&table, TONE_PLAIN, json_get_text(entry, "severity", ""));
		table_add(&table, TONE_PLAIN, json_get_text(entry, "before", "absent"));
		table_add(&table, change == NEWLY_FAILING ? TONE_BAD : TONE_PLAIN,
			  json_get_text(entry, "after", "absent"));
		if (json_is_string(reason))
			shown_value(&why, reason, LONGEST_REASON);
		table_take(&table, TONE_PLAIN, &why);
	}
	page_heading(page, 2, "%s (%zu)", changes[change].heading, json_array_size(entries));
	page_table(page, &table);
}

void diff_show(struct page *page, const json_t *diff)
{
	AUTO_BUF struct buf tally = { 0 };

	page_paragraph(page, "From %s at %s (%s) to %s at %s (%s).", json_inner_text(diff, "old", "target", "?"),
		       json_inner_text(diff, "old", "started", "?"), json_inner_text(diff, "old", "verdict", "?"),
		       json_inner_text(diff, "new", "target", "?"), json_inner_text(diff, "new", "started", "?"),
		       json_inner_text(diff, "new", "verdict", "?"));
	for (const char *const *side = (const char *const[]){ "old", "new", NULL }; *side; side++)
		if (json_inner(diff, *side, "caveats"))
			page_paragraph(page, "The %s run was %s.", *side, json_inner_text(diff, *side, "caveats", ""));
	for (enum change change = 0; change < NO_CHANGE; change++) {
		const json_t *entries = json_object_get(diff, changes[change].key);

		if (json_array_size(entries) > 0 && changes[change].heading)
			show_change(page, change, entries);
		if (json_array_size(entries) > 0 || change == NEWLY_FAILING || change == FIXED || change == VANISHED)
			buf_printf(&tally, "%s%zu %s", change ? ", " : "", json_array_size(entries),
				   changes[change].done);
	}
	page_paragraph(page, "%s.", buf_text(&tally));
}
