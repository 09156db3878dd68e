/* sandproof bench: create, run and clean-up times of several targets, side by side. */
#include "bench/bench.h"
#include "report/formats/bench.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "target/cloud/provider.h"
#include "target/settings/config_format.h"

#define USUAL_TOLERANCE "20"
#define LARGEST_PROGRAM (16 * MIB)
#define PROGRESS_EVERY_MS 100
#define LOG_EVERY_MS 5000

static const struct flag flags[] = {
	{ "target", "NAME|FILE", "a target to time; give several to compare them (default: native)", 't' },
	{ "wrap", "COMMAND", "a launcher to time as well" },
	{ "baseline", "NAME", "the target that ratios refer to (default: the first)" },
	{ "workload", "NAME|FILE", "a bundled workload, a program, or a YAML file of workloads (default: all bundled)",
	  'w' },
	{ "lang", "LANGUAGE", "of the bundled workloads (default: python), or of your program", 'l' },
	{ "code", "CODE", "a program to time, as text", 'c' },
	{ "expect", "TEXT", "what your program's output must contain (default: what its first run printed)" },
	{ "any-output", NULL, "accept any output from your program, if it exits with 0" },
	{ "runs", "N", "measured runs of each workload on each target (default: 20)", 'n' },
	{ "warmup", "N", "runs before those (default: 2)" },
	{ "concurrency", "N", "runs at once (default: 1)" },
	{ "format", "FORMAT", "table, json, csv or markdown" },
	{ "json", NULL, "the same as --format json" },
	{ "out", "DIR", "also write bench.json, bench.csv and bench.md there" },
	{ "history", "FILE", "append this run, and show the trend" },
	{ "compare", "FILE", "fail if slower than in that report or history, beyond noise" },
	{ "tolerance", "PERCENT", "the slowdown that --compare allows besides noise (default: " USUAL_TOLERANCE ")" },
	{ "config", "FILE", "read settings from this file instead of ./config.yml" },
	{ "quiet", NULL, "show no progress", 'q' },
	{ 0 },
};

static const struct format {
	const char *name, *file;
	void (*write)(struct buf *out, const json_t *report);
} formats[] = {
	{ "table", NULL, bench_write_table },
	{ "json", "bench.json", json_append_line },
	{ "csv", "bench.csv", bench_write_csv },
	{ "markdown", "bench.md", bench_write_markdown },
};

/* What becomes of the report. All of it is checked before anything runs, since a run may take long and cost money. */
struct outputs {
	const struct format *format;
	json_t *history, *earlier;
	double tolerance;
};

static void outputs_free(struct outputs *outputs)
{
	json_decref(outputs->history);
	json_decref(outputs->earlier);
}

static int read_reports(const char *path, bool appending, json_t **reports, struct error *err)
{
	size_t torn = 0;

	if (path && bench_read_reports(path, appending, reports, &torn, err) < 0)
		return error_result(err);
	if (torn)
		cli_say("%s: ignoring %zu incomplete line%s", path, torn, torn == 1 ? "" : "s");
	return 0;
}

static int prepare_folder(const char *folder, struct error *err)
{
	if (folder_make(folder, 0777, err) < 0)
		return error_result(err);
	return access(folder, W_OK | X_OK) < 0 ? error_set(err, errno, "cannot write in %s", folder) : 0;
}

static int plan_outputs(const struct args *args, struct outputs *outputs, struct error *err)
{
	const char *format = args_has(args, "json") ? "json" : args_value(args, "format", "table");
	const char *history = args_value(args, "history", NULL),
		   *percent = args_value(args, "tolerance", USUAL_TOLERANCE);
	AUTO_FREE char *number = xstrndup(percent, strlen(percent) - text_ends_with(percent, "%"));
	AUTO_FREE char *history_folder = path_folder(history ?: ".");
	const char *names[COUNT_OF(formats) + 1] = { 0 };

	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		names[i] = formats[i].name;
		if (text_equal(text_equal(format, "md") ? "markdown" : format, names[i]))
			outputs->format = &formats[i];
	}
	if (!outputs->format) {
		text_unknown(err, "format", format, names);
		return error_result(err);
	}
	if (units_parse_number(number, &outputs->tolerance, err) < 0)
		return error_wrap(err, "--tolerance");
	outputs->tolerance /= 100;
	if (read_reports(history, true, &outputs->history, err) < 0 ||
	    read_reports(args_value(args, "compare", NULL), false, &outputs->earlier, err) < 0 ||
	    (history && access(history, W_OK) < 0 && prepare_folder(history_folder, err) < 0))
		return error_result(err);
	return args_has(args, "out") ? prepare_folder(args_value(args, "out", ""), err) : 0;
}

