#include "report/formats/bench.h"

#include "base/json.h"
#include "base/text.h"
#include "report/record.h"

static void begin_row(struct table *table, const json_t *row)
{
	table_add(table, TONE_PLAIN, json_get_text(row, "workload", ""));
	table_add(table, TONE_PLAIN, json_get_text(row, "target", ""));
}

static void add_time(struct table *table, double ms)
{
	if (ms < 0)
		table_add(table, TONE_PLAIN, "-");
	else
		table_addf(table, TONE_PLAIN, "%.*f", ms < 100 ? 2 : 0, ms);
}

static void add_ratio(struct table *table, const json_t *figures)
{
	double ratio = json_get_number(figures, "ratio", -1), low = json_get_number(figures, "ratio_low", -1);
	double high = json_get_number(figures, "ratio_high", -1);

	if (ratio < 0)
		table_add(table, TONE_PLAIN, "-");
	else if (low < 0 || low == high)
		table_addf(table, TONE_PLAIN, "%.2f", ratio);
	else
		table_addf(table, TONE_PLAIN, "%.2f (%.2f-%.2f)", ratio, low, high);
}

static void write_phase(struct page *page, const json_t *results, const char *phase)
{
	static const char *const times[] = { "median_ms", "p95_ms", "p99_ms", "iqr_ms" };
	static const char *const counts[] = { "ok", "failures", "retried" };
	bool total = text_equal(phase, "total");
	AUTO_TABLE struct table table =
		table_headed(total ? "workload|target|median|p95|p99|IQR|ratio (95% CI)|ok|failed|retried"
				   : "workload|target|median|p95|p99|IQR|ratio (95% CI)");
	const json_t *result;

	FOR_EACH_ITEM (result, results) {
		const json_t *figures = json_object_get(result, phase);

		begin_row(&table, result);
		for (size_t k = 0; k < COUNT_OF(times); k++)
			add_time(&table, json_get_number(figures, times[k], -1));
		add_ratio(&table, figures);
		for (size_t k = 0; total && k < COUNT_OF(counts); k++)
			table_addf(&table, TONE_PLAIN, "%lld", json_get_int(result, counts[k], 0));
	}
	page_heading(page, 2, "%c%s, ms", phase[0] - 'a' + 'A', phase + 1);
	page_table(page, &table);
}

static void write_comparison(struct page *page, const json_t *rows)
{
	AUTO_TABLE struct table table = table_headed("workload|target|now over before (99% CI)|verdict");
	const json_t *row;

	FOR_EACH_ITEM (row, rows) {
		begin_row(&table, row);
		add_ratio(&table, row);
		table_add(&table, TONE_PLAIN, json_get_text(row, "verdict", ""));
	}
	page_heading(page, 2, "Comparison of total times");
	page_table(page, &table);
}

/* The bars stand on zero, so that noise looks flat. */
static char *sparkline(const json_t *medians)
{
	struct buf line = { 0 };
	double highest = 1e-9;

	for (size_t i = 0; i < json_array_size(medians); i++)
		if (json_number_value(json_array_get(medians, i)) > highest)
			highest = json_number_value(json_array_get(medians, i));
	for (size_t i = 0; i < json_array_size(medians); i++) {
		double share = json_number_value(json_array_get(medians, i)) / highest;

		utf8_encode(&line, U'▁' + (share > 0 ? (uint32_t)(share * 7.5) : 0));
	}
	return buf_take(&line);
}

static void write_trend(struct page *page, const json_t *rows)
{
	AUTO_TABLE struct table table = table_headed("workload|target|runs|first|previous|latest|change|trend");
	const json_t *row;

	FOR_EACH_ITEM (row, rows) {
		const json_t *medians = json_object_get(row, "medians_ms");
		size_t count = json_array_size(medians);
		double previous = count > 1 ? json_number_value(json_array_get(medians, count - 2)) : -1;
		double latest = count ? json_number_value(json_array_get(medians, count - 1)) : -1;
		AUTO_FREE char *trend = sparkline(medians);

		begin_row(&table, row);
		table_addf(&table, TONE_PLAIN, "%zu", count);
		add_time(&table, count ? json_number_value(json_array_get(medians, 0)) : -1);
		add_time(&table, previous);
		add_time(&table, latest);
		if (previous > 0)
			table_addf(&table, TONE_PLAIN, "%+.0f%%", 100 * (latest / previous - 1));
		else
			table_add(&table, TONE_PLAIN, "-");
		table_add(&table, TONE_PLAIN, trend);
	}
	page_heading(page, 2, "Trend of the median total, ms");
	page_table(page, &table);
}

