/* sandproof run: select the cases, judge them in workers, then write the reports and the baseline. */
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/choice.h"
#include "cli/out_folder.h"
#include "cli/run_options.h"
#include "cli/run_several.h"
#include "engine/engine.h"
#include "engine/gate/baseline_write.h"
#include "engine/results.h"
#include "host/features.h"
#include "report/console.h"
#include "report/report.h"

#define CHECKPOINT_MS 500
#define CHECKPOINT_SHARE 50 /* checkpoints take at most one part in this many of a run's time */

struct suite_run {
	struct out_folder out;
	struct run_options options;
	struct choice choice;
	struct profile profile;
	struct host host;
	struct results results;
	struct console console;
	struct progress progress;
	bool live; /* on a terminal, where one line is redrawn */
	size_t saved;
	double next_checkpoint_ms;
};

static void run_free(struct suite_run *run)
{
	results_free(&run->results);
	profile_free(&run->profile);
	host_free(&run->host);
	choice_free(&run->choice);
	run_options_free(&run->options);
	out_folder_release(&run->out);
}

static void show(const struct suite_run *run, struct buf *text)
{
	if (!run->options.json && text->length && !cli_output_error())
		cli_print(text->data);
	buf_free(text);
}

/* Keeps results.json current and marked incomplete, so that even SIGKILL loses only the last moments. */
static int checkpoint(struct suite_run *run, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/results.json", run->out.path);
	double began_ms = clock_ms();

	results_update(&run->results);
	report_summarise(run->results.document);

	int r = json_write_file(path, run->results.document, err);
	run->saved = run->results.done;
	run->next_checkpoint_ms = clock_ms() + CHECKPOINT_MS + CHECKPOINT_SHARE * (clock_ms() - began_ms);
	return r;
}

static bool is_below_gate(const struct suite_run *run, enum severity severity)
{
	return severity != SEVERITY_NONE && severity < run->options.fail_on;
}

static bool on_record(void *context, size_t index, json_t *record)
{
	struct suite_run *run = context;
	struct buf text = { 0 };
	enum outcome outcome = results_add(&run->results, index, record);
	bool failed = outcome == OUTCOME_FAIL, erred = outcome == OUTCOME_ERROR;

	run->progress.done++;
	run->progress.failed += failed;
	run->progress.errors += erred;
	if (run->live && run->console.verbose)
		console_erase(&text);
	console_case(&text, &run->console, record);
	show(run, &text);
	return !run->options.fail_fast ||
	       !(erred || (failed && !is_below_gate(run, run->results.cases.items[index].severity)));
}

static void on_tick(void *context, const json_t *running)
{
	AUTO_FREE char *name = suite_case_name(running);
	struct suite_run *run = context;
	struct buf text = { 0 };
	struct error ignored; /* if the fault lasts, the final write reports it */

	if (run->live) {
		run->console.width = cli_columns();
		run->progress.elapsed_ms = clock_ms() - run->results.started_ms;
		run->progress.current = name;
		console_progress(&text, &run->console, &run->progress);
		run->progress.current = NULL;
		show(run, &text);
	}
	if (run->results.done > run->saved && run->results.done < run->progress.total &&
	    clock_ms() >= run->next_checkpoint_ms)
		checkpoint(run, &ignored);
}

static int read_expectations(struct suite_run *run, const struct args *args, struct error *err)
{
	const struct choice *choice = &run->choice;

	if (baseline_resolve(&run->options.baseline, &choice->set, &choice->catalogue.causes, err) < 0)
		return error_wrap(err, "%s", run->options.baseline_path);
	if (baseline_resolve(&run->options.replaced, &choice->set, &choice->catalogue.causes, err) < 0)
		return error_wrap(err, "%s", run->options.write_baseline);
	return profile_open(&run->profile, args_value(args, "profile", NULL), choice->target, &choice->properties, err);
}

static int begin(struct suite_run *run, struct error *err)
{
	struct choice *choice = &run->choice;
	json_auto_t *settings = run_options_describe(&run->options);
	struct buf text = { 0 };

	run->host = host_examine();
	results_begin(&run->results,
		      &(struct results_origin){ &choice->catalogue, &choice->set, &choice->criteria, &choice->selection,
						choice->target, &run->profile, &run->options.baseline, &run->host,
						settings, run->options.labels });
	baseline_find_vanished(&run->options.baseline, &choice->set, &choice->criteria, &choice->selection,
			       json_object_get(run->results.document, "problems"));
	if (checkpoint(run, err) < 0)
		return error_result(err);
	run->live = isatty(STDOUT_FILENO) && !text_equal(getenv("TERM"), "dumb");
	run->console = (struct console){ .colour = cli_colour(STDOUT_FILENO),
					 .width = cli_columns(),
					 .program = program_invocation_name,
					 .verbose = run->options.verbose };
	run->progress.total = json_array_size(choice->selection.definitions);
	console_start(&text, &run->console, run->results.document);
	show(run, &text);
	return 0;
}

