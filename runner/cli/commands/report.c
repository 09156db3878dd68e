/* sandproof report: regenerate, merge, compare. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "report/compare/diff.h"
#include "report/compare/matrix.h"
#include "report/console.h"
#include "report/merge.h"
#include "report/record.h"
#include "report/redact.h"
#include "report/report.h"

static const struct flag flags[] = {
	{ "out", "DIR", "where to write (default: beside a lone results.json; else only print)", 'o' },
	{ "diff", NULL, "show what newly fails, was fixed or vanished from OLD to NEW" },
	{ "redact", NULL, "mask host names, users and paths; the result still replays" },
	{ "tap", NULL, "also write results.tap" },
	{ "mutation", "FILE", "include a mutation.json" },
	{ "sabotage", "FILE", "include a sabotage.json" },
	{ "bench", "FILE", "include a bench.json" },
	{ "code-coverage", "FILE", "include the --json-summary of gcovr" },
	{ "verbose", NULL, "print every case, and each failure in full", 'v' },
	{ "json", NULL, "print the summary, the matrix or the difference as JSON" },
	{ 0 },
};

struct inputs {
	struct strv paths;
	json_t *results;   /* an array, one for each path */
	json_t *documents; /* an array that owns the further inputs */
	struct report_extras extras;
};

static void inputs_free(struct inputs *inputs)
{
	strv_free(&inputs->paths);
	json_decref(inputs->results);
	json_decref(inputs->documents);
}

static int read_results(struct inputs *inputs, const char *operand, struct error *err)
{
	struct stat info;
	bool is_folder = stat(operand, &info) == 0 && S_ISDIR(info.st_mode);
	json_t *results;

	strv_addf(&inputs->paths, "%s%s", operand, is_folder ? "/results.json" : "");
	if (report_read(inputs->paths.items[inputs->paths.count - 1], &results, err) < 0)
		return error_result(err);
	return json_array_append_new(inputs->results, results);
}

/* `list` is a member that tells this kind of file from any other. */
static int read_extra(struct inputs *inputs, const struct args *args, const char *flag, const char *list,
		      const json_t **extra, struct error *err)
{
	const char *path = args_value(args, flag, NULL);
	json_t *document;

	if (!path)
		return 0;
	if (json_read_file(path, &document, err) < 0)
		return error_wrap(err, "--%s", flag);
	json_array_append_new(inputs->documents, document);
	if (!json_is_array(json_object_get(document, list)))
		return error_fail(err, "--%s: %s is not that kind of file: it has no list '%s'", flag, path, list);
	if (json_get_int(document, "version", 1) != 1)
		return error_fail(err, "--%s: %s has a version that this sandproof does not read", flag, path);
	*extra = document;
	return 0;
}

static int read_inputs(struct inputs *inputs, const struct args *args, struct error *err)
{
	struct report_extras *extras = &inputs->extras;

	if (args->operands.count == 0)
		return error_fail(err, "name at least one results.json");
	if (args_has(args, "diff") && args->operands.count != 2)
		return error_fail(err, "--diff takes two files: OLD and NEW");
	for (size_t i = 0; i < args->operands.count; i++)
		if (read_results(inputs, args->operands.items[i], err) < 0)
			return error_result(err);
	extras->tap = args_has(args, "tap");
	if (read_extra(inputs, args, "mutation", "defences", &extras->mutation, err) < 0 ||
	    read_extra(inputs, args, "sabotage", "sabotages", &extras->sabotage, err) < 0 ||
	    read_extra(inputs, args, "bench", "results", &extras->bench, err) < 0)
		return error_result(err);
	return read_extra(inputs, args, "code-coverage", "files", &extras->code_coverage, err);
}

