/* sandproof providers: what is set up, the SDKs, warm-up, and the sandboxes that a crash left behind. */
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "target/cloud/provider.h"
#include "target/settings/config_format.h"

static const struct flag flags[] = {
	{ "target", "NAME|FILE", "a provider, as an operand would name it" },
	{ "config", "FILE", "read settings from this file instead of ./config.yml" },
	{ "json", NULL, "print one JSON object a line" },
	{ 0 },
};

/* Takes the row. A provider's ids and messages are shown as inert text. */
static void print_row(const struct args *args, json_t *taken, const char *provider, const char *text)
{
	json_auto_t *row = taken;
	AUTO_BUF struct buf line = { 0 };

	if (args_has(args, "json")) {
		cli_print_json(row);
		return;
	}
	text_append_inert(&line, text, strlen(text));
	cli_printf("%-12s %s\n", provider, buf_text(&line));
}

static int show_status(const struct args *args, const struct strv *names)
{
	json_auto_t *rows = provider_survey();
	struct error err;

	for (size_t i = 0; i < names->count; i++)
		if (!text_in(names->items[i], provider_names) &&
		    text_unknown(&err, "provider", names->items[i], provider_names))
			return cli_fail(&err, EXIT_USAGE);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		json_t *row = json_array_get(rows, i);
		const char *name = json_get_text(row, "name", "");
		AUTO_FREE char *text =
			xasprintf("%-10s %s", json_get_bool(row, "ready", false) ? "ready" : "not set up",
				  json_get_text(row, "detail", ""));

		if (!names->count || strv_contains(names, name))
			print_row(args, json_incref(row), name, text);
	}
	return EXIT_PASSED;
}

static int install(const struct args *args, const struct strv *names)
{
	struct error err;

	for (size_t i = 0; i < names->count; i++) {
		if (!text_in(names->items[i], provider_names) &&
		    text_unknown(&err, "provider", names->items[i], provider_names))
			return cli_fail(&err, EXIT_USAGE);
		if (!provider_has_sdk(names->items[i]))
			cli_say("%s needs nothing installed", names->items[i]);
	}
	for (const char *const *name = provider_names; *name; name++) {
		AUTO_FREE char *folder = NULL;

		if (!provider_has_sdk(*name) || (names->count && !strv_contains(names, *name)))
			continue;
		if (provider_install_sdk(*name, &folder, &err) < 0)
			return cli_fail(&err, EXIT_FAILED);

		AUTO_FREE char *text = xasprintf("installed in %s", folder);
		print_row(args, json_pack("{ss so}", "provider", *name, "folder", json_from_text(folder)), *name, text);
	}
	return EXIT_PASSED;
}

static int warm_up(const struct args *args, struct target *target)
{
	struct error err;
	double took_ms;

	if (provider_warm_up(target, -1, &took_ms, &err) < 0)
		return cli_fail(&err, EXIT_FAILED);

	AUTO_FREE char *text = took_ms < 0 ? xstrdup("needs no warm-up") : xasprintf("warmed up in %.0f ms", took_ms);
	print_row(args, json_pack("{ss so}", "provider", target->name, "warm_up_ms", json_from_measure(took_ms)),
		  target->name, text);
	return EXIT_PASSED;
}

/* The whole list is read first, since removing sandboxes would shift the pages. */
static int walk_sandboxes(const struct args *args, struct target *target, bool removing)
{
	json_auto_t *sandboxes = NULL;
	struct error err;
	int code = EXIT_PASSED;

	if (provider_list(target, -1, &sandboxes, &err) < 0)
		return cli_fail(&err, EXIT_FAILED);
	if (json_array_size(sandboxes) == 0)
		cli_say("%s has no sandbox of ours", target->name);
	for (size_t i = 0; i < json_array_size(sandboxes); i++) {
		json_t *row = json_array_get(sandboxes, i);
		const char *id = json_get_text(row, "id", "");
		bool removed = removing && provider_remove(target, id, &err) == 0;

		if (removing && !removed) {
			cli_say("%s: %s", id, err.message);
			code = EXIT_FAILED;
		}
		json_set_text(row, "provider", target->name);
		if (removing)
			json_object_set_new(row, "removed", json_boolean(removed));

		AUTO_FREE char *text = xasprintf("%s  %s  %s", id, json_get_text(row, "created", "-"),
						 removed ? "removed" : json_get_text(row, "state", "-"));
		print_row(args, json_incref(row), target->name, text);
	}
	return code;
}

static int visit(const struct args *args, const char *verb, const char *name)
{
	AUTO_TARGET struct target *target = NULL;
	struct error err;

	if (target_open(name, NULL, &target, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if (!target_can(target, CAN_LIST)) {
		cli_say("%s is not a provider or an adapter", name);
		return EXIT_USAGE;
	}
	if (text_equal(verb, "warm-up"))
		return warm_up(args, target);
	return walk_sandboxes(args, target, text_equal(verb, "clean"));
}

/* With no name, every provider that is set up. One that fails does not keep the others from being cleaned. */
static int visit_all(const struct args *args, const char *verb, struct strv *names)
{
	json_auto_t *rows = names->count ? NULL : provider_survey();
	int worst = EXIT_PASSED;

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		if (json_get_bool(row, "ready", false))
			strv_add(names, json_get_text(row, "name", ""));
		else
			cli_say("skipping %s: %s", json_get_text(row, "name", ""), json_get_text(row, "detail", ""));
	}
	for (size_t i = 0; i < names->count; i++) {
		int code = visit(args, verb, names->items[i]);

		worst = code > worst ? code : worst;
	}
	return names->count ? worst : EXIT_USAGE;
}

static int run(const struct args *args)
{
	static const char *const verbs[] = { "status", "install", "warm-up", "list", "clean", NULL };
	const char *verb = args->operands.count ? args->operands.items[0] : "status";
	AUTO_STRV struct strv names = { 0 };
	struct error err;

	if (!text_in(verb, verbs) && text_unknown(&err, "subcommand", verb, verbs))
		return cli_fail(&err, EXIT_USAGE);
	if (config_choose(args_value(args, "config", NULL), &err) < 0)
		return cli_fail(&err, EXIT_USAGE);
	if (args->operands.count)
		strv_extend(&names, strv_array(&args->operands) + 1);
	args_values(args, "target", NULL, &names);
	if (text_equal(verb, "status"))
		return show_status(args, &names);
	return text_equal(verb, "install") ? install(args, &names) : visit_all(args, verb, &names);
}

const struct command command_providers = {
	.name = "providers",
	.summary = "set up cloud providers, and list or remove our sandboxes there",
	.usage = "[status] [PROVIDER...]\ninstall [PROVIDER...]\nwarm-up|list|clean [PROVIDER|FILE...]",
	.examples = "# Which providers are set up? This contacts none of them.\n"
		    "sandproof providers\n"
		    "# Install the SDK that Modal needs\n"
		    "sandproof providers install modal\n"
		    "# After a crash: see, and then remove, every sandbox that bears our label\n"
		    "sandproof providers list\n"
		    "sandproof providers clean\n",
	.flags = { flags },
	.run = run,
};
