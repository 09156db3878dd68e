#include "report/bench_format.h"

#include "base/json.h"
#include "base/text.h"

#define NAME_COLUMNS 2 /* the workload and the target, which are aligned left */
#define MOST_COLUMNS 12

struct page {
	struct buf *out;
	bool markdown;
};

/* Cells row by row, the heading first. */
struct grid {
	struct strv cells;
	size_t columns;
};

static char *escape(const struct page *page, const char *text)
{
	AUTO_BUF struct buf inert = { 0 };
	struct buf escaped = { 0 };

	text_append_inert(&inert, text, strlen(text));
	for (const char *at = buf_text(&inert); *at; at++) {
		if (page->markdown && strchr("\\`*_[]<>|&~$@#!:", *at) && !(*at == ':' && at[1] == ' '))
			buf_putc(&escaped, '\\');
		buf_putc(&escaped, *at);
	}
	return buf_take(&escaped);
}

static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void write_row(const struct page *page, char *const *cells, const size_t *widths, size_t columns)
{
	for (size_t column = 0; column < columns; column++) {
		int gap = (int)(widths[column] - width_of(cells[column]));
		bool left = column < NAME_COLUMNS;

		buf_puts(page->out, page->markdown ? (column ? " | " : "| ") : (column ? "  " : ""));
		buf_printf(page->out, "%*s%s%*s", left ? 0 : gap, "", cells[column], left ? gap : 0, "");
	}
	buf_puts(page->out, page->markdown ? " |\n" : "\n");
}

static void grid_begin(struct grid *grid, const char *headings)
{
	*grid = (struct grid){ 0 };
	strv_split(&grid->cells, headings, "|");
	grid->columns = grid->cells.count;
}

static void grid_begin_row(const struct page *page, struct grid *grid, const json_t *row)
{
	strv_add_owned(&grid->cells, escape(page, json_get_text(row, "workload", "")));
	strv_add_owned(&grid->cells, escape(page, json_get_text(row, "target", "")));
}

static void grid_end(const struct page *page, struct grid *grid, const char *title)
{
	size_t widths[MOST_COLUMNS] = { 0 };

	for (size_t i = 0; i < grid->cells.count; i++)
		if (width_of(grid->cells.items[i]) > widths[i % grid->columns])
			widths[i % grid->columns] = width_of(grid->cells.items[i]);
	buf_printf(page->out, page->markdown ? "\n## %s\n\n" : "\n%s\n", title);
	for (size_t i = 0; i < grid->cells.count; i += grid->columns) {
		write_row(page, grid->cells.items + i, widths, grid->columns);
		for (size_t column = 0; page->markdown && i == 0 && column < grid->columns; column++)
			buf_printf(page->out, "|---%s%s", column < NAME_COLUMNS ? "" : ":",
				   column + 1 < grid->columns ? "" : "|\n");
	}
	strv_free(&grid->cells);
}

static void add_time(struct grid *grid, double ms)
{
	if (ms < 0)
		strv_add(&grid->cells, "-");
	else
		strv_addf(&grid->cells, "%.*f", ms < 100 ? 2 : 0, ms);
}

static void add_ratio(struct grid *grid, const json_t *figures)
{
	double ratio = json_get_number(figures, "ratio", -1), low = json_get_number(figures, "ratio_low", -1);
	double high = json_get_number(figures, "ratio_high", -1);

	if (ratio < 0)
		strv_add(&grid->cells, "-");
	else if (low < 0 || low == high)
		strv_addf(&grid->cells, "%.2f", ratio);
	else
		strv_addf(&grid->cells, "%.2f (%.2f-%.2f)", ratio, low, high);
}

