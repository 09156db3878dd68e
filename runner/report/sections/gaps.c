/* What a run leaves open, even a green one. */
#include "base/text.h"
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

static bool accepted(const json_t *record)
{
	return record_outcome(record) == OUTCOME_XFAIL && record_is_promised(record);
}

static bool unpromised(const json_t *record)
{
	return record_outcome(record) == OUTCOME_XFAIL && !record_is_promised(record);
}

static void add_named(struct table *items, const char *what, enum tone tone, const json_t *names)
{
	AUTO_FREE char *label = xasprintf("%s (%zu): ", what, json_array_size(names));

	if (json_array_size(names) > 0)
		table_add_names(items, tone, label, names, MOST_NAMED);
}

static void add_cases(struct table *items, const char *what, const json_t *results,
		      bool (*wanted)(const json_t *record))
{
	json_auto_t *records = records_by_urgency(results, wanted), *names = records_names(records);

	add_named(items, what, TONE_CASE, names);
}

static void add_uncaught_defences(struct table *items, const json_t *mutation)
{
	json_auto_t *names = json_array();
	const json_t *defence;

	FOR_EACH_ITEM (defence, json_object_get(mutation, "defences"))
		if (!defence_was_caught(defence))
			json_array_append(names, json_object_get(defence, "name"));
	add_named(items, "Defences whose loss no case would notice", TONE_PLAIN, names);
}

static void add_false_holds(struct table *items, const json_t *document)
{
	const json_t *sabotage;

	FOR_EACH_ITEM (sabotage, json_object_get(document, "sabotages")) {
		AUTO_FREE char *what = xasprintf("Probes that take the sabotage %s for a defence",
						 json_get_text(sabotage, "name", ""));

		add_named(items, what, TONE_CASE, json_object_get(sabotage, "false_holds"));
	}
}

void section_residual_risks(struct page *page, const struct report *report)
{
	AUTO_TABLE struct table items = TABLE_OF_ITEMS;
	const json_t *record;

	add_cases(&items, "Open findings", report->results, failed);
	add_cases(&items, "Accepted by the baseline, but still open", report->results, accepted);
	add_cases(&items, "Breached, but never promised", report->results, unpromised);
	add_cases(&items, "Cases that could not be judged", report->results, erred);
	add_cases(&items, "Probes that this host or target could not run", report->results, skipped_probe);
	FOR_EACH_CASE (record, report->results)
		add_named(&items, "Dangerous system calls that the target lets through", TONE_PLAIN,
			  json_inner(record, "syscalls", "dangerous"));
	add_uncaught_defences(&items, report->extras.mutation);
	add_false_holds(&items, report->extras.sabotage);
	add_named(&items, "Properties that no judged case exercised", TONE_PROPERTY,
		  json_inner(report->coverage, "properties", "not_exercised"));
	table_add(&items, TONE_PLAIN,
		  "Probes carry no exploits, so a bug in the kernel or in a runtime would not show here.");
	page_heading(page, 2, "Residual risks");
	page_list(page, &items);
}

static void add_skips(struct page *page, const json_t *results)
{
	AUTO_TABLE struct table table = table_headed("skipped because|cases");
	json_auto_t *groups = summary_skips(results);
	const json_t *group;

	FOR_EACH_ITEM (group, groups) {
		json_auto_t *names = records_names(group);

		table_add(&table, TONE_PLAIN, json_get_text(json_array_get(group, 0), "reason", ""));
		table_add_names(&table, TONE_CASE, "", names, SIZE_MAX);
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
