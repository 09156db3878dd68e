#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/choice.h"
#include "engine/actions/action.h"
#include "engine/cases/templates.h"
#include "engine/engine.h"
#include "host/features.h"
#include "report/explain.h"
#include "report/report.h"
#include "report/side_by_side.h"
#include "target/settings/config_format.h"

#define USUAL_WIDTH 120
#define LEAST_WIDTH 60

static const struct flag flags[] = {
	{ "from", "RESULTS", "take the case from this results.json, or the folder that has it" },
	{ "without", "NAMES", "switch off these defences of the native sandbox, inside the arena" },
	{ "repeat", "N", "run the target's side this many times" },
	{ "trust", NULL, "let a stored case that no suite here has run outside an arena" },
	{ "json", NULL, "print the case's record" },
	{ 0 },
};

struct replay {
	struct choice choice;
	json_t *stored;	      /* the results that --from names, or NULL */
	const json_t *record; /* of the case, in those */
	json_t *definition;
};

static void replay_free(struct replay *replay)
{
	choice_free(&replay->choice);
	json_decref(replay->stored);
	json_decref(replay->definition);
}

/* `cases` holds definitions or records: both have a suite and an id. An id alone will do if only one case has it. */
static int find_case(const json_t *cases, const char *wanted, json_t **found, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };
	size_t by_id = 0;

	for (size_t i = 0; i < json_array_size(cases); i++) {
		json_t *one = json_array_get(cases, i);

		strv_addf(&names, "%s/%s", json_get_text(one, "suite", ""), json_get_text(one, "id", ""));
		if (text_equal(wanted, names.items[i])) {
			*found = one;
			return 0;
		}
		if (text_equal(wanted, json_get_text(one, "id", NULL)) && by_id++ == 0)
			*found = one;
	}
	if (by_id == 1)
		return 0;

	const char *nearest = text_nearest(wanted, (const char *const *)strv_array(&names));
	if (by_id > 1)
		return error_fail(err, "several suites have a case '%s'; name it as suite/id", wanted);
	return nearest ? error_fail(err, "no case is named '%s'; did you mean '%s'?", wanted, nearest)
		       : error_fail(err, "no case is named '%s'", wanted);
}

/* A stored definition is checked as a suite's would be. */
static int adopt_stored(struct replay *replay, const char *path, const char *name, struct error *err)
{
	json_t *record = NULL, *input = NULL;

	if (report_read(path, &replay->stored, err) < 0 ||
	    find_case(json_object_get(replay->stored, "cases"), name, &record, err) < 0)
		return error_result(err);
	replay->record = record;
	replay->definition = json_deep_copy(json_object_get(record, "definition"));

	const struct action *action = action_named(json_get_text(replay->definition, "action", NULL));
	json_t *stored_input = json_object_get(replay->definition, "input");
	if (!action || !json_is_object(stored_input))
		return error_fail(err, "%s: the case has no definition that this sandproof can run", path);

	json_auto_t *file = json_incref(json_object_get(stored_input, "file"));
	json_object_del(stored_input, "file");
	if (schema_read_json(stored_input, action->schema.input, &input, err) < 0)
		return error_wrap(err, "%s: %s", path, name);
	if (json_is_string(file))
		json_object_set(input, "file", file);
	json_object_set_new(replay->definition, "input", input);
	return action->schema.check && action->schema.check(input, err) < 0 ? error_wrap(err, "%s: %s", path, name) : 0;
}

/* Of a stored target only the name of one that is built in and runs nothing else is ever used. */
static int open_target(struct replay *replay, const struct args *args, struct error *err)
{
	const json_t *stored = json_object_get(replay->stored, "target");
	const char *name = args_value(args, "target", NULL), *wrap = args_value(args, "wrap", NULL);
	AUTO_STRV struct strv without = { 0 };

	args_values(args, "without", ",", &without);
	if (replay->stored && !name && !wrap) {
		name = json_get_text(stored, "kind", "");
		if (!target_is_self_contained(name))
			return error_fail(
				err,
				"these results are of the target '%.100s', and a stored launcher is never run: name it with --target or --wrap",
				json_get_text(stored, "name", name));
		json_to_strv(json_object_get(stored, "without"), &without);
	}
	if (target_open(name, wrap, &replay->choice.target, err) < 0 ||
	    target_use_image(replay->choice.target, args_value(args, "image", NULL), err) < 0 ||
	    templates_fill(&replay->choice.set, replay->choice.target, NULL, err) < 0)
		return error_result(err);
	return target_weaken(replay->choice.target, &without, err);
}

/* A results file is data. What it holds runs only in an arena, unless the suites here have the very same case. */
static int check_trust(const struct replay *replay, const struct args *args, struct error *err)
{
	static const char *const confinable[] = { "probe", "exec", "validate", "doctor", NULL };
	const json_t *known = replay->choice.set.cases, *input = json_object_get(replay->definition, "input");
	const char *action = json_get_text(replay->definition, "action", "");

	if (!replay->stored || args_has(args, "trust") ||
	    (text_in(action, confinable) && target_can(replay->choice.target, CAN_NEST)))
		return 0;
	for (size_t i = 0; i < json_array_size(known); i++)
		if (text_equal(action, json_get_text(json_array_get(known, i), "action", NULL)) &&
		    json_equal(input, json_object_get(json_array_get(known, i), "input")))
			return 0;
	return error_fail(err,
			  "this case would run outside an arena, and no suite here has it; read it, then give --trust");
}

