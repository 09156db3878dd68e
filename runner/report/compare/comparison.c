/* Several targets on one page: by impact, then by cause. Properties and cases follow, folded. */
#include "base/text.h"
#include "report/compare/matrix.h"
#include "report/coverage.h"
#include "report/explain.h"
#include "report/overview.h"
#include "report/page/shown.h"
#include "report/summary.h"

struct column {
	const json_t *results;
	json_t *records; /* by name */
	struct overview overview;
};

struct comparison {
	struct strv names;
	struct column *columns; /* one for each name */
};

static struct comparison comparison_read(const json_t *runs)
{
	struct comparison all = { .columns = xcalloc(json_array_size(runs), sizeof *all.columns) };
	const json_t *run;

	matrix_names(runs, &all.names);
	FOR_EACH_ITEM (run, runs)
		all.columns[run_at] = (struct column){ run, records_by_name(run), overview_read(run) };
	return all;
}

static void comparison_free(struct comparison *all)
{
	for (size_t i = 0; i < all->names.count; i++) {
		json_decref(all->columns[i].records);
		overview_free(&all->columns[i].overview);
	}
	free(all->columns);
	strv_free(&all->names);
}

#define AUTO_COMPARISON __attribute__((cleanup(comparison_free)))

static struct table table_by_target(const char *before, const struct comparison *all)
{
	AUTO_FREE char *names = strv_join(&all->names, "|"), *headings = xasprintf("%s|%s", before, names);

	return table_headed(headings);
}

static void warn_of_selections(struct page *page, const struct comparison *all)
{
	AUTO_BUF struct buf counts = { 0 };

	for (size_t i = 0; i < all->names.count; i++)
		buf_printf(&counts, "%s%s has %zu", i ? ", " : "", all->names.items[i],
			   json_object_size(all->columns[i].records));
	page_warning(page, "The selections differ, so compare the counts with care. Of the cases, %s.",
		     buf_text(&counts));
}

static void add_impact(struct table *table, const struct impact_tally *impact)
{
	size_t judged = impact->held + impact->breached;
	enum tone tone = standing_styles[impact->standing].tone;
	struct buf text = { 0 };

	if (judged == 0) {
		table_add(table, TONE_QUIET, "not probed");
		return;
	}
	buf_printf(&text, "%zu of %zu", impact->breached, judged);
	if (impact->breached > impact->broken && impact->broken > 0)
		buf_printf(&text, " (%zu promised)", impact->broken);
	else if (impact->breached > impact->broken)
		buf_puts(&text, " (not promised)");
	if (impact->unjudged > 0)
		buf_printf(&text, ", %zu not judged", impact->unjudged);
	if (tone == TONE_GOOD && impact->breached > 0)
		tone = TONE_QUIET;
	/* Green must not be had by dodging probes. One in ten is what any host may lack. */
	table_take(table, tone == TONE_GOOD && impact->unjudged * 10 > judged ? TONE_UNSURE : tone, &text);
}

/* Says once what narrowed or weakened the runs, if that is the same for all. */
static void add_caveats(struct page *page, const struct comparison *all)
{
	AUTO_TABLE struct table items = TABLE_OF_ITEMS;
	AUTO_BUF struct buf first = { 0 };
	bool alike = true;

	summary_caveats(&first, all->columns[0].results);
	for (size_t i = 0; i < all->names.count; i++) {
		AUTO_BUF struct buf own = { 0 };

		summary_caveats(&own, all->columns[i].results);
		alike = alike && text_equal(buf_text(&own), buf_text(&first));
		if (own.length > 0)
			table_addf(&items, TONE_PLAIN, "The run on %s was %s.", all->names.items[i], own.data);
	}
	if (alike && first.length > 0)
		page_paragraph(page, "Every run was %s.", first.data);
	else
		page_list(page, &items);
}

