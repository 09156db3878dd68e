/* The first screen as tables. The console and report.html set the causes in their own ways. */
#include "base/text.h"
#include "report/explain.h"
#include "report/page/shown.h"
#include "report/sections/sections.h"
#include "report/summary.h"

#define MOST_NAMED 2
#define LONGEST_TEXT 500

void section_impacts(struct page *page, const struct overview *overview)
{
	AUTO_TABLE struct table table = table_headed("impact|promise|held|breached|not judged|a breach means");

	for (const struct impact_tally *impact = overview->impacts; impact < overview->impacts + IMPACT_COUNT;
	     impact++) {
		const struct standing_style *style = &standing_styles[impact->standing];
		size_t unpromised = impact->breached - impact->broken;

		table_add(&table, TONE_PLAIN, impact->name);
		if (unpromised > 0 && impact->standing != STANDING_UNPROMISED)
			table_addf(&table, style->tone, "%s (%zu breached but not promised)", style->word, unpromised);
		else
			table_add(&table, style->tone, style->word);
		table_addf(&table, impact->held ? TONE_PLAIN : TONE_QUIET, "%zu", impact->held);
		table_addf(&table, impact->breached ? style->tone : TONE_QUIET, "%zu", impact->breached);
		table_addf(&table, impact->unjudged ? TONE_UNSURE : TONE_QUIET, "%zu", impact->unjudged);
		table_add(&table, TONE_QUIET, impact->meaning);
	}
	page_table(page, &table);
}

static void add_clipped(struct table *table, enum tone tone, const char *text)
{
	struct buf line = { 0 };

	shown_line(&line, text, strlen(text), LONGEST_TEXT);
	table_take(table, tone, &line);
}

static void add_causes(struct page *page, const struct overview *overview, enum standing standing, size_t most)
{
	AUTO_TABLE struct table table =
		table_headed("severity|what is wrong|impact|what leaked or was seen|how to mend it|cases");
	size_t count = overview_count(overview, standing);

	for (const struct cause_entry *cause = overview->causes; cause < overview->causes + overview->cause_count;
	     cause++) {
		if (cause->standing != standing || table_rows(&table) == most)
			continue;

		AUTO_BUF struct buf evidence = { 0 };
		cause_evidence(&evidence, cause);
		table_add(&table, severity_tone(cause->severity), cause->severity);
		add_clipped(&table, TONE_STRONG, cause->title);
		table_add(&table, TONE_PLAIN, cause->impact);
		add_clipped(&table, TONE_PLAIN, buf_text(&evidence));
		add_clipped(&table, TONE_ADVICE, cause->remedy ?: "");
		table_add_names(&table, TONE_CASE, "", cause->cases, 1);
	}
	page_table(page, &table);
	if (count > most)
		page_paragraph(page, "And %zu more causes, in report.html.", count - most);
}

void section_folded_causes(struct page *page, const struct overview *overview, size_t most,
			   void (*add)(struct page *page, const struct overview *overview, enum standing standing,
				       size_t most))
{
	static const enum standing folded[] = { STANDING_ACCEPTED, STANDING_UNPROMISED };

	for (size_t i = 0; i < COUNT_OF(folded); i++) {
		AUTO_BUF struct buf heading = { 0 };

		if (overview_count(overview, folded[i]) == 0)
			continue;
		overview_causes_heading(&heading, overview, folded[i]);
		page_fold(page, "%s", buf_text(&heading));
		add(page, overview, folded[i], most);
		page_unfold(page);
	}
}

void section_causes(struct page *page, const struct overview *overview, size_t most)
{
	add_causes(page, overview, STANDING_BROKEN, most);
	section_folded_causes(page, overview, most / 2, add_causes);
}

void section_groups(struct page *page, const json_t *groups, size_t most)
{
	AUTO_TABLE struct table table = table_headed("verdict|cases|why");

	for (size_t i = 0; i < json_array_size(groups) && i < most; i++) {
		const json_t *group = json_array_get(groups, i);
		json_auto_t *names = records_names(group);
		AUTO_BUF struct buf reason = { 0 };

		explain_reason(&reason, json_array_get(group, 0));
		table_add_verdict(&table, json_array_get(group, 0));
		table_add_names(&table, TONE_CASE, "", names, MOST_NAMED);
		add_clipped(&table, TONE_PLAIN, buf_text(&reason));
	}
	page_table(page, &table);
	if (json_array_size(groups) > most)
		page_paragraph(page, "And %zu more, in report.html.", summary_cases_from(groups, most));
}

void section_loose_ends(struct page *page, const json_t *results, int level, size_t most)
{
	json_auto_t *groups = summary_loose_ends(results);
	AUTO_TABLE struct table problems = TABLE_OF_ITEMS;
	bool stale = record_outcome(json_array_get(json_array_get(groups, 0), 0)) == OUTCOME_FAIL;

	summary_problems(&problems, results);
	if (problems.count + json_array_size(groups) == 0)
		return;
	page_heading(page, level, "Not judged%s", stale ? ", or out of date in the baseline" : "");
	page_list(page, &problems);
	section_groups(page, groups, most);
}