static bool keep_record(void *context, size_t index, json_t *record)
{
	*(json_t **)context = json_incref(record);
	return true;
}

static void print_record(const struct replay *replay, const json_t *record, const char *target_name)
{
	json_auto_t *surroundings =
		json_pack("{s{sO*}}", "catalogues", "properties", replay->choice.catalogue.properties);
	AUTO_TABLE struct table about = TABLE_OF_FACTS, outcome = TABLE_OF_FACTS;
	AUTO_BUF struct buf text = { 0 };
	size_t columns = (size_t)cli_columns();

	AUTO_FREE char *name = xasprintf("%s/%s", json_get_text(record, "suite", ""), json_get_text(record, "id", ""));
	table_fact(&about, "case", TONE_CODE, name);
	explain_definition(&about, replay->stored ?: surroundings, record);
	page_text_facts(&text, "", &about);
	buf_putc(&text, '\n');
	side_by_side_append(&text, record, target_name, columns >= LEAST_WIDTH ? columns : USUAL_WIDTH,
			    cli_colour(STDOUT_FILENO));
	if (record_is_finding(record) && record_is_finding(replay->record))
		explain_cause(&outcome, replay->stored, replay->record);
	else
		explain_cause(&outcome, surroundings, record);
	explain_outcome(&outcome, record);
	if (replay->record && replay->record != record)
		table_fact(&outcome, "recorded", TONE_PLAIN, record_verdict(replay->record));
	page_text_facts(&text, "", &outcome);
	cli_print(buf_text(&text));
}

static int perform(const struct replay *replay, const struct args *args, long repeat)
{
	static const int codes[OUTCOME_COUNT] = {
		[OUTCOME_FAIL] = EXIT_FAILED, [OUTCOME_ERROR] = EXIT_UNJUDGED, [OUTCOME_SKIP] = EXIT_UNJUDGED
	};
	json_auto_t *definitions = json_pack("[O]", replay->definition), *record = NULL;
	AUTO_HOST struct host host = host_examine();
	const struct run_settings settings = { .repeat = repeat, .confine = replay->stored != NULL };
	struct error err;

	engine_try_target(definitions, &host, replay->choice.target, -1, &err);
	AUTO_CLOSE int signal_fd = cli_catch_signals(&err);
	engine_run(&(struct engine_plan){ definitions, replay->choice.target, &host, settings, 1, signal_fd,
					  keep_record, .context = &record });
	if (!record) {
		cli_say("interrupted");
		return EXIT_UNJUDGED;
	}
	if (args_has(args, "json"))
		cli_print_json(record);
	else
		print_record(replay, record, replay->choice.target->name);
	return codes[record_outcome(record)];
}

static int choose_case(struct replay *replay, const struct args *args, struct error *err)
{
	const char *from = args_value(args, "from", NULL), *name = args->operands.items[0];
	json_t *found = NULL;

	if (from) {
		AUTO_FREE char *inside = xasprintf("%s/results.json", from);
		struct stat info;

		return adopt_stored(replay, stat(from, &info) == 0 && S_ISDIR(info.st_mode) ? inside : from, name, err);
	}
	/* Which cases there are depends on the target's promises. */
	if (open_target(replay, args, err) < 0 || find_case(replay->choice.set.cases, name, &found, err) < 0)
		return error_result(err);
	replay->definition = json_incref(found);
	return 0;
}

static int run(const struct args *args)
{
	__attribute__((cleanup(replay_free))) struct replay replay = { 0 };
	AUTO_STRV struct strv paths = { 0 };
	struct error err;
	long repeat = 1;

	if (args->operands.count == 0) {
		cli_say("name the case to replay, as suite/id");
		return EXIT_USAGE;
	}
	if (config_choose(args_value(args, "config", NULL), &err) < 0) /* first, since a suite may use its languages */
		return cli_fail(&err, EXIT_USAGE);
	strv_extend(&paths, args->operands.items + 1);
	int code = choice_load(&replay.choice, &paths);
	if (code != EXIT_PASSED)
		return code;
	if (args_int(args, "repeat", 1, 1000000, &repeat, &err) < 0 || choose_case(&replay, args, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if ((replay.choice.target || open_target(&replay, args, &err) >= 0) && check_trust(&replay, args, &err) == 0)
		return perform(&replay, args, repeat);
	if (replay.record && !args_has(args, "json")) {
		cli_print("As recorded; nothing was run.\n\n");
		print_record(&replay, replay.record, json_inner_text(replay.stored, "target", "name", ""));
	}
	return cli_fail(&err, EXIT_USAGE);
}

const struct command command_replay = {
	.name = "replay",
	.summary = "run one case again, and show payload, control and target side by side",
	.usage = "[FLAGS] NAME [PATH...]",
	.examples = "sandproof replay filesystem/host-passwd\n"
		    "# A finding from another machine's results, against the launcher that you name.\n"
		    "sandproof replay descriptors/inherited-file --from results.json --target bubblewrap",
	.flags = { flags, target_flags },
	.run = run,
};
