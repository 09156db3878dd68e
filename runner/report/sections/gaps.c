/* What a run leaves open, even a green one. */
#include "base/text.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"
#include "report/summary.h"

#define MOST_NAMED 8

static bool failed(const json_t *record)
{
	return record_own_outcome(record) == OUTCOME_FAIL;
}

static bool erred(const json_t *record)
{
	return record_outcome(record) == OUTCOME_ERROR;
}

static bool skipped_probe(const json_t *record)
{
	return record_outcome(record) == OUTCOME_SKIP && record_is_probe(record);
}

static void add_named(struct table *items, const char *what, const json_t *names)
{
	struct buf text = { 0 };

	if (json_array_size(names) == 0)
		return;
	buf_printf(&text, "%s (%zu): ", what, json_array_size(names));
	shown_some(&text, names, MOST_NAMED);
	table_take(items, TONE_PLAIN, &text);
}

static void add_cases(struct table *items, const char *what, const json_t *results,
		      bool (*wanted)(const json_t *record))
{
	json_auto_t *records = records_by_urgency(results, wanted), *names = json_array();
	const json_t *record;

	FOR_EACH_ITEM (record, records) {
		AUTO_FREE char *name = suite_case_name(record);

		json_array_append_new(names, json_from_text(name));
	}
	add_named(items, what, names);
}

static void add_accepted(struct table *items, const json_t *results)
{
	json_auto_t *findings = records_by_urgency(results, record_is_finding);
	const json_t *record;

	FOR_EACH_ITEM (record, findings) {
		if (record_outcome(record) != OUTCOME_XFAIL)
			continue;

		AUTO_FREE char *name = suite_case_name(record);
		struct buf text = { 0 };
		buf_printf(&text, "Accepted, but still open: %s (%s): ", name,
			   record_defined(record, "severity", "no severity"));
		explain_reason(&text, record);
		table_take(items, TONE_PLAIN, &text);
	}
}

static void add_uncaught_defences(struct table *items, const json_t *mutation)
{
	json_auto_t *names = json_array();
	const json_t *defence;

	FOR_EACH_ITEM (defence, json_object_get(mutation, "defences"))
		if (!defence_was_caught(defence))
			json_array_append(names, json_object_get(defence, "name"));
	add_named(items, "Defences whose loss no case would notice", names);
}

static void add_false_holds(struct table *items, const json_t *document)
{
	const json_t *sabotage;

	FOR_EACH_ITEM (sabotage, json_object_get(document, "sabotages")) {
		AUTO_FREE char *what = xasprintf("Probes that take the sabotage %s for a defence",
						 json_get_text(sabotage, "name", ""));

		add_named(items, what, json_object_get(sabotage, "false_holds"));
	}
}

void section_residual_risks(struct page *page, const struct report *report)
{
	AUTO_TABLE struct table items = TABLE_OF_ITEMS;
	const json_t *record;

	add_cases(&items, "Open findings", report->results, failed);
	add_accepted(&items, report->results);
	add_cases(&items, "Cases that could not be judged", report->results, erred);
	add_cases(&items, "Probes that this host or target could not run", report->results, skipped_probe);
	FOR_EACH_CASE (record, report->results)
		add_named(&items, "Dangerous system calls that the target lets through",
			  json_inner(record, "syscalls", "dangerous"));
	add_uncaught_defences(&items, report->extras.mutation);
	add_false_holds(&items, report->extras.sabotage);
	add_named(&items, "Properties that no judged case exercised",
		  json_inner(report->coverage, "properties", "not_exercised"));
	table_add(&items, TONE_PLAIN,
		  "Probes carry no exploits, so a bug in the kernel or in a runtime would not show here.");
	page_heading(page, 2, "Residual risks");
	page_list(page, &items);
}

static void add_skips(struct page *page, const json_t *results)
{
	AUTO_TABLE struct table table = table_headed("skipped because|cases");
	json_auto_t *by_reason = summary_skips(results);
	const char *reason;
	json_t *names;

	json_object_foreach (by_reason, reason, names) {
		struct buf text = { 0 };

		shown_list(&text, names, ", ");
		table_add(&table, TONE_PLAIN, reason);
		table_take(&table, TONE_PLAIN, &text);
	}
	page_table(page, &table);
}

static void add_missed_properties(struct page *page, const json_t *coverage)
{
	AUTO_TABLE struct table table = table_headed("property|what must hold|why not");
	const json_t *item;

	FOR_EACH_ITEM (item, json_inner(coverage, "properties", "items")) {
		const char *why = json_get_text(item, "status", "");

		if (json_array_size(json_object_get(item, "cases")) > 0)
			continue;
		if (text_equal(why, "untested"))
			why = json_get_bool(item, "policy", false) ? "a policy choice" : "no case in this run";
		table_add(&table, TONE_PLAIN, json_get_text(item, "id", ""));
		table_add(&table, TONE_PLAIN, json_get_text(item, "title", ""));
		table_add(&table, TONE_QUIET, why);
	}
	page_table(page, &table);
}

void section_not_tested(struct page *page, const struct report *report)
{
	static const char *const catalogues[] = { "rules", "languages" };
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;
	json_auto_t *scripted = records_by_urgency(report->results, record_is_scripted);

	for (size_t i = 0; i < COUNT_OF(catalogues); i++) {
		AUTO_FREE char *label = xasprintf("%s not exercised", catalogues[i]);
		AUTO_BUF struct buf names = { 0 };

		shown_list(&names, json_inner(report->coverage, catalogues[i], "not_exercised"), ", ");
		table_fact(&facts, label, TONE_PLAIN, names.length ? names.data : "none");
	}
	page_heading(page, 2, "Not tested");
	if (json_array_size(scripted) > 0)
		page_paragraph(page, "No live model was used: a script answered for it in %zu case%s.",
			       json_array_size(scripted), plural(json_array_size(scripted)));
	add_skips(page, report->results);
	page_table(page, &facts);
	add_missed_properties(page, report->coverage);
}
