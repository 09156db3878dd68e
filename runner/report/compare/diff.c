#include "report/compare/diff.h"

#include "base/text.h"
#include "report/overview.h"
#include "report/page/shown.h"
#include "report/summary.h"

#define LONGEST_REASON 200
#define MOST_REACHED 3
#define FEW_CASES 10 /* a longer list is folded, if causes stand above it */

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
	[NEWLY_ACCEPTED] = { "newly_accepted", "Newly breached, but accepted or not promised", "newly accepted" },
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

static json_t *with_evidence(json_t *cause, const struct cause_entry *entry)
{
	json_t *copy = json_copy(cause);
	AUTO_BUF struct buf evidence = { 0 };

	cause_evidence(&evidence, entry);
	json_set_text(copy, "evidence", buf_text(&evidence));
	json_object_set(copy, "reached", entry->reached);
	return copy;
}

/* The causes of `one` run that the `other` has not. With `proven`, only those of which every case holds there. */
static json_t *causes_only_in(const json_t *one, const json_t *other, bool proven)
{
	json_auto_t *ids = json_object(), *records = records_by_name(other);
	json_t *causes = json_array(), *cause;
	AUTO_OVERVIEW struct overview overview = overview_read(one);
	const json_t *name;

	FOR_EACH_ITEM (cause, json_object_get(other, "causes"))
		json_object_set(ids, json_get_text(cause, "id", ""), cause);
	FOR_EACH_ITEM (cause, json_object_get(one, "causes")) {
		size_t held = 0, breached = 0;

		FOR_EACH_ITEM (name, json_object_get(cause, "cases")) {
			const json_t *record = json_object_get(records, json_string_value(name) ?: "");

			held += record_own_outcome(record) == OUTCOME_PASS;
			breached += record_is_finding(record);
		}
		/* A cause whose cases all fail on both sides has only been given another name. */
		size_t count = json_array_size(json_object_get(cause, "cases"));
		if (!json_object_get(ids, json_get_text(cause, "id", "")) &&
		    (proven ? held == count : breached < count))
			json_array_append_new(causes, with_evidence(cause, &overview.causes[cause_at]));
	}
	return causes;
}

json_t *diff_measure(const json_t *before, const json_t *after)
{
	json_t *diff =
		json_pack("{s:i, s:o, s:o}", "version", 1, "old", describe_run(before), "new", describe_run(after));
	int exit_code = json_get_bool(after, "complete", false) ? 0 : 3;
	json_auto_t *earlier = records_by_name(before);
	const char *key;
	json_t *record;

	for (enum change change = 0; change < NO_CHANGE; change++)
		json_object_set_new(diff, changes[change].key, json_array());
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
	json_object_set_new(diff, "causes",
			    json_pack("{s:o, s:o}", "new", causes_only_in(after, before, false), "fixed",
				      causes_only_in(before, after, true)));
	json_object_set_new(diff, "selections_differ", json_boolean(results_selections_differ(before, after)));
	json_object_set_new(diff, "exit_code", json_integer(exit_code));
	return diff;
}

static void show_change(struct page *page, enum change change, const json_t *entries, bool may_fold)
{
	AUTO_TABLE struct table table = table_headed("case|severity|before|after|why");
	const json_t *entry;

	FOR_EACH_ITEM (entry, entries) {
		const json_t *reason = json_object_get(entry, "reason");
		const char *severity = json_get_text(entry, "severity", "");
		struct buf why = { 0 };

		table_add(&table, TONE_CODE, json_get_text(entry, "name", ""));
		table_add(&table, severity_tone(severity), severity);
		table_add(&table, TONE_PLAIN, json_get_text(entry, "before", "absent"));
		table_add(&table, change == NEWLY_FAILING ? TONE_BAD : TONE_PLAIN,
			  json_get_text(entry, "after", "absent"));
		if (json_is_string(reason))
			shown_value(&why, reason, LONGEST_REASON);
		table_take(&table, TONE_PLAIN, &why);
	}
	if (may_fold && table_rows(&table) > FEW_CASES) {
		page_fold(page, "%s (%zu)", changes[change].heading, table_rows(&table));
		page_table(page, &table);
		page_unfold(page);
	} else {
		page_heading(page, 2, "%s (%zu)", changes[change].heading, table_rows(&table));
		page_table(page, &table);
	}
}

