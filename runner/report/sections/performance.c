/* Measured figures: beside their budgets, and from `bench`. */
#include <ctype.h>
#include <math.h>

#include "base/text.h"
#include "report/page/shown.h"
#include "report/record.h"
#include "report/sections/plot.h"
#include "report/sections/sections.h"

/* The walk over a case's `expect` and its result together. */
struct walk {
	struct table *table;
	const json_t *record;
	bool scripted; /* some row is of a case with a scripted model */
};

static const char *unit_of(const char *path)
{
	return strstr(path, "_ms") ? "ms" : strstr(path, "_bytes") ? "bytes" : NULL;
}

static void add_budget(struct walk *walk, const char *path, const json_t *values, double budget, bool inclusive)
{
	struct table *table = walk->table;
	bool scripted = record_is_scripted(walk->record);
	double worst = NAN;
	const json_t *value;

	FOR_EACH_ITEM (value, values)
		worst = json_is_number(value) ? fmax(worst, json_number_value(value)) : worst;

	bool within = inclusive ? worst <= budget : worst < budget;
	walk->scripted = walk->scripted || scripted;
	table_add_case(table, walk->record);
	table_addf(table, TONE_QUIET, "%s%s%s", path, json_array_size(values) > 1 ? " (the largest)" : "",
		   scripted ? " (scripted model)" : "");
	table_add(table, TONE_PLAIN, isnan(worst) ? "-" : shown_figure(worst, unit_of(path)).text);
	table_add(table, TONE_PLAIN, shown_figure(budget, unit_of(path)).text);
	if (isnan(worst)) {
		table_add(table, TONE_QUIET, "-");
	} else {
		table_add(table, within ? TONE_PLAIN : TONE_BAD, shown_share(worst, budget).text);
		table_draw(table, plot_budget(worst, budget, within));
	}
	table_add_verdict(table, walk->record);
}

/* What the matcher's `key` applies to, for each of `values`. */
static json_t *descend(const json_t *values, const char *key)
{
	json_t *inner = json_array(), *value, *member;
	const char *name;

	FOR_EACH_ITEM (value, values) {
		if (text_equal(key, "all")) {
			json_array_extend(inner, value);
			json_object_foreach (value, name, member)
				json_array_append(inner, member);
		} else if (json_is_array(value) && isdigit((unsigned char)*key)) {
			json_array_append(inner, json_array_get(value, strtoul(key, NULL, 10)));
		} else {
			json_array_append(inner, json_object_get(value, key));
		}
	}
	return inner;
}

/* NOLINTNEXTLINE(misc-no-recursion): the JSON parser bounds the depth */
static void find_budgets(struct walk *walk, const char *path, json_t *matcher, const json_t *values)
{
	static const char *const no_budget[] = { "not", "any", "length", NULL };
	const char *key;
	json_t *inner;

	json_object_foreach (matcher, key, inner) {
		if ((text_equal(key, "lt") || text_equal(key, "le")) && json_is_number(inner)) {
			add_budget(walk, path, values, json_number_value(inner), text_equal(key, "le"));
		} else if (json_is_object(inner) && !text_in(key, no_budget)) {
			AUTO_FREE char *longer = xasprintf("%s%s%s", path, *path ? "." : "", key);
			json_auto_t *inner_values = descend(values, key);

			find_budgets(walk, longer, inner, inner_values);
		}
	}
}

void section_budgets(struct page *page, const struct report *report)
{
	AUTO_TABLE struct table table = table_headed("case|figure|measured|budget|of the budget|outcome");
	struct walk walk = { &table };
	const json_t *record;

	FOR_EACH_CASE (record, report->results) {
		if (!text_equal(json_get_text(record, "category", NULL), "performance"))
			continue;

		json_auto_t *values = json_array();
		json_array_append(values, json_object_get(record, "result"));
		walk.record = record;
		find_budgets(&walk, "", json_inner(record, "definition", "expect"), values);
	}
	if (table_rows(&table) == 0)
		return;
	page_heading(page, 2, "Performance");
	page_paragraph(page, "Measured figures against their budgets.%s",
		       page->format == &page_html ? " The strong line is the budget; each faint one is a factor of ten."
						  : "");
	page_table(page, &table);
	if (walk.scripted)
		page_paragraph(page, "With a scripted model, a time is sandproof's own overhead and no model's.");
}

static void add_time(struct table *table, const json_t *phase, const char *key)
{
	const json_t *ms = json_object_get(phase, key);

	table_add(table, TONE_PLAIN, json_is_number(ms) ? shown_figure(json_number_value(ms), "ms").text : "-");
}

static void add_ratio(struct table *table, const json_t *phase)
{
	struct buf text = { 0 };

	if (json_is_number(json_object_get(phase, "ratio")))
		buf_printf(&text, "%.2f", json_get_number(phase, "ratio", 0));
	else
		buf_puts(&text, "-");
	if (json_is_number(json_object_get(phase, "ratio_low")))
		buf_printf(&text, " (%.2f to %.2f)", json_get_number(phase, "ratio_low", 0),
			   json_get_number(phase, "ratio_high", 0));
	table_take(table, TONE_PLAIN, &text);
}

static void add_bench_row(struct table *table, const json_t *result, const struct time_scale *scale)
{
	static const char *const phases[] = { "create", "run", "cleanup" };
	const json_t *total = json_object_get(result, "total");

	table_add(table, TONE_PLAIN, json_get_text(result, "workload", ""));
	table_add(table, TONE_PLAIN, json_get_text(result, "target", ""));
	table_addf(table, json_get_int(result, "failures", 0) ? TONE_BAD : TONE_PLAIN, "%lld of %lld",
		   json_get_int(result, "ok", 0), json_get_int(result, "runs", 0));
	for (size_t i = 0; i < COUNT_OF(phases); i++)
		add_time(table, json_object_get(result, phases[i]), "median_ms");
	add_time(table, total, "median_ms");
	table_draw(table,
		   plot_samples(json_object_get(total, "samples_ms"), json_get_number(total, "median_ms", 0), scale));
	add_time(table, total, "p95_ms");
	add_ratio(table, total);
}

void section_bench(struct page *page, const struct report *report)
{
	const json_t *bench = report->extras.bench, *results = json_object_get(bench, "results"), *result;
	AUTO_TABLE struct table table = table_headed("workload|target|good runs|create|run|clean-up|total|p95|ratio");
	struct time_scale scale = { 0 };

	if (!results)
		return;
	FOR_EACH_ITEM (result, results)
		time_scale_widen(&scale, json_inner(result, "total", "samples_ms"));
	FOR_EACH_ITEM (result, results)
		add_bench_row(&table, result, &scale);
	page_heading(page, 2, "Bench");
	page_paragraph(page,
		       "Median times. The ratio is of the total to that of %s, with its 95%% confidence interval.",
		       json_inner_text(bench, "settings", "baseline", "the baseline"));
	page_table(page, &table);
}
