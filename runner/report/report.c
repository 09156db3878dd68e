#include "report/report.h"

#include <unistd.h>

#include "base/file.h"
#include "report/compare/matrix.h"
#include "report/coverage.h"
#include "report/formats/formats.h"

struct file {
	const char *name;
	void (*format)(struct buf *out, const struct report *report);
};

static void append_document(struct buf *out, const json_t *value)
{
	json_append(out, value, true);
	buf_putc(out, '\n');
}

static void format_results(struct buf *out, const struct report *report)
{
	append_document(out, report->results);
}

static void format_coverage(struct buf *out, const struct report *report)
{
	append_document(out, report->coverage);
}

static void format_matrix(struct buf *out, const struct report *report)
{
	json_auto_t *matrix = matrix_measure(report->compared);

	append_document(out, matrix);
}

static void format_diff(struct buf *out, const struct report *report)
{
	append_document(out, report->diff);
}

/* results.json comes first: if it was written, the rest can be made again. */
static const struct file run_files[] = {
	{ "results.json", format_results },
	{ "coverage.json", format_coverage },
	{ "report.md", format_markdown },
	{ "summary.md", format_markdown_summary },
	{ "report.html", format_html },
	{ "results.sarif", format_sarif },
	{ 0 },
};

static const struct file comparison_files[] = {
	{ "matrix.json", format_matrix },
	{ "report.md", format_markdown_comparison },
	{ "report.html", format_html_comparison },
	{ 0 },
};

static const struct file diff_files[] = {
	{ "diff.json", format_diff },
	{ "diff.md", format_markdown_diff },
	{ "diff.html", format_html_diff },
	{ 0 },
};

static const struct file tap_files[] = { { "results.tap", format_tap }, { 0 } };
static const struct file junit_files[] = { { "junit.xml" }, { 0 } }; /* apart, since formatting it can fail */

static int write_file(const char *folder, const char *name, const struct buf *text, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

	return file_replace(path, buf_text(text), text->length, err);
}

static int write_files(const char *folder, const struct file *file, const struct report *report, struct error *err)
{
	for (; file->name; file++) {
		AUTO_BUF struct buf text = { 0 };

		file->format(&text, report);
		if (write_file(folder, file->name, &text, err) < 0)
			return error_result(err);
	}
	return 0;
}

static int remove_files(const char *folder, const struct file *file, struct error *err)
{
	for (; file->name; file++) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, file->name);

		file_sweep_drafts(path);
		if (unlink(path) < 0 && errno != ENOENT)
			return error_set(err, errno, "cannot remove the earlier %s", path);
	}
	return 0;
}

/* Removes all but results.json, which may be the very input. */
static int prepare_folder(const char *folder, struct error *err)
{
	const struct file *const derived[] = { run_files + 1, comparison_files, tap_files, junit_files };

	if (folder_make(folder, 0777, err) < 0)
		return error_result(err);
	if (access(folder, W_OK) < 0)
		return error_set(err, errno, "cannot write in %s", folder);
	for (size_t i = 0; i < COUNT_OF(derived); i++)
		if (remove_files(folder, derived[i], err) < 0)
			return error_result(err);
	return 0;
}

int report_discard(const char *folder, struct error *err)
{
	if (prepare_folder(folder, err) < 0)
		return error_result(err);
	return remove_files(folder, run_files, err);
}

int report_write_all(const json_t *results, const char *folder, const struct report_extras *extras, struct error *err)
{
	json_auto_t *coverage = coverage_measure(results);
	const struct report report = { results, coverage, extras ? *extras : (struct report_extras){ 0 } };
	AUTO_BUF struct buf junit = { 0 };

	if (prepare_folder(folder, err) < 0 || write_files(folder, run_files, &report, err) < 0 ||
	    (report.extras.tap && write_files(folder, tap_files, &report, err) < 0) ||
	    format_junit(&junit, &report, err) < 0)
		return error_result(err);
	return write_file(folder, junit_files->name, &junit, err);
}

int report_write_comparison(const json_t *runs, const char *folder, const struct report_extras *extras,
			    struct error *err)
{
	const struct report report = { .extras = *extras, .compared = runs };
	AUTO_FREE char *single = xasprintf("%s/%s", folder, run_files->name);
	AUTO_STRV struct strv names = { 0 };

	if (access(single, F_OK) == 0)
		return error_fail(err, "%s holds the reports of one run; give the comparison a folder of its own",
				  folder);
	matrix_names(runs, &names);
	if (prepare_folder(folder, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *own = xasprintf("%s/%s", folder, names.items[i]);

		if (report_write_all(json_array_get(runs, i), own, extras, err) < 0)
			return error_result(err);
	}
	return write_files(folder, comparison_files, &report, err);
}

int report_write_diff(const json_t *diff, const char *folder, struct error *err)
{
	if (folder_make(folder, 0777, err) < 0)
		return error_result(err);
	return write_files(folder, diff_files, &(struct report){ .diff = diff }, err);
}