static void write_phase(const struct page *page, const json_t *results, const char *phase)
{
	static const char *const times[] = { "median_ms", "p95_ms", "p99_ms", "iqr_ms" };
	static const char *const counts[] = { "ok", "failures", "retried" };
	AUTO_FREE char *title = xasprintf("%c%s, ms", phase[0] - 'a' + 'A', phase + 1);
	bool total = text_equal(phase, "total");
	struct grid grid;

	grid_begin(&grid, total ? "workload|target|median|p95|p99|IQR|ratio (95% CI)|ok|failed|retried"
				: "workload|target|median|p95|p99|IQR|ratio (95% CI)");
	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i), *figures = json_object_get(result, phase);

		grid_begin_row(page, &grid, result);
		for (size_t k = 0; k < COUNT_OF(times); k++)
			add_time(&grid, json_get_number(figures, times[k], -1));
		add_ratio(&grid, figures);
		for (size_t k = 0; total && k < COUNT_OF(counts); k++)
			strv_addf(&grid.cells, "%lld", json_get_int(result, counts[k], 0));
	}
	grid_end(page, &grid, title);
}

static void write_comparison(const struct page *page, const json_t *rows)
{
	struct grid grid;

	grid_begin(&grid, "workload|target|now over before (99% CI)|verdict");
	for (size_t i = 0; i < json_array_size(rows); i++) {
		grid_begin_row(page, &grid, json_array_get(rows, i));
		add_ratio(&grid, json_array_get(rows, i));
		strv_add(&grid.cells, json_get_text(json_array_get(rows, i), "verdict", ""));
	}
	grid_end(page, &grid, "Comparison of total times");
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

static void write_trend(const struct page *page, const json_t *rows)
{
	struct grid grid;

	grid_begin(&grid, "workload|target|runs|first|previous|latest|change|trend");
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *medians = json_object_get(json_array_get(rows, i), "medians_ms");
		size_t count = json_array_size(medians);
		double previous = count > 1 ? json_number_value(json_array_get(medians, count - 2)) : -1;
		double latest = count ? json_number_value(json_array_get(medians, count - 1)) : -1;

		grid_begin_row(page, &grid, json_array_get(rows, i));
		strv_addf(&grid.cells, "%zu", count);
		add_time(&grid, count ? json_number_value(json_array_get(medians, 0)) : -1);
		add_time(&grid, previous);
		add_time(&grid, latest);
		strv_add_owned(&grid.cells,
			       previous > 0 ? xasprintf("%+.0f%%", 100 * (latest / previous - 1)) : xstrdup("-"));
		strv_add_owned(&grid.cells, sparkline(medians));
	}
	grid_end(page, &grid, "Trend of the median total, ms");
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

static void write_page(const struct page *page, const json_t *report)
{
	const json_t *settings = json_object_get(report, "settings");
	AUTO_FREE char *baseline = escape(page, json_get_text(settings, "baseline", ""));
	AUTO_STRV struct strv notes = { 0 };

	buf_printf(page->out, "%sRuns: %lld, after %lld to warm up, %lld at a time. Ratios are of medians, to %s.\n",
		   page->markdown ? "# Benchmark\n\n" : "", json_get_int(settings, "runs", 0),
		   json_get_int(settings, "warmup", 0), json_get_int(settings, "concurrency", 0), baseline);
	for (const char *const *phase = bench_phases; *phase; phase++)
		write_phase(page, json_object_get(report, "results"), *phase);
	if (json_object_get(report, "trend"))
		write_trend(page, json_object_get(report, "trend"));
	if (json_object_get(report, "comparison"))
		write_comparison(page, json_object_get(report, "comparison"));
	collect_notes(report, &notes);
	for (size_t i = 0; i < notes.count; i++) {
		AUTO_FREE char *note = escape(page, notes.items[i]);

		buf_printf(page->out, "%s- %s\n", i ? "" : "\n", note);
	}
}

void bench_write_table(struct buf *out, const json_t *report)
{
	write_page(&(struct page){ out, false }, report);
}

void bench_write_markdown(struct buf *out, const json_t *report)
{
	write_page(&(struct page){ out, true }, report);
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