static void explain_impacts(struct page *page, const struct overview *overview)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; i < IMPACT_COUNT; i++)
		buf_printf(&text, "%s%s (%s)",
			   i == 0		  ? ""
			   : i + 1 < IMPACT_COUNT ? ", "
						  : " or ",
			   overview->impacts[i].meaning, overview->impacts[i].name);
	page_paragraph(page, "A breach means %s.", buf_text(&text));
}

static void add_targets(struct page *page, const struct comparison *all, const char *report_name)
{
	AUTO_TABLE struct table table = table_headed("target|verdict|profile");

	for (size_t k = 0; k < IMPACT_COUNT; k++, table.columns++)
		table_add(&table, TONE_PLAIN, all->columns[0].overview.impacts[k].name);
	for (size_t i = 0; i < all->names.count; i++) {
		const struct column *column = &all->columns[i];
		enum tone tone;
		const char *word = summary_word(column->results, &tone);

		table_add(&table, TONE_STRONG, all->names.items[i]);
		if (report_name)
			table_link(&table, xasprintf("%s/%s", all->names.items[i], report_name));
		table_addf(&table, tone, "%s%s", word, summary_caveat_mark(column->results));
		table_add(&table, TONE_PLAIN, results_profile(column->results));
		for (size_t k = 0; k < IMPACT_COUNT; k++)
			add_impact(&table, &column->overview.impacts[k]);
	}
	page_heading(page, 2, "Targets by impact");
	page_paragraph(page, "Cases breached, of those that were judged. Fewer is better.");
	page_table(page, &table);
	explain_impacts(page, &all->columns[0].overview);
	add_caveats(page, all);
}

static enum standing standing_on(const struct overview *overview, const char *id)
{
	for (size_t i = 0; i < overview->cause_count; i++)
		if (text_equal(overview->causes[i].id, id))
			return overview->causes[i].standing;
	return STANDING_UNTESTED;
}

static void add_presence(struct table *table, const json_t *cause, const char *name, const struct overview *overview)
{
	const char *presence = json_inner_text(cause, "status", name, "");
	enum standing standing = standing_on(overview, json_get_text(cause, "id", ""));

	if (standing == STANDING_BROKEN)
		table_add(table, TONE_BAD, "yes");
	else if (text_equal(presence, "present"))
		table_addf(table, TONE_UNSURE, "yes (%s)", standing_styles[standing].word);
	else if (text_equal(presence, "partly_probed"))
		table_addf(table, TONE_QUIET, "not seen (%lld of %lld)",
			   json_integer_value(json_inner(cause, "judged", name)), json_get_int(cause, "cases", 0));
	else if (text_equal(presence, "absent"))
		table_add(table, TONE_GOOD, "no");
	else if (text_equal(presence, "other_cause"))
		table_add(table, TONE_UNSURE, "other cause");
	else
		table_add(table, TONE_QUIET, "not probed");
}

static void add_causes(struct page *page, const struct comparison *all, const json_t *matrix, bool differing)
{
	AUTO_TABLE struct table table = table_by_target("what is wrong|severity", all);
	const json_t *cause;

	FOR_EACH_ITEM (cause, json_object_get(matrix, "causes")) {
		const char *severity = json_get_text(cause, "severity", "");

		if (json_get_bool(cause, "differs", false) != differing)
			continue;
		table_add(&table, TONE_PLAIN, json_get_text(cause, "title", ""));
		table_add(&table, severity_tone(severity), severity);
		for (size_t i = 0; i < all->names.count; i++)
			add_presence(&table, cause, all->names.items[i], &all->columns[i].overview);
	}
	if (differing) {
		page_heading(page, 2, "Causes that only some have (%zu)", table_rows(&table));
		page_paragraph(
			page, "%s",
			table_rows(&table)
				? "\"Other cause\" means that the same cases fail there too, for another reason. \"Not seen\" means that only so many of its cases could be judged."
				: "No cause sets these targets apart.");
	} else if (table_rows(&table) > 0) {
		page_heading(page, 2, "Causes that all have, where probed (%zu)", table_rows(&table));
	}
	page_table(page, &table);
}