/* Fails if writing `run` into `folder` would replace an input with something else. */
static int protect_inputs(const struct inputs *inputs, const char *folder, const json_t *run, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/results.json", folder);
	struct stat output, input;

	for (size_t i = 0; stat(path, &output) == 0 && i < inputs->paths.count; i++)
		if (run != json_array_get(inputs->results, i) && stat(inputs->paths.items[i], &input) == 0 &&
		    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return error_fail(err, "that would replace %s; name another folder with --out", path);
	return 0;
}

/* Replaces the runs with masked copies. */
static void redact(const struct inputs *inputs, json_t **originals)
{
	AUTO_STRV struct strv exposed = { 0 };
	json_t *runs = json_deep_copy(*originals), *run;

	json_decref(*originals);
	*originals = runs;

	json_auto_t *documents = json_copy(runs);
	json_array_extend(documents, inputs->documents);
	redact_documents(documents, &exposed);
	FOR_EACH_ITEM (run, runs)
		report_summarise(run);
	for (size_t i = 0; i < exposed.count; i++)
		cli_say("%s names a host, user or path in its own payload, which is kept so that it replays",
			exposed.items[i]);
}

static void print_either(const struct args *args, const json_t *as_json, const struct buf *as_text)
{
	if (args_has(args, "json"))
		cli_print_json(as_json);
	else
		cli_print(buf_text(as_text));
}

/* These three return the exit code, or a negative error. */

static int show_diff(const struct args *args, const json_t *runs, struct error *err)
{
	json_auto_t *diff = diff_measure(json_array_get(runs, 0), json_array_get(runs, 1));
	const char *folder = args_value(args, "out", NULL);
	AUTO_BUF struct buf text = { 0 };

	if (folder && report_write_diff(diff, folder, err) < 0)
		return error_result(err);
	diff_show(&(struct page){ &page_text, &text, cli_colour(STDOUT_FILENO) }, diff);
	print_either(args, diff, &text);
	return (int)json_get_int(diff, "exit_code", EXIT_UNJUDGED);
}

static int exit_code_of(const json_t *run)
{
	return (int)json_get_int(json_object_get(run, "summary"), "exit_code", EXIT_UNJUDGED);
}

static int show_comparison(const struct args *args, const struct inputs *inputs, const json_t *runs, struct error *err)
{
	const char *folder = args_value(args, "out", NULL);
	json_auto_t *matrix = matrix_measure(runs);
	AUTO_STRV struct strv names = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct page page = { &page_text, &text, cli_colour(STDOUT_FILENO) };
	int code = EXIT_PASSED;

	matrix_names(runs, &names);
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *own = xasprintf("%s/%s", folder ?: "", names.items[i]);

		if (folder && protect_inputs(inputs, own, json_array_get(runs, i), err) < 0)
			return error_result(err);
		/* The worst code wins, and a failure is worse than a run that could not be judged. */
		if (code != EXIT_FAILED && exit_code_of(json_array_get(runs, i)) != EXIT_PASSED)
			code = exit_code_of(json_array_get(runs, i));
	}
	if (folder && report_write_comparison(runs, folder, &inputs->extras, err) < 0)
		return error_result(err);
	comparison_show(&page, runs, NULL);
	if (args_has(args, "verbose"))
		comparison_show_details(&page, runs);
	if (folder)
		page_paragraph(&page, "Report: %s/report.html", folder);
	page_finish(&page);
	print_either(args, matrix, &text);
	return code;
}

static int show_run(const struct args *args, const struct inputs *inputs, const json_t *run, struct error *err)
{
	bool in_place = inputs->paths.count == 1 && text_equal(path_name(inputs->paths.items[0]), "results.json");
	AUTO_FREE char *beside = in_place ? path_folder(inputs->paths.items[0]) : NULL;
	const char *folder = args_value(args, "out", beside);
	const struct console console = { cli_colour(STDOUT_FILENO), cli_columns(), program_invocation_name, folder,
					 args_has(args, "verbose") };
	AUTO_BUF struct buf text = { 0 };
	const json_t *record;

	if (folder &&
	    (protect_inputs(inputs, folder, run, err) < 0 || report_write_all(run, folder, &inputs->extras, err) < 0))
		return error_result(err);
	FOR_EACH_CASE (record, run)
		console_case(&text, &console, record);
	console_finish(&text, &console, run);
	print_either(args, json_object_get(run, "summary"), &text);
	return exit_code_of(run);
}

static int make_reports(const struct args *args, struct inputs *inputs, struct error *err)
{
	json_auto_t *runs = NULL;

	if (read_inputs(inputs, args, err) < 0)
		return error_result(err);
	if (args_has(args, "diff"))
		runs = json_incref(inputs->results);
	else if (merge_results(inputs->results, &inputs->paths, &runs, err) < 0)
		return error_result(err);
	if (args_has(args, "redact"))
		redact(inputs, &runs);
	if (args_has(args, "diff"))
		return show_diff(args, runs, err);
	if (json_array_size(runs) > 1)
		return show_comparison(args, inputs, runs, err);
	return show_run(args, inputs, json_array_get(runs, 0), err);
}

static int run_report(const struct args *args)
{
	__attribute__((cleanup(inputs_free))) struct inputs inputs = { .results = json_array(),
								       .documents = json_array() };
	struct error err;
	int code = make_reports(args, &inputs, &err);

	return code < 0 ? cli_fail(&err, EXIT_USAGE) : code;
}

const struct command command_report = {
	.name = "report",
	.summary = "regenerate reports, merge shards, or compare runs and targets",
	.usage = "RESULTS... [--out DIR] [FLAGS]\n--diff OLD NEW",
	.examples = "# Write the reports again, masked for handing over\n"
		    "sandproof report reports/latest/results.json --redact --out handover\n"
		    "# Merge shards; the exit code is that of the whole run\n"
		    "sandproof report shard-*/results.json --out merged\n"
		    "# Compare targets, by impact and by cause\n"
		    "sandproof report native/results.json bubblewrap/results.json --out compared\n"
		    "# What changed since the last release\n"
		    "sandproof report --diff released/results.json reports/latest/results.json",
	.flags = { flags },
	.run = run_report,
};
