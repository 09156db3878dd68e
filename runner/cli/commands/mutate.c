/* sandproof mutate: shows that some probe notices each missing defence. engine/mutation.h does the work. */
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "cli/choice.h"
#include "cli/out_folder.h"
#include "engine/cases/test_case.h"
#include "engine/engine.h"
#include "engine/mutation.h"
#include "host/features.h"
#include "report/page/shown.h"

static const struct flag flags[] = {
	{ "out", "DIR", "where mutation.json goes (" OUT_FOLDER_DEFAULT ")" },
	{ "defence", "NAMES", "switch off only these" },
	{ "first", NULL, "stop at the first probe that notices each defence" },
	{ "list", NULL, "name the defences, and run nothing" },
	{ "jobs", "N", "probes at once (all processors)", 'j' },
	{ "json", NULL, "print mutation.json instead of a line for each defence" },
	{ 0 },
};

static int list_defences(bool as_json)
{
	for (enum defence defence = 0; defence < DEFENCE_COUNT; defence++) {
		json_auto_t *entry =
			json_pack("{ss ss}", "name", defences[defence].name, "summary", defences[defence].summary);

		if (as_json)
			cli_print_json(entry);
		else
			cli_printf("%-20s %s\n", defences[defence].name, defences[defence].summary);
	}
	return EXIT_PASSED;
}

static void print_defence(const json_t *entry)
{
	const json_t *cover = json_object_get(entry, "covered_by");
	bool caught = json_get_bool(entry, "caught", false);
	const char *otherwise = json_get_bool(entry, "supported", false) ? "MISSED" : "skipped";
	AUTO_BUF struct buf line = { 0 };

	buf_printf(&line, "%-8s%-20s ", caught ? "caught" : otherwise, json_get_text(entry, "name", ""));
	if (caught)
		shown_some(&line, json_object_get(entry, "caught_by"), 2);
	else
		shown_value(&line, json_object_get(entry, "reason"), 300);
	if (json_array_size(cover) > 0) {
		buf_puts(&line, "; covered by ");
		shown_list(&line, cover, ", ");
	}
	cli_printf("%s\n", buf_text(&line));
}

/* A defence whose absence no probe notices is a failure. One that this host cannot have leaves the run unjudged. */
static int conclude(const json_t *mutation, bool as_json)
{
	const json_t *entries = json_object_get(mutation, "defences"), *unsound = json_object_get(mutation, "unsound");
	size_t total = json_array_size(entries), caught = 0, supported = 0;
	AUTO_BUF struct buf names = { 0 };

	for (size_t i = 0; i < total; i++) {
		caught += json_get_bool(json_array_get(entries, i), "caught", false);
		supported += json_get_bool(json_array_get(entries, i), "supported", false);
	}
	if (as_json)
		cli_print_json(mutation);
	else
		cli_printf("\n%zu caught, %zu missed: judged %zu of %zu defences, with %d probes\n", caught,
			   supported - caught, supported, total, (int)json_get_int(mutation, "probes", 0));
	shown_some(&names, unsound, 5);
	if (json_array_size(unsound) > 0)
		cli_say("these do not hold even with every defence on, and were left out: %s", buf_text(&names));
	if (caught < supported)
		return EXIT_FAILED;
	return supported < total || json_array_size(unsound) > 0 ? EXIT_UNJUDGED : EXIT_PASSED;
}

static int read_plan(const struct args *args, const struct choice *choice, json_t *probes, struct mutation_plan *plan,
		     struct error *err)
{
	const json_t *definitions = choice->selection.definitions;
	AUTO_STRV struct strv names = { 0 }, absent = { 0 };

	args_values(args, "defence", ",", &names);
	if (defence_set_parse(&names, &plan->defences, err) < 0 ||
	    args_int(args, "jobs", 1, ENGINE_MOST_JOBS, &plan->jobs, err) < 0)
		return error_result(err);
	if (!target_can(choice->target, CAN_WEAKEN))
		return error_fail(err, "only the defences of sandproof's own sandbox can be switched off");
	defence_set_names(plan->defences & ~target_defences(choice->target), &absent);
	if (absent.count > 0)
		return error_fail(err, "a job that needs %s never runs warm: try it on 'native'", absent.items[0]);
	for (size_t i = 0; i < json_array_size(definitions); i++)
		if (test_case_read(json_array_get(definitions, i)).is_probe)
			json_array_append(probes, json_array_get(definitions, i));
	plan->defences = plan->defences ?: target_defences(choice->target);
	plan->probes = probes;
	plan->target = choice->target;
	plan->first_only = args_has(args, "first");
	plan->on_defence = args_has(args, "json") ? NULL : print_defence;
	return json_array_size(probes) > 0 ? 0 : error_fail(err, "the selection holds no probe");
}

/* An earlier run's result must not pass for that of one which fails to start. */
static void discard_earlier(const struct args *args)
{
	AUTO_FREE char *path = xasprintf("%s/mutation.json", args_value(args, "out", OUT_FOLDER_DEFAULT));

	unlink(path);
}

static int run(const struct args *args)
{
	const char *out = args_value(args, "out", OUT_FOLDER_DEFAULT);
	AUTO_FREE char *path = xasprintf("%s/mutation.json", out);
	AUTO_CHOICE struct choice choice = { 0 };
	json_auto_t *probes = json_array(), *mutation = NULL;
	struct mutation_plan plan = { 0 };
	struct error err;

	if (args_has(args, "list"))
		return list_defences(args_has(args, "json"));
	discard_earlier(args);
	choice.criteria.policy = true; /* some defences are policy choices */
	int code = choice_make(&choice, args, &args->operands);
	if (code != EXIT_PASSED)
		return code;
	if (read_plan(args, &choice, probes, &plan, &err) < 0 || folder_make(out, 0777, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_HOST struct host host = host_examine();
	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	plan.host = &host;
	plan.cancel_fd = signal_fd;
	if (mutation_run(&plan, &mutation, &err) < 0)
		return cli_fail(&err, EXIT_UNJUDGED);
	if (json_write_file(path, mutation, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return conclude(mutation, args_has(args, "json"));
}

const struct command command_mutate = {
	.name = "mutate",
	.summary = "switch off each defence in turn, and see which probes notice",
	.usage = "[FLAGS] [PATH...]",
	.examples = "sandproof mutate --out reports/latest\nsandproof mutate --defence landlock,no_new_privs",
	.flags = { flags, target_flags, selection_flags },
	.run = run,
	.on_bad_flag = discard_earlier,
};