static void collect_notes(const json_t *report, struct strv *notes)
{
	const json_t *results = json_object_get(report, "results"), *targets = json_object_get(report, "targets");

	for (size_t i = 0; i < json_array_size(targets); i++) {
		double ms = json_get_number(json_array_get(targets, i), "warm_up_ms", -1);

		if (ms >= 0)
			strv_addf(notes, "%s took %.0f ms to warm up, which is in no time above",
				  json_get_text(json_array_get(targets, i), "name", ""), ms);
	}
	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i), *errors = json_object_get(result, "errors");
		const char *workload = json_get_text(result, "workload", ""),
			   *target = json_get_text(result, "target", "");

		if (json_get_text(result, "unsupported", NULL))
			strv_addf(notes, "%s on %s is unsupported: %s", workload, target,
				  json_get_text(result, "unsupported", ""));
		for (size_t k = 0; k < json_array_size(errors); k++)
			strv_addf(notes, "%s on %s failed (%lld): %s", workload, target,
				  json_get_int(json_array_get(errors, k), "count", 0),
				  json_get_text(json_array_get(errors, k), "message", ""));
	}
	json_to_strv(json_object_get(report, "problems"), notes);
	if (!json_get_bool(report, "complete", true))
		strv_add(notes, "the benchmark was interrupted");
}

static void write_page(struct page *page, const json_t *report)
{
	const json_t *settings = json_object_get(report, "settings");
	AUTO_TABLE struct table items = TABLE_OF_ITEMS;
	AUTO_STRV struct strv notes = { 0 };

	page_paragraph(page, "Runs: %lld, after %lld to warm up, %lld at a time. Ratios are of medians, to %s.",
		       json_get_int(settings, "runs", 0), json_get_int(settings, "warmup", 0),
		       json_get_int(settings, "concurrency", 0), json_get_text(settings, "baseline", ""));
	for (const char *const *phase = bench_phases; *phase; phase++)
		write_phase(page, json_object_get(report, "results"), *phase);
	if (json_object_get(report, "trend"))
		write_trend(page, json_object_get(report, "trend"));
	if (json_object_get(report, "comparison"))
		write_comparison(page, json_object_get(report, "comparison"));
	collect_notes(report, &notes);
	for (size_t i = 0; i < notes.count; i++)
		table_add(&items, TONE_PLAIN, notes.items[i]);
	page_list(page, &items);
	page_finish(page);
}

void bench_write_table(struct buf *out, const json_t *report)
{
	write_page(&(struct page){ &page_text, out, .flush = true }, report);
}

void bench_write_markdown(struct buf *out, const json_t *report)
{
	struct page page = { &page_markdown, out };

	page_heading(&page, 1, "Benchmark");
	write_page(&page, report);
}

/* A spreadsheet would evaluate a name that begins like a formula. */
static void write_csv_text(struct buf *out, const char *text)
{
	bool quoted = strpbrk(text, ",\"\r\n");

	buf_printf(out, "%s%s", quoted ? "\"" : "", *text && strchr("=+-@\t\r", *text) ? "'" : "");
	for (; *text; text++)
		buf_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
	buf_puts(out, quoted ? "\"," : ",");
}

void bench_write_csv(struct buf *out, const json_t *report)
{
	static const char *const columns[] = { "runs",	 "ok",	   "failures",	"retried",   "retries", "median_ms",
					       "p95_ms", "p99_ms", "min_ms",	"max_ms",    "mean_ms", "stddev_ms",
					       "iqr_ms", "ratio",  "ratio_low", "ratio_high" };
	const json_t *results = json_object_get(report, "results");

	buf_puts(out, "workload,target,phase");
	for (size_t k = 0; k < COUNT_OF(columns); k++)
		buf_printf(out, ",%s", columns[k]);
	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i);

		for (const char *const *phase = bench_phases; *phase; phase++) {
			buf_putc(out, '\n');
			write_csv_text(out, json_get_text(result, "workload", ""));
			write_csv_text(out, json_get_text(result, "target", ""));
			buf_puts(out, *phase);
			for (size_t k = 0; k < COUNT_OF(columns); k++) {
				const json_t *value =
					json_object_get(result, columns[k])
						?: json_object_get(json_object_get(result, *phase), columns[k]);

				buf_putc(out, ',');
				if (json_is_number(value))
					json_append(out, value, false);
			}
		}
	}
	buf_putc(out, '\n');
}