/* Takes the job. */
static int add_own(const struct args *args, struct bench *bench, const char *name, json_t *taken, struct error *err)
{
	json_auto_t *workload = taken;

	json_set_text(workload, "name", name);
	if (args_has(args, "expect"))
		json_object_set_new(
			workload, "expect",
			json_pack("{s{so}}", "stdout", "contains", json_from_text(args_value(args, "expect", ""))));
	else if (args_has(args, "any-output"))
		json_object_set_new(workload, "expect", json_pack("{si}", "exit_code", 0));
	return bench_add_workload(bench, workload, err);
}

static int add_program(const struct args *args, struct bench *bench, const char *name, const char *code, size_t length,
		       struct error *err)
{
	const struct language *language =
		language_named(args_value(args, "lang", "")) ?: language_of_source(name, code);

	if (!language)
		return error_fail(err, "cannot tell the language of %s: give --lang", name);

	json_t *job = json_pack("{ss}", "language", language->name);
	json_set_bytes(job, "code", code, length);
	return add_own(args, bench, name, job, err);
}

static int add_named(const struct args *args, struct bench *bench, const char *name, const struct language *language,
		     struct error *err)
{
	AUTO_STRV struct strv names = { 0 };
	AUTO_BUF struct buf code = { 0 };

	if (text_ends_with(name, ".yaml") || text_ends_with(name, ".yml"))
		return bench_add_file(bench, name, err);
	if (strpbrk(name, "./"))
		return file_read(name, LARGEST_PROGRAM, &code, err) < 0
			       ? error_result(err)
			       : add_program(args, bench, name, buf_text(&code), code.length, err);
	strv_split(&names, name, ", ");
	for (size_t i = 0; i < names.count; i++)
		if (bench_add_bundled(bench, names.items[i], language, err) < 0)
			return error_result(err);
	return 0;
}

static int plan_workloads(const struct args *args, struct bench *bench, struct error *err)
{
	AUTO_STRV struct strv names = { 0 }, command = { 0 };
	const char *code = args_value(args, "code", NULL);
	const struct language *language;

	if (language_find(args_value(args, "lang", "python"), &language, err) < 0)
		return error_result(err);
	args_values(args, "workload", NULL, &names);
	for (size_t i = 0; i < args->operands.count; i++)
		strv_add(i < args->before_dashes ? &names : &command, args->operands.items[i]);
	for (size_t i = 0; i < names.count; i++)
		if (add_named(args, bench, names.items[i], language, err) < 0)
			return error_result(err);
	if (code && add_program(args, bench, "code", code, strlen(code), err) < 0)
		return error_result(err);
	if (command.count && add_own(args, bench, path_name(command.items[0]),
				     json_pack("{so}", "argv", json_from_strv(&command)), err) < 0)
		return error_result(err);
	if (!bench->workload_count && bench_add_bundled(bench, NULL, language, err) < 0)
		return error_result(err);
	for (size_t i = 0; i < bench->workload_count; i++)
		if (provider_pass_variables(&bench->workloads[i].job, err) < 0)
			return error_result(err);
	return 0;
}

static int plan_targets(const struct args *args, struct bench *bench, struct error *err)
{
	AUTO_STRV struct strv names = { 0 }, launchers = { 0 };

	args_values(args, "target", ",", &names);
	args_values(args, "wrap", NULL, &launchers);
	if (!names.count && !launchers.count)
		strv_add(&names, "native");
	for (size_t i = 0; i < names.count + launchers.count; i++) {
		struct target *target = NULL;
		int r = i < names.count ? target_open(names.items[i], NULL, &target, err)
					: target_open(NULL, launchers.items[i - names.count], &target, err);

		if (r < 0 || bench_add_target(bench, target, err) < 0)
			return error_result(err);
	}
	return args_has(args, "baseline") ? bench_choose_baseline(bench, args_value(args, "baseline", ""), err) : 0;
}

static int plan(const struct args *args, struct bench *bench, struct error *err)
{
	if (config_choose(args_value(args, "config", NULL), err) < 0 ||
	    args_int(args, "runs", 1, BENCH_MOST_RUNS, &bench->runs, err) < 0 ||
	    args_int(args, "warmup", 0, BENCH_MOST_RUNS, &bench->warmup, err) < 0 ||
	    args_int(args, "concurrency", 1, BENCH_MOST_CONCURRENCY, &bench->concurrency, err) < 0 ||
	    args_limits(args, &bench->limits, err) < 0 || plan_workloads(args, bench, err) < 0)
		return error_result(err);
	if (bench->concurrency > bench->runs)
		return error_fail(err, "--concurrency %ld needs at least that many --runs", bench->concurrency);
	return plan_targets(args, bench, err);
}

