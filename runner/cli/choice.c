#include "cli/choice.h"

#include <ctype.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/actions/action.h"
#include "engine/cases/templates.h"
#include "target/settings/config_format.h"

#define MOST_SHARDS 100000

const struct flag target_flags[] = {
	{ "target", "NAME|FILE", "the sandbox under test (native); 'list --targets' shows the names", 't' },
	{ "wrap", "COMMAND", "instead, a launcher that takes the program as its last arguments" },
	{ "image", "FILE", "the image of a Docker or podman target, from 'docker save': probes it in the arena" },
	{ "config", "FILE", "the settings of cloud providers and models" },
	{ 0 },
};

const struct flag selection_flags[] = {
	{ "bundled", NULL, "the bundled suites as well as those at the paths" },
	{ "category", "A,B", "only these: unit, integration, escape, exhaustion, exfiltration, performance" },
	{ "filter", "GLOB", "only cases whose name (suite/id), id or suite matches; may be repeated" },
	{ "exclude", "GLOB", "not those that match; may be repeated" },
	{ "tag", "TAG", "only cases with this tag; may be repeated" },
	{ "policy-probes", NULL, "also cases tagged 'policy', on which sound sandboxes differ" },
	{ "shard", "I/N", "only part I, from 1, of N even parts" },
	{ 0 },
};

static int parse_shard(const char *text, struct criteria *criteria, struct error *err)
{
	char *slash, *end = NULL;

	if (!text)
		return 0;
	criteria->shard = strtol(text, &slash, 10);
	if (*slash == '/')
		criteria->shards = strtol(slash + 1, &end, 10);
	if (!end || *end || criteria->shard < 1 || criteria->shard > criteria->shards || criteria->shards > MOST_SHARDS)
		return error_fail(err, "--shard takes I/N with I from 1 to N, such as 2/4, not '%.100s'", text);
	return 0;
}

/* Commas separate globs, unless the whole value is the name of a case. */
static void parse_globs(const struct args *args, const char *flag, const struct suite_set *set, struct strv *globs)
{
	AUTO_STRV struct strv values = { 0 };

	args_values(args, flag, NULL, &values);
	for (size_t i = 0; i < values.count; i++) {
		if (json_object_get(set->by_name, values.items[i]))
			strv_add(globs, values.items[i]);
		else
			strv_split(globs, values.items[i], ",");
	}
}

static int parse_criteria(const struct args *args, const struct suite_set *set, struct criteria *criteria,
			  struct error *err)
{
	args_values(args, "category", ", ", &criteria->categories);
	args_values(args, "tag", ",", &criteria->tags);
	parse_globs(args, "filter", set, &criteria->filters);
	parse_globs(args, "exclude", set, &criteria->excludes);
	criteria->policy |= args_has(args, "policy-probes");
	/* An unset variable in a pipeline gives an empty value, which must not mean every case. */
	if ((args_has(args, "category") && !criteria->categories.count) ||
	    (args_has(args, "tag") && !criteria->tags.count) || (args_has(args, "filter") && !criteria->filters.count))
		return error_fail(err, "--category, --tag and --filter cannot be empty");
	for (size_t i = 0; i < criteria->categories.count; i++) {
		for (char *letter = criteria->categories.items[i]; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
		if (!text_in(criteria->categories.items[i], suite_categories))
			return text_unknown(err, "category", criteria->categories.items[i], suite_categories);
	}
	return parse_shard(args_value(args, "shard", NULL), criteria, err);
}

/* A case that names no component tests that of its action, which suite/ does not know. */
static void name_components(const struct suite_set *set)
{
	for (size_t i = 0; i < json_array_size(set->cases); i++) {
		json_t *definition = json_array_get(set->cases, i);

		if (!json_get_text(definition, "component", NULL))
			json_set_text(definition, "component", test_case_read(definition).action->component);
	}
}

/* A user's suites may have properties of their own, which a profile may then name. */
static void list_properties(struct choice *choice)
{
	strv_extend(&choice->properties, strv_array(&choice->catalogue.property_ids));
	for (size_t i = 0; i < json_array_size(choice->set.cases); i++) {
		const char *property = test_case_read(json_array_get(choice->set.cases, i)).property;

		if (property)
			strv_add(&choice->properties, property);
	}
	strv_sort_unique(&choice->properties);
}

void choice_say_mistakes(const struct strv *mistakes)
{
	AUTO_BUF struct buf text = { 0 };

	for (size_t i = 0; i < mistakes->count; i++) {
		text_append_inert(&text, mistakes->items[i], strlen(mistakes->items[i]));
		buf_putc(&text, '\n');
	}
	cli_write(STDERR_FILENO, text.data, text.length);
	cli_say("%s%zu mistake%s in the files", mistakes->count >= SUITE_MOST_MISTAKES ? "stopped after " : "",
		mistakes->count, mistakes->count == 1 ? "" : "s");
}

void choice_read(struct choice *choice, const struct strv *paths)
{
	struct error err;

	if (catalogue_open(&choice->catalogue, &err) < 0) {
		suite_set_refuse(&choice->set, &err);
		return;
	}
	if (paths->count == 0 || choice->bundled)
		suite_load_path(&choice->set, &choice->catalogue.vocabulary, NULL);
	for (size_t i = 0; i < paths->count; i++)
		suite_load_path(&choice->set, &choice->catalogue.vocabulary, paths->items[i]);
	name_components(&choice->set);
	list_properties(choice);

	const struct strv *causes = &choice->set.companions[COMPANION_CAUSES];
	for (size_t i = 0; i < causes->count; i++)
		if (causes_add_file(&choice->catalogue.causes, causes->items[i], &err) < 0)
			suite_set_refuse(&choice->set, &err);
}

int choice_load(struct choice *choice, const struct strv *paths)
{
	choice_read(choice, paths);
	if (choice->set.mistakes.count == 0)
		return EXIT_PASSED;
	choice_say_mistakes(&choice->set.mistakes);
	return EXIT_USAGE;
}

int choice_make(struct choice *choice, const struct args *args, const struct strv *paths)
{
	struct error err;

	if (config_choose(args_value(args, "config", NULL), &err) < 0) /* first, since a suite may use its languages */
		return cli_fail(&err, EXIT_USAGE);
	choice->bundled = args_has(args, "bundled");
	int code = choice_load(choice, paths);
	if (code != EXIT_PASSED)
		return code;
	if (target_open(args_value(args, "target", NULL), args_value(args, "wrap", NULL), &choice->target, &err) < 0 ||
	    target_use_image(choice->target, args_value(args, "image", NULL), &err) < 0 ||
	    templates_fill(&choice->set, choice->target, args_value(args, "profile", NULL), &err) < 0 ||
	    parse_criteria(args, &choice->set, &choice->criteria, &err) < 0 ||
	    selection_make(&choice->selection, &choice->set, &choice->criteria, choice->target, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	return EXIT_PASSED;
}

void choice_free(struct choice *choice)
{
	selection_free(&choice->selection);
	criteria_free(&choice->criteria);
	target_close(&choice->target);
	strv_free(&choice->properties);
	suite_set_free(&choice->set);
	catalogue_free(&choice->catalogue);
}
