/* report.md, and the short summary.md for a pull request or a job's page. */
#include "report/compare/matrix.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/provenance.h"
#include "report/sections/sections.h"
#include "report/summary.h"

#define MOST_IN_SUMMARY 15 /* a comment on GitHub holds 65,536 characters */

static void add_verdict(struct page *page, int level, const json_t *results)
{
	AUTO_BUF struct buf sentence = { 0 }, risk = { 0 };
	AUTO_TABLE struct table problems = TABLE_OF_ITEMS;

	summary_sentence(&sentence, results);
	summary_risk(&risk, results);
	summary_problems(&problems, results);
	page_heading(page, level, "sandproof on %s: %s%s", json_inner_text(results, "target", "name", "?"),
		     summary_word(results, NULL), summary_caveat_mark(results));
	page_paragraph(page, "%s.", buf_text(&sentence));
	page_paragraph(page, "Overall risk: %s.", buf_text(&risk));
	if (problems.count > 0)
		page_paragraph(page, "Not judged:");
	page_list(page, &problems);
}

static void add_attention(struct page *page, const json_t *results)
{
	json_auto_t *groups = summary_attention(results);
	const json_t *group;

	if (json_array_size(groups) > 0)
		page_heading(page, 2, "Needs attention");
	if (json_array_size(groups) > FEW_FINDINGS)
		section_first_things(page, results, SIZE_MAX);
	FOR_EACH_ITEM (group, groups) {
		const json_t *record = json_array_get(group, 0);
		AUTO_FREE char *name = suite_case_name(record);
		AUTO_TABLE struct table facts = TABLE_OF_FACTS;

		if (json_array_size(group) > 1) {
			page_heading(page, 3, "%s and %zu more, with one cause", name, json_array_size(group) - 1);
		} else {
			page_heading(page, 3, "%s: %s", name, record_verdict(record));
			explain_definition(&facts, results, record);
		}
		explain_outcome(&facts, record);
		explain_commands(&facts, results, record, &spelling_portable);
		page_table(page, &facts);
	}
}

void format_markdown(struct buf *out, const struct report *report)
{
	static void (*const sections[])(struct page * page, const struct report *report) = {
		section_summary, section_residual_risks, section_matrix,       section_coverage,   section_budgets,
		section_bench,	 section_threats,	 section_system_calls, section_not_tested, section_provenance,
	};
	struct page page = { &page_markdown, out };

	add_verdict(&page, 1, report->results);
	add_attention(&page, report->results);
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		sections[i](&page, report);
	page_finish(&page);
}

void format_markdown_summary(struct buf *out, const struct report *report)
{
	const json_t *summary = json_object_get(report->results, "summary");
	AUTO_TABLE struct table counts = summary_table("category", json_object_get(summary, "categories"), summary);
	AUTO_TABLE struct table facts = TABLE_OF_FACTS;
	struct page page = { &page_markdown, out };

	add_verdict(&page, 2, report->results);
	section_first_things(&page, report->results, MOST_IN_SUMMARY);
	page_table(&page, &counts);
	provenance_facts(&facts, report->results);
	provenance_suites_digest(&facts, report->results);
	buf_puts(out, "<details><summary>This run</summary>\n\n");
	page_table(&page, &facts);
	buf_puts(out, "</details>\n");
}

void format_markdown_comparison(struct buf *out, const struct report *report)
{
	struct page page = { &page_markdown, out };
	AUTO_STRV struct strv names = { 0 };

	matrix_names(report->extras.compared, &names);
	page_heading(&page, 1, "sandproof on %zu targets", names.count);
	for (size_t i = 0; i < names.count; i++)
		buf_printf(out, "- [`%s`](%s/report.md)\n", names.items[i], names.items[i]);
	buf_putc(out, '\n');
	section_matrix(&page, report);
	section_bench(&page, report);
	for (size_t i = 0; i < names.count; i++)
		section_run(&page, names.items[i], json_array_get(report->extras.compared, i));
	page_finish(&page);
}
