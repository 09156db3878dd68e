#include <string.h>

#include "base/json.h"
#include "cli/choice.h"
#include "engine/gate/baseline.h"
#include "engine/gate/profile.h"
#include "target/settings/config_format.h"

static const struct flag flags[] = {
	{ "json", NULL, "print the counts and mistakes as JSON" },
	{ "config", "FILE", "settings that add languages" },
	{ 0 },
};

/* So that a file called `docker` is not taken for the preset. */
static char *as_path(const char *path)
{
	return xasprintf("%s%s", strpbrk(path, "/.") ? "" : "./", path);
}

static int check_target(const struct choice *choice, const char *path, struct error *err)
{
	AUTO_FREE char *spelled = as_path(path);
	AUTO_TARGET struct target *target = NULL;
	AUTO_PROFILE struct profile profile = { 0 };

	if (target_open(spelled, NULL, &target, err) < 0)
		return error_result(err);
	return profile_open(&profile, NULL, target, &choice->properties, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

static int check_baseline(const struct choice *choice, const char *path, struct error *err)
{
	AUTO_BASELINE struct baseline baseline = { 0 };

	if (baseline_read(&baseline, path, err) < 0)
		return error_result(err);
	if (baseline_resolve(&baseline, &choice->set, &choice->catalogue.causes, err) < 0)
		return error_wrap(err, "%s", path);
	return 0;
}

static int check_profile(const struct choice *choice, const char *path, struct error *err)
{
	AUTO_FREE char *spelled = as_path(path);
	AUTO_PROFILE struct profile profile = { 0 };

	return profile_open(&profile, spelled, NULL, &choice->properties, err);
}

static const struct {
	const char *noun, *json_key;
	int (*check)(const struct choice *choice, const char *path, struct error *err);
} companions[COMPANION_COUNT] = {
	[COMPANION_TARGET] = { "target file", "targets", check_target },
	[COMPANION_BASELINE] = { "baseline", "baselines", check_baseline },
	[COMPANION_PROFILE] = { "profile", "profiles", check_profile },
	[COMPANION_CAUSES] = { "causes file", "causes" }, /* read with the suites */
};

static int run(const struct args *args)
{
	AUTO_CHOICE struct choice choice = { .set.welcomes_companions = true };
	struct suite_set *set = &choice.set;
	AUTO_STRV struct strv checked = { 0 };
	struct error err;

	if (config_choose(args_value(args, "config", NULL), &err) < 0) /* first, since a suite may use its languages */
		return cli_fail(&err, EXIT_USAGE);
	choice_read(&choice, &args->operands);

	size_t suites = json_array_size(set->suites), cases = json_array_size(set->cases);
	json_auto_t *result =
		json_pack("{sb sI sI}", "valid", false, "suites", (json_int_t)suites, "cases", (json_int_t)cases);
	if (cases > 0)
		strv_addf(&checked, "%zu suite%s with %zu case%s", suites, suites == 1 ? "" : "s", cases,
			  cases == 1 ? "" : "s");
	for (enum companion kind = 0; kind < COMPANION_COUNT; kind++) {
		const struct strv *paths = &set->companions[kind];

		for (size_t i = 0; companions[kind].check && i < paths->count; i++)
			if (companions[kind].check(&choice, paths->items[i], &err) < 0)
				suite_set_refuse(set, &err);
		if (paths->count > 0)
			strv_addf(&checked, "%zu %s%s", paths->count, companions[kind].noun,
				  paths->count == 1 ? "" : "s");
		json_object_set_new(result, companions[kind].json_key, json_integer((json_int_t)paths->count));
	}

	AUTO_FREE char *list = strv_join(&checked, ", ");
	bool valid = set->mistakes.count == 0 && checked.count > 0;
	json_object_update_new(result,
			       json_pack("{sb so}", "valid", valid, "mistakes", json_from_strv(&set->mistakes)));
	if (set->mistakes.count > 0)
		choice_say_mistakes(&set->mistakes);
	else if (!valid)
		cli_say("there is nothing to check among those files");
	if (args_has(args, "json"))
		cli_print_json(result);
	else if (valid)
		cli_printf("No mistakes in %s.\n", list);
	return valid ? EXIT_PASSED : EXIT_USAGE;
}

const struct command command_check = {
	.name = "check",
	.summary = "find mistakes in suites, target files, baselines and profiles",
	.usage = "[FLAGS] [PATH...]",
	.examples = "# Every suite, target file and baseline beneath a folder\n"
		    "sandproof check sandproof\n",
	.flags = { flags },
	.run = run,
};
