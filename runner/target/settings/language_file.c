#include "target/settings/language_file.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "language/language.h"
#include "target/job.h"
#include "target/template.h"

const struct field language_file_fields[] = {
	{ "extensions", FIELD_LIST, "of its files, such as .pl", .required = true, .item = &field_text },
	{ "compile", FIELD_LIST, "the command that builds {source} into {program}", .item = &field_text },
	{ "run", FIELD_LIST, "the command that runs {source} or {program}", .required = true, .item = &field_text },
	{ "env", FIELD_DICT, "variables for both", .item = &field_text },
	{ "read_only", FIELD_LIST, "host paths that its tools need, such as their settings", .item = &field_text },
	{ "aliases", FIELD_LIST, "other names for it", .item = &field_text },
	{ 0 },
};

/* What a descriptor points to. */
struct definition {
	struct strv extensions, aliases, commands, compile, run, settings;
	struct job variables; /* only its `env` */
	char *name, *variable;
	struct definition *next;
};

static struct definition *kept; /* for the life of the process */

static const char *const *words_of(const struct strv *list)
{
	return (const char *const *)list->items;
}

static int check_templates(const struct strv *words, struct error *err)
{
	for (size_t i = 0; i < words->count; i++)
		if (template_check(words->items[i], err) < 0)
			return error_result(err);
	return 0;
}

static int check_name(const char *name, struct error *err)
{
	if (!islower((unsigned char)*name) || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
		return error_fail(err, "a name is made of lower-case letters, digits and '_'");
	return language_named(name) ? error_fail(err, "the name '%s' is taken", name) : 0;
}

static int read_lists(struct definition *made, const json_t *object, struct error *err)
{
	const char *name;
	json_t *value;

	json_to_strv(json_object_get(object, "extensions"), &made->extensions);
	json_to_strv(json_object_get(object, "aliases"), &made->aliases);
	json_to_strv(json_object_get(object, "read_only"), &made->settings);
	json_object_foreach (json_object_get(object, "env"), name, value)
		if (job_add_variable(&made->variables, name, json_string_value(value), err) < 0)
			return error_result(err);
	if (job_read_words(object, "compile", &made->compile, err) < 0 ||
	    job_read_words(object, "run", &made->run, err) < 0)
		return error_result(err);
	/* A job's own flags for the compiler go last, unless the file says where. */
	if (made->compile.count > 0 && !strv_contains(&made->compile, "{args}"))
		strv_add(&made->compile, "{args}");
	return 0;
}

/* The tool is looked for on the host by the first word, so that word must be a name and no placeholder. */
static int check_lists(const struct definition *made, struct error *err)
{
	const struct strv *first = made->compile.count > 0 ? &made->compile : &made->run;

	if (made->extensions.count == 0 || made->run.count == 0)
		return error_fail(err, "'extensions' and 'run' cannot be empty");
	if (strpbrk(first->items[0], "{ ") || !*first->items[0] || strchr(made->run.items[0], ' '))
		return error_fail(err,
				  "a command is a list of words, and begins with the tool, as in [perl, \"{source}\"]");
	if (strv_contains(&made->run, "{args}") || strv_contains(&made->run, "{sources}"))
		return error_fail(err, "{args} and {sources} are for 'compile'; a job's own arguments follow 'run'");
	for (size_t i = 0; i < made->extensions.count; i++)
		if (made->extensions.items[i][0] != '.' || strpbrk(made->extensions.items[i] + 1, "./"))
			return error_fail(err, "'%.60s' is not an extension such as .pl", made->extensions.items[i]);
	for (size_t i = 0; i < made->settings.count; i++)
		if (made->settings.items[i][0] != '/' || !made->settings.items[i][1])
			return error_fail(err, "read_only: '%.200s' must be an absolute path, and not the root",
					  made->settings.items[i]);
	if (check_templates(&made->compile, err) < 0 || check_templates(&made->run, err) < 0)
		return error_result(err);
	return check_templates(&made->variables.env, err);
}

static int add(const char *name, const json_t *object, struct error *err)
{
	struct definition *made = xcalloc(1, sizeof *made);

	made->next = kept;
	kept = made;
	if (check_name(name, err) < 0 || read_lists(made, object, err) < 0 || check_lists(made, err) < 0)
		return error_result(err);
	strv_add(&made->commands, (made->compile.items ?: made->run.items)[0]);
	made->name = xstrdup(name);
	made->variable = xasprintf("SANDPROOF_TOOL_%s", name);
	for (char *letter = made->variable; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	return language_add(&(struct language){ .name = made->name,
						.title = made->name,
						.aliases = words_of(&made->aliases),
						.extensions = words_of(&made->extensions),
						.commands = words_of(&made->commands),
						.variable = made->variable,
						.settings = words_of(&made->settings),
						.compile = words_of(&made->compile),
						.run = words_of(&made->run),
						.environment = words_of(&made->variables.env) },
			    err);
}

int language_file_add(const json_t *definitions, struct error *err)
{
	const char *name;
	json_t *object;

	json_object_foreach ((json_t *)definitions, name, object)
		if (add(name, object, err) < 0)
			return error_wrap(err, "languages.%.60s", name);
	return 0;
}
