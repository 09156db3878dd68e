/* report.md, and the short summary.md for a pull request or a job's page. */
#include "report/compare/diff.h"
#include "report/compare/matrix.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/provenance.h"
#include "report/sections/sections.h"
#include "report/summary.h"

/* A comment on GitHub holds 65,536 characters. */
#define MOST_CAUSES_IN_SUMMARY 40
#define MOST_REASONS_IN_SUMMARY 10

static void add_first_screen(struct page *page, int level, const json_t *results, size_t most_causes,
			     size_t most_reasons)
{
	AUTO_BUF struct buf sentence = { 0 }, risk = { 0 }, headline = { 0 };
	AUTO_OVERVIEW struct overview overview = overview_read(results);

	summary_sentence(&sentence, results);
	summary_risk(&risk, results);
	overview_headline(&headline, &overview);
	page_heading(page, level, "sandproof on %s: %s%s", json_inner_text(results, "target", "name", "?"),
		     summary_word(results, NULL), summary_caveat_mark(results));
	page_paragraph(page, "%s.", buf_text(&sentence));
	page_paragraph(page, "Overall risk: %s.", buf_text(&risk));
	page_heading(page, level + 1, "%s", buf_text(&headline));
	section_impacts(page, &overview);
	section_causes(page, &overview, most_causes);
	section_loose_ends(page, results, level + 1, most_reasons);
}

static void add_accounts(struct page *page, const json_t *results)
{
	json_auto_t *groups = summary_attention(results);
	const json_t *group;

	if (json_array_size(groups) > 0)
		page_heading(page, 2, "Each failure and error");
	FOR_EACH_ITEM (group, groups) {
		const json_t *record = json_array_get(group, 0);
		AUTO_FREE char *name = suite_case_name(record);
		AUTO_TABLE struct table facts = TABLE_OF_FACTS;

		if (json_array_size(group) > 1) {
			page_heading(page, 3, "%s and %zu more, for one reason", name, json_array_size(group) - 1);
		} else {
			page_heading(page, 3, "%s: %s", name, record_verdict(record));
			explain_definition(&facts, results, record);
		}
		explain_cause(&facts, results, record);
		explain_outcome(&facts, record);
		explain_commands(&facts, results, record, &spelling_portable);
		page_table(page, &facts);
	}
}

void format_markdown(struct buf *out, const struct report *report)
{
	static void (*const sections[])(struct page * page, const struct report *report) = {
		section_summary, section_residual_risks, section_coverage,   section_budgets,	 section_bench,
		section_threats, section_system_calls,	 section_not_tested, section_provenance,
	};
	struct page page = { &page_markdown, out };

	add_first_screen(&page, 1, report->results, SIZE_MAX, SIZE_MAX);
	add_accounts(&page, report->results);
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

	add_first_screen(&page, 2, report->results, MOST_CAUSES_IN_SUMMARY, MOST_REASONS_IN_SUMMARY);
	provenance_facts(&facts, report->results);
	provenance_suites_digest(&facts, report->results);
	page_fold(&page, "This run");
	page_table(&page, &counts);
	page_table(&page, &facts);
	page_unfold(&page);
	page_finish(&page);
}

void format_markdown_comparison(struct buf *out, const struct report *report)
{
	struct page page = { &page_markdown, out };
	AUTO_STRV struct strv names = { 0 };

	matrix_names(report->compared, &names);
	page_heading(&page, 1, "sandproof on %zu targets", names.count);
	comparison_show(&page, report->compared, "report.md");
	section_bench(&page, report);
	comparison_show_details(&page, report->compared);
	for (size_t i = 0; i < names.count; i++)
		section_run(&page, names.items[i], json_array_get(report->compared, i));
	page_finish(&page);
}

void format_markdown_diff(struct buf *out, const struct report *report)
{
	struct page page = { &page_markdown, out };

	page_heading(&page, 1, "sandproof: %s", diff_headline(report->diff, NULL));
	diff_show(&page, report->diff);
	page_finish(&page);
}
