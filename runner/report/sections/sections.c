/* What a run found. */
#include "report/sections/sections.h"

#include "base/text.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/provenance.h"
#include "report/summary.h"

static const char *component_of(const json_t *record)
{
	return record_defined(record, "component", json_get_text(record, "action", NULL));
}

static void add_breakdown(struct page *page, const json_t *results, const char *by,
			  const char *(*group_of)(const json_t *record))
{
	json_auto_t *groups = json_object();
	const json_t *record;

	FOR_EACH_CASE (record, results)
		if (group_of(record))
			summary_count(json_member(groups, group_of(record), json_object), record);

	AUTO_TABLE struct table table = summary_table(by, groups, NULL);
	if (table_rows(&table) > 0)
		page_heading(page, 3, "Results by %s", by);
	page_table(page, &table);
}

void section_summary(struct page *page, const struct report *report)
{
	const json_t *summary = json_object_get(report->results, "summary");
	AUTO_TABLE struct table table = summary_table("category", json_object_get(summary, "categories"), summary);

	page_heading(page, 2, "Summary");
	page_heading(page, 3, "Results by category");
	page_table(page, &table);
	add_breakdown(page, report->results, "component", component_of);
	add_breakdown(page, report->results, "language", record_language);
}

static void add_threat(struct table *table, const json_t *record)
{
	const json_t *control = json_object_get(record, "control");
	struct buf text = { 0 };

	table_add_case(table, record);
	table_add(table, TONE_PLAIN, record_defined(record, "property", ""));
	table_add(table, TONE_PLAIN, record_defined(record, "title", ""));
	table_add(table, TONE_PLAIN, record_defined(record, "severity", ""));
	table_add_verdict(table, record);
	explain_evidence(&text, control);
	if (json_is_object(control) && !json_get_bool(control, "breached", false))
		buf_puts(&text, text.length ? " (no breach)" : "no breach");
	table_take(table, TONE_PLAIN, &text);
	if (record_judged(record))
		explain_evidence(&text, record);
	else
		explain_reason(&text, record);
	if (text.length == 0)
		explain_ending(&text, json_object_get(record, "result"));
	table_take(table, TONE_PLAIN, &text);
}

void section_threats(struct page *page, const struct report *report)
{
	json_auto_t *by_category = json_object();
	json_t *record, *records;
	const char *category;

	FOR_EACH_CASE (record, report->results)
		if (record_is_probe(record))
			json_array_append(json_member(by_category, json_get_text(record, "category", ""), json_array),
					  record);
	if (json_object_size(by_category) == 0)
		return;
	page_heading(page, 2, "Threats and evidence");
	page_paragraph(page, "Each probe ran twice. It counts as held only if it breached with no sandbox, made its "
			     "attempt in the target, and left no evidence there.");
	json_object_foreach (by_category, category, records) {
		AUTO_TABLE struct table table =
			table_headed("probe|property|what must hold|severity|verdict|with no sandbox|in the target");

		FOR_EACH_ITEM (record, records)
			add_threat(&table, record);
		page_heading(page, 3, "%s", category);
		page_table(page, &table);
	}
}

void section_system_calls(struct page *page, const struct report *report)
{
	const json_t *record;
	bool first = true;

	FOR_EACH_CASE (record, report->results) {
		const json_t *allowed = json_inner(record, "syscalls", "allowed");
		const json_t *dangerous = json_inner(record, "syscalls", "dangerous");

		if (!json_is_array(allowed))
			continue;
		if (TAKE_VALUE(first, false))
			page_heading(page, 2, "System calls");

		AUTO_TABLE struct table facts = TABLE_OF_FACTS;
		AUTO_BUF struct buf names = { 0 };
		table_add(&facts, TONE_PLAIN, "mapped by");
		table_add_case(&facts, record);
		shown_list(&names, dangerous, ", ");
		table_addf(&facts, TONE_PLAIN, "dangerous (%zu)", json_array_size(dangerous));
		table_add(&facts, names.length ? TONE_BAD : TONE_GOOD, names.length ? names.data : "none");
		buf_free(&names);
		shown_list(&names, allowed, ", ");
		table_addf(&facts, TONE_PLAIN, "let through (%zu)", json_array_size(allowed));
		table_take(&facts, TONE_QUIET, &names);
		page_table(page, &facts);
	}
}

void section_provenance(struct page *page, const struct report *report)
{
	AUTO_TABLE struct table facts = TABLE_OF_FACTS, suites = table_headed("suite|file|SHA-256");
	const json_t *suite;

	provenance_facts(&facts, report->results);
	FOR_EACH_ITEM (suite, json_object_get(report->results, "suites")) {
		table_add(&suites, TONE_PLAIN, json_get_text(suite, "name", ""));
		table_add(&suites, TONE_CODE, json_get_text(suite, "file", ""));
		table_add(&suites, TONE_CODE, json_get_text(suite, "sha256", ""));
	}
	page_heading(page, 2, "This run");
	page_table(page, &facts);
	page_table(page, &suites);
}

void section_run(struct page *page, const char *name, const json_t *results)
{
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;

	provenance_facts(&facts, results);
	provenance_suites_digest(&facts, results);
	page_fold(page, "The run on %s", name);
	page_table(page, &facts);
	page_unfold(page);
}