static void execute(struct suite_run *run, int cancel_fd)
{
	json_t *problems = json_object_get(run->results.document, "problems");
	struct target *target = run->choice.target;
	const struct engine_plan plan = {
		.definitions = run->choice.selection.definitions,
		.target = target,
		.host = &run->host,
		.settings = run->options.settings,
		.jobs = run->options.jobs,
		.cancel_fd = cancel_fd,
		.on_record = on_record,
		.on_tick = on_tick,
		.context = run,
	};
	struct buf text = { 0 };
	struct error err;

	if (engine_try_target(plan.definitions, plan.host, target, cancel_fd, &err) < 0 && !cli_caught_signal())
		json_array_append_new(problems, json_from_text(err.message));
	/* Again, since the first start has added what the target has inside. */
	json_object_set_new(run->results.document, "target", target_describe(target));
	if ((cli_caught_signal() || !engine_run(&plan)) && cli_caught_signal())
		json_array_append_new(problems, json_from_format("the run was interrupted by SIG%s",
								 sigabbrev_np(cli_caught_signal())));
	if (run->live)
		console_erase(&text);
	show(run, &text);
}

static int write_baseline(struct suite_run *run, struct error *err)
{
	const struct run_options *options = &run->options;
	const struct choice *choice = &run->choice;

	if (!options->write_baseline)
		return 0;
	/* A baseline from a part of a run would lose the entries of the rest. */
	if (run->results.done < run->progress.total || choice->target->definition.error) {
		cli_say("%s was not written, since not every case ran", options->write_baseline);
		return 0;
	}
	if (baseline_write(options->write_baseline, &run->results,
			   options->replaced.cases ? &options->replaced : &options->baseline, options->by_cause,
			   err) < 0)
		return error_result(err);
	cli_say("wrote the baseline %s; review it, then pass it to --baseline", options->write_baseline);
	return 0;
}

static void say_warnings(const struct suite_run *run)
{
	const struct case_result *each;

	FOR_EACH_RESULT (each, &run->results.cases)
		if (json_get_text(each->record, "warning", NULL))
			cli_say("warning: %s: %s", each->name, json_get_text(each->record, "warning", ""));
	if (run->results.unchecked && !run->options.write_baseline)
		cli_say("hint: the baseline does not say what %zu of its findings reached, so a wider leak there would "
			"pass; rewrite it with --write-baseline %s",
			run->results.unchecked, run->options.baseline_path);
}

/* The console comes even if the files cannot be written, since it is then the only record. */
static int finish(struct suite_run *run, json_t *runs)
{
	json_t *document = run->results.document;
	struct buf text = { 0 };
	struct error err;

	results_update(&run->results);
	say_warnings(run);

	int code = report_summarise(document);
	int r = report_write_all(document, run->out.path, &(struct report_extras){ .tap = run->options.tap }, &err);
	run->console.folder = r < 0 ? NULL : run->out.path;
	console_finish(&text, &run->console, document);
	show(run, &text);
	if (runs)
		json_array_append(runs, document);
	else if (run->options.json)
		cli_print_json(document);
	if (r < 0 || write_baseline(run, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return code;
}

static int run_one(const struct args *args, const struct run_turn *turn)
{
	__attribute__((cleanup(run_free))) struct suite_run run = { 0 };
	struct error err;

	/* Whatever goes wrong next, a pipeline must not find an earlier run's green reports. */
	if (out_folder_claim(&run.out, args, &err) < 0 || run_options_parse(&run.options, args, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	run.options.settings.control_folder = turn->control_folder;

	int code = choice_make(&run.choice, args, &args->operands);
	if (code != EXIT_PASSED)
		return code;
	if (run.options.without.count && target_weaken(run.choice.target, &run.options.without, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if (read_expectations(&run, args, &err) < 0 || begin(&run, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	execute(&run, turn->cancel_fd);
	return finish(&run, turn->runs);
}

static int run_command(const struct args *args)
{
	struct error err;
	/* Before the suites are loaded, so that an early signal too ends in reports and exit code 3. */
	AUTO_CLOSE int cancel_fd = cli_catch_signals(&err);

	if (cancel_fd < 0)
		return cli_fail(&err, EXIT_USAGE);
	return run_has_several(args) ? run_several(args, cancel_fd, run_one)
				     : run_one(args, &(struct run_turn){ cancel_fd });
}

const struct command command_run = {
	.name = "run",
	.summary = "run suites, write reports, and gate by exit code",
	.usage = "[FLAGS] [PATH...]",
	.examples =
		"# The bundled suites against our own sandbox\n"
		"sandproof run\n"
		"# The security probes against another one\n"
		"sandproof run --category escape,exhaustion,exfiltration --wrap 'bwrap --ro-bind / / --unshare-all --'\n"
		"# Fail only on what a container is meant to prevent\n"
		"sandproof run --target bubblewrap --profile container\n"
		"# Audit two sandboxes, and compare them\n"
		"sandproof run --target bubblewrap --target runc --out compared\n"
		"# Accept today's findings, then fail only on new ones\n"
		"sandproof run --target jail.yaml --write-baseline baseline.yaml\n"
		"sandproof run --target jail.yaml --baseline baseline.yaml\n"
		"# Your own suites, as the second of four machines\n"
		"sandproof run my-suites --shard 2/4 --out reports/shard-2\n",
	.flags = { run_flags, target_flags, selection_flags },
	.run = run_command,
	.on_bad_flag = run_discard,
};