static void show_causes(struct page *page, const char *heading, const json_t *causes, bool with_remedy)
{
	AUTO_TABLE struct table table = table_headed(with_remedy ? "severity|what is wrong|impact|cases|seen|fix"
								 : "severity|what was wrong|impact|cases");
	const json_t *cause;

	table.details = with_remedy ? 2 : 0;
	FOR_EACH_ITEM (cause, causes) {
		const char *severity = json_get_text(cause, "severity", "");

		table_add(&table, severity_tone(severity), severity);
		table_add(&table, TONE_STRONG, json_get_text(cause, "title", ""));
		table_addf(&table, TONE_PLAIN, "%s%s", json_get_text(cause, "impact", ""),
			   !json_get_bool(cause, "promised", true)   ? ", not promised"
			   : json_get_bool(cause, "accepted", false) ? ", accepted"
								     : "");
		table_addf(&table, TONE_PLAIN, "%zu", json_array_size(json_object_get(cause, "cases")));
		if (!with_remedy)
			continue;
		if (json_array_size(json_object_get(cause, "reached")) > 0)
			table_add_names(&table, TONE_PLAIN, "", json_object_get(cause, "reached"), MOST_REACHED);
		else
			table_add(&table, TONE_PLAIN, json_get_text(cause, "evidence", ""));
		table_add(&table, TONE_ADVICE, json_get_text(cause, "remedy", ""));
	}
	if (table_rows(&table) > 0)
		page_heading(page, 2, "%s (%zu)", heading, table_rows(&table));
	page_table(page, &table);
}

const char *diff_headline(const json_t *diff, enum tone *tone)
{
	json_int_t code = json_get_int(diff, "exit_code", 3);

	if (tone)
		*tone = code == 0 ? TONE_GOOD : code == 1 ? TONE_BAD : TONE_UNSURE;
	return code == 0 ? "Nothing newly fails" : code == 1 ? "Worse than before" : "Less is judged than before";
}

static void show_caveats(struct page *page, const json_t *diff)
{
	const char *old = json_inner_text(diff, "old", "caveats", NULL),
		   *new = json_inner_text(diff, "new", "caveats", NULL);
	bool alike = old && text_equal(old, new);

	if (old)
		page_paragraph(page, "%s %s.", alike ? "Both runs were" : "The old run was", old);
	if (new && !alike)
		page_paragraph(page, "The new run was %s.", new);
	if (json_get_bool(diff, "selections_differ", false))
		page_warning(page, "The selections differ: some cases are in only one of the two runs.");
}

static void show_tally(struct page *page, const json_t *diff)
{
	AUTO_BUF struct buf tally = { 0 };

	for (enum change change = 0; change < NO_CHANGE; change++) {
		size_t count = json_array_size(json_object_get(diff, changes[change].key));

		if (count > 0 || change == NEWLY_FAILING || change == FIXED || change == VANISHED)
			buf_printf(&tally, "%s%zu %s", change ? ", " : "", count, changes[change].done);
	}
	page_paragraph(page, "%s.", buf_text(&tally));
}

void diff_show(struct page *page, const json_t *diff)
{
	const json_t *new_causes = json_inner(diff, "causes", "new"),
		     *fixed_causes = json_inner(diff, "causes", "fixed");
	bool has_causes = json_array_size(new_causes) + json_array_size(fixed_causes) > 0;
	bool scrolls = page->format == &page_text; /* a terminal shows the end, and a page its top */

	if (!scrolls)
		show_tally(page, diff);
	page_paragraph(page, "From %s at %s (%s) to %s at %s (%s).", json_inner_text(diff, "old", "target", "?"),
		       json_inner_text(diff, "old", "started", "?"), json_inner_text(diff, "old", "verdict", "?"),
		       json_inner_text(diff, "new", "target", "?"), json_inner_text(diff, "new", "started", "?"),
		       json_inner_text(diff, "new", "verdict", "?"));
	show_caveats(page, diff);
	show_causes(page, "New causes", new_causes, true);
	show_causes(page, "Causes that are fixed", fixed_causes, false);
	for (enum change change = 0; change < NO_CHANGE; change++) {
		const json_t *entries = json_object_get(diff, changes[change].key);

		if (json_array_size(entries) > 0 && changes[change].heading)
			show_change(page, change, entries, has_causes);
	}
	if (scrolls)
		show_tally(page, diff);
}