void comparison_show(struct page *page, const json_t *runs, const char *report_name)
{
	AUTO_COMPARISON struct comparison all = comparison_read(runs);
	json_auto_t *matrix = matrix_measure(runs);

	if (json_get_bool(matrix, "selections_differ", false))
		warn_of_selections(page, &all);
	add_targets(page, &all, report_name);
	add_causes(page, &all, matrix, true);
	add_causes(page, &all, matrix, false);
}

static void add_status(struct table *table, const json_t *row, const char *name)
{
	const json_t *counts = json_inner(row, "counts", name);
	const char *status = json_inner_text(row, "status", name, "");
	json_int_t breached = json_get_int(counts, "breached", 0), judged = breached + json_get_int(counts, "held", 0);
	json_int_t total = json_get_int(row, "cases", 0);
	struct buf text = { 0 };

	if (judged > 0 && breached == 0 && judged < total) {
		table_addf(table, TONE_UNSURE, "partly probed (%lld of %lld held)", judged, total);
		return;
	}
	buf_puts(&text, breached ? "breached" : status);
	if (breached > 0 && total > 1)
		buf_printf(&text, " (%lld of %lld%s)", breached, judged, judged < total ? ", partly probed" : "");
	table_take(table, breached ? TONE_BAD : coverage_tone(status), &text);
}

static void add_properties(struct page *page, const struct comparison *all, const json_t *matrix, const char *agreement,
			   const char *heading)
{
	AUTO_TABLE struct table table = table_by_target("property", all);
	const json_t *row;

	FOR_EACH_ITEM (row, json_object_get(matrix, "properties")) {
		if (!text_equal(json_get_text(row, "agreement", NULL), agreement))
			continue;
		table_addf(&table, TONE_PLAIN, "%s: %s", json_get_text(row, "id", ""), json_get_text(row, "title", ""));
		for (size_t i = 0; i < all->names.count; i++)
			add_status(&table, row, all->names.items[i]);
	}
	if (table_rows(&table) == 0)
		return;
	page_fold(page, "%s (%zu)", heading, table_rows(&table));
	page_table(page, &table);
	page_unfold(page);
}

static void add_cases(struct page *page, const struct comparison *all, const json_t *matrix)
{
	AUTO_TABLE struct table table = table_by_target("case", all);
	const json_t *name;

	FOR_EACH_ITEM (name, json_object_get(matrix, "differing_cases")) {
		table_add(&table, TONE_CODE, json_string_value(name));
		for (size_t i = 0; i < all->names.count; i++) {
			const json_t *record = json_object_get(all->columns[i].records, json_string_value(name));

			if (record)
				table_add_verdict(&table, record);
			else
				table_add(&table, TONE_QUIET, "not run");
		}
	}
	if (table_rows(&table) == 0)
		return;
	page_fold(page, "Cases where the targets differ (%zu)", table_rows(&table));
	page_table(page, &table);
	page_unfold(page);
}

static void add_commands(struct page *page, const struct comparison *all)
{
	AUTO_TABLE struct table table = table_headed("target|version|command");

	for (size_t i = 0; i < all->names.count; i++) {
		const json_t *target = json_object_get(all->columns[i].results, "target");
		struct buf command = { 0 };

		explain_launcher(&command, target);
		table_add(&table, TONE_PLAIN, all->names.items[i]);
		table_add(&table, TONE_PLAIN, json_get_text(target, "version", ""));
		table_take(&table, TONE_CODE, &command);
	}
	page_fold(page, "Versions and command lines");
	page_table(page, &table);
	page_unfold(page);
}

void comparison_show_details(struct page *page, const json_t *runs)
{
	AUTO_COMPARISON struct comparison all = comparison_read(runs);
	json_auto_t *matrix = matrix_measure(runs);

	page_heading(page, 2, "In detail");
	add_commands(page, &all);
	add_properties(page, &all, matrix, "differ", "Properties where the targets differ");
	add_properties(page, &all, matrix, "unknown", "Properties that were not fully probed on every target");
	add_properties(page, &all, matrix, "agree", "Properties where the targets agree");
	add_cases(page, &all, matrix);
}
