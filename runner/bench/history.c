/* Earlier reports: keeping them, and holding a new one against them. */

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/bench.h"

#define LINE_OPENING "{\"version\":"
#define TREND_LENGTH 12

static int add_report(json_t *reports, json_t *report, struct error *err)
{
	json_int_t version = json_get_int(report, "version", 0);

	if (version > BENCH_VERSION)
		return error_fail(err, "version %lld needs a later release", version);
	if (version < 1 || !json_is_array(json_object_get(report, "results")) ||
	    !json_is_array(json_object_get(report, "workloads")))
		return error_fail(err, "not a report of bench");
	return json_array_append(reports, report);
}

/* A line that begins as ours do and is not JSON was cut short by a crash. Any other such line means a wrong file. */
static int read_lines(const char *path, const struct buf *text, json_t *reports, size_t *torn, struct error *err)
{
	size_t number = 1;

	for (size_t at = 0, length; at < text->length; at += length + 1, number++) {
		const char *line = text->data + at, *end = memchr(line, '\n', text->length - at);
		json_auto_t *report = NULL;

		length = end ? (size_t)(end - line) : text->length - at;
		if (strspn(line, " \t\r") >= length)
			continue;
		if (json_parse(line, length, path, &report, err) < 0 && text_starts_with(line, LINE_OPENING))
			++*torn;
		else if (add_report(reports, report, err) < 0)
			return error_wrap(err, "%s:%zu", path, number);
	}
	return 0;
}

int bench_read_reports(const char *path, bool appending, json_t **reports, size_t *torn, struct error *err)
{
	json_auto_t *found = json_array(), *whole = NULL;
	AUTO_BUF struct buf text = { 0 };
	int r = file_read(path, GIB, &text, err);

	*torn = 0;
	if (r < 0 && !(appending && r == -ENOENT))
		return r;
	unicode_decode(&text);
	if (!appending && json_parse(buf_text(&text), text.length, path, &whole, err) == 0)
		r = add_report(found, whole, err) < 0 ? error_wrap(err, "%s", path) : 0;
	else
		r = read_lines(path, &text, found, torn, err);
	if (r < 0)
		return appending ? error_wrap(err, "a history has one report on each line") : r;
	if (!appending && json_array_size(found) == 0)
		return error_fail(err, "%s holds no report", path);
	*reports = TAKE(found);
	return 0;
}

int bench_append_history(const char *path, const json_t *report, struct error *err)
{
	AUTO_CLOSE int fd = file_open_log(path, 0666);
	AUTO_BUF struct buf line = { 0 };

	json_append_line(&line, report);
	return fd < 0 || fd_append_line(fd, &line) < 0 ? error_set(err, errno, "cannot append to %s", path) : 0;
}

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static const json_t *workload_of(const json_t *report, const json_t *result)
{
	const json_t *workloads = json_object_get(report, "workloads");

	for (size_t i = 0; i < json_array_size(workloads); i++)
		if (json_equal(json_object_get(json_array_get(workloads, i), "name"),
			       json_object_get(result, "workload")))
			return json_array_get(workloads, i);
	return NULL;
}

/* The total time in `other` of the same program, on the same target and at the same concurrency; or NULL. */
static const json_t *counterpart(const json_t *report, const json_t *result, const json_t *other)
{
	const json_t *results = json_object_get(other, "results");

	if (!same_member(json_object_get(report, "settings"), json_object_get(other, "settings"), "concurrency") ||
	    !same_member(workload_of(report, result), workload_of(other, result), "sha256"))
		return NULL;
	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *candidate = json_array_get(results, i), *total = json_object_get(candidate, "total");

		if (same_member(candidate, result, "workload") && same_member(candidate, result, "target"))
			return json_is_object(total) ? total : NULL;
	}
	return NULL;
}

static json_t *row_for(const json_t *result)
{
	return json_pack("{sO sO}", "workload", json_object_get(result, "workload"), "target",
			 json_object_get(result, "target"));
}

/* The whole interval must lie beyond the tolerance, so that noise alone gives "same". */
static const char *verdict_of(const json_t *row, double tolerance)
{
	double low = json_get_number(row, "ratio_low", -1), high = json_get_number(row, "ratio_high", -1);

	if (low < 0 || high < 0)
		return "unknown";
	if (low > 1 + tolerance)
		return "regressed";
	return high < 1 / (1 + tolerance) ? "improved" : "same";
}

void bench_set_comparison(json_t *report, const json_t *earlier, double tolerance)
{
	const json_t *results = json_object_get(report, "results");
	json_t *rows = json_array();

	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i), *before = NULL;
		json_t *row = row_for(result);

		for (size_t k = json_array_size(earlier); !before && k-- > 0;)
			before = counterpart(report, result, json_array_get(earlier, k));
		/* Wider than the usual interval, since one false alarm among many results fails the whole. */
		bench_set_ratio(row, json_object_get(json_object_get(result, "total"), "samples_ms"),
				json_object_get(before, "samples_ms"), BENCH_Z_99);
		json_set_text(row, "verdict", verdict_of(row, tolerance));
		json_array_append_new(rows, row);
	}
	json_object_set_new(report, "comparison", rows);
}

void bench_set_trend(json_t *report, const json_t *earlier)
{
	const json_t *results = json_object_get(report, "results");
	json_t *rows = json_array();

	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i);
		json_t *row = row_for(result), *medians = json_array();

		for (size_t k = 0; k <= json_array_size(earlier); k++) {
			const json_t *total = counterpart(report, result, json_array_get(earlier, k) ?: report);

			if (json_is_number(json_object_get(total, "median_ms")))
				json_array_append(medians, json_object_get(total, "median_ms"));
			if (json_array_size(medians) > TREND_LENGTH)
				json_array_remove(medians, 0);
		}
		json_object_set_new(row, "medians_ms", medians);
		json_array_append_new(rows, row);
	}
	json_object_set_new(report, "trend", rows);
}