/* One line that is rewritten on a terminal, and elsewhere a line now and then. */
static void show_progress(size_t done, size_t total, const char *workload, const char *target)
{
	static double due_ms;
	bool terminal = isatty(STDERR_FILENO);

	if (clock_ms() < due_ms)
		return;
	due_ms = clock_ms() + (terminal ? PROGRESS_EVERY_MS : LOG_EVERY_MS);

	AUTO_FREE char *text = xasprintf("run %zu of %zu: %.24s on %.24s", done + 1, total, workload, target);
	AUTO_BUF struct buf line = { 0 };
	text_append_inert(&line, text, strlen(text));
	if (terminal)
		dprintf(STDERR_FILENO, "\r%s\033[K", line.data);
	else
		cli_say("%s", text);
}

static int write_files(const char *folder, const json_t *report, struct error *err)
{
	for (size_t i = 0; folder && i < COUNT_OF(formats); i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, formats[i].file ?: "");
		AUTO_BUF struct buf text = { 0 };

		formats[i].write(&text, report);
		if (formats[i].file && file_replace(path, text.data, text.length, err) < 0)
			return error_result(err);
	}
	return 0;
}

/* The figures are printed even if a file cannot be written. */
static int publish(const struct args *args, const struct outputs *outputs, json_t *report, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	int r = 0;

	/* An interrupted run would put a false step into the trend. */
	if (outputs->history && json_get_bool(report, "complete", false))
		r = bench_append_history(args_value(args, "history", ""), report, err);
	if (outputs->history)
		bench_set_trend(report, outputs->history);
	if (outputs->earlier)
		bench_set_comparison(report, outputs->earlier, outputs->tolerance);
	outputs->format->write(&text, report);
	cli_print(buf_text(&text));
	return r < 0 ? r : write_files(args_value(args, "out", NULL), report, err);
}

static size_t count_verdicts(const json_t *report, const char *verdict)
{
	const json_t *rows = json_object_get(report, "comparison");
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(rows); i++)
		count += text_equal(json_get_text(json_array_get(rows, i), "verdict", ""), verdict);
	return count;
}

/* A failure outranks a gap: exit code 3 says that nothing went wrong, but something could not be timed or compared. */
static int conclude(const json_t *report)
{
	const json_t *results = json_object_get(report, "results"), *summary = json_object_get(report, "summary");
	size_t regressed = count_verdicts(report, "regressed"), unknown = count_verdicts(report, "unknown"),
	       untimed = 0;
	json_int_t failures = json_get_int(summary, "failures", 0);
	const char *problem = json_string_value(json_array_get(json_object_get(report, "problems"), 0));

	for (size_t i = 0; i < json_array_size(results); i++)
		untimed += json_get_int(json_array_get(results, i), "ok", 0) == 0;
	if (problem)
		cli_say("%s", problem);
	if (failures)
		cli_say("%lld of %lld runs failed", failures, json_get_int(summary, "runs", 0));
	if (regressed)
		cli_say("%zu of %zu results regressed", regressed, json_array_size(results));
	if (problem || failures || regressed)
		return EXIT_FAILED;
	if (untimed)
		cli_say("%zu of %zu results have no time", untimed, json_array_size(results));
	if (unknown)
		cli_say("%zu of %zu results could not be compared: that needs the same program, target and concurrency, "
			"and 3 good runs on each side",
			unknown, json_array_size(results));
	return untimed || unknown || !json_get_bool(report, "complete", false) ? EXIT_UNJUDGED : EXIT_PASSED;
}

static int run(const struct args *args)
{
	__attribute__((cleanup(outputs_free))) struct outputs outputs = { 0 };
	AUTO_BENCH struct bench bench = BENCH_INIT;
	struct error err;

	if (plan(args, &bench, &err) < 0 || plan_outputs(args, &outputs, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_CLOSE int cancel_fd = cli_catch_signals(&err);
	if (cancel_fd < 0)
		return cli_fail(&err, EXIT_UNJUDGED);
	bench.cancel_fd = cancel_fd;
	bench.progress = args_has(args, "quiet") ? NULL : show_progress;

	json_auto_t *report = bench_run(&bench, NULL);
	if (bench.progress && isatty(STDERR_FILENO))
		dprintf(STDERR_FILENO, "\r\033[K");
	if (publish(args, &outputs, report, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return cli_caught_signal() ? 128 + cli_caught_signal() : conclude(report);
}

const struct command command_bench = {
	.name = "bench",
	.summary = "time the same workloads on several targets",
	.usage = "[--target NAME|FILE]... [FLAGS] [WORKLOAD...]\n[--target NAME|FILE]... [FLAGS] -- COMMAND...",
	.examples = "# Our sandbox, none and bubblewrap, on the bundled workloads\n"
		    "sandproof bench --target native --target local --target bubblewrap\n"
		    "# Your own program on two providers, five at a time\n"
		    "sandproof bench --target e2b --target daytona --concurrency 5 job.py\n"
		    "# Keep a history, and fail if this run is slower than the last\n"
		    "sandproof bench --history bench.jsonl\n"
		    "sandproof bench --history bench.jsonl --compare bench.jsonl\n",
	.flags = { flags, limit_flags },
	.run = run,
};
