/* sandproof doctor: what the host has, and whether our sandbox really starts on it. */
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "cli/command.h"
#include "engine/survey.h"
#include "host/features.h"
#include "host/kernel_features.h"
#include "report/page/page.h"
#include "target/cloud/provider.h"
#include "target/settings/config_format.h"

static const struct flag flags[] = {
	{ "json", NULL, "print the findings as JSON" },
	{ "config", "FILE", "settings and languages, instead of config.yml" },
	{ 0 },
};

/* Nobody would add one of these to a host; without it, the probes that need it are skipped. The first is seccomp. */
static bool only_probes_need(const char *name)
{
	for (const struct kernel_feature *feature = kernel_features + 1; feature->name; feature++)
		if (strcmp(name, feature->name) == 0)
			return true;
	return false;
}

static bool is_optional_language(const char *name)
{
	return language_named(name) && !language_if_validated(language_named(name));
}

static void add_languages(struct page *page, const struct host *host)
{
	AUTO_TABLE struct table table = { .columns = 3 };

	for (const struct language *language = languages; language->name; language++) {
		const struct feature *feature = host_feature(host, language->name);
		bool present = feature->present;

		if (!is_optional_language(language->name))
			continue;
		table_add(&table, present ? TONE_GOOD : TONE_QUIET, present ? "ok" : "not installed");
		table_add(&table, TONE_PLAIN, language->name);
		table_add(&table, TONE_PLAIN, present ? feature->detail : feature->fix);
	}
	page_heading(page, 2, "More languages (optional)");
	page_table(page, &table);
}

static void add_features(struct page *page, const struct host *host)
{
	AUTO_TABLE struct table table = { .columns = 3 }, fixes = TABLE_OF_ITEMS;
	AUTO_STRV struct strv absent = { 0 };

	for (size_t i = 0; i < host->feature_count; i++) {
		const struct feature *feature = &host->features[i];
		const char *name = feature->name;
		bool present = feature->present;

		if (only_probes_need(name)) {
			if (!present)
				strv_add(&absent, name);
			continue;
		}
		if (is_optional_language(name))
			continue;
		table_add(&table, present ? TONE_GOOD : TONE_UNSURE, present ? "ok" : "missing");
		table_add(&table, TONE_PLAIN, name);
		table_add(&table, TONE_PLAIN, feature->detail);
		if (!present)
			table_addf(&fixes, TONE_PLAIN, "%s: %s", name, feature->fix ?: "");
	}
	page_table(page, &table);

	AUTO_FREE char *names = strv_join(&absent, ", ");
	if (absent.count > 0)
		page_paragraph(page, "The kernel does not offer %s, so the probes of those are skipped.", names);
	if (table_rows(&fixes) > 0)
		page_heading(page, 2, "Fixes");
	page_list(page, &fixes);
}

static void add_providers(struct page *page, const json_t *providers)
{
	AUTO_TABLE struct table table = { .columns = 3 };

	for (size_t i = 0; i < json_array_size(providers); i++) {
		const json_t *provider = json_array_get(providers, i);
		bool ready = json_get_bool(provider, "ready", false);

		table_add(&table, ready ? TONE_GOOD : TONE_QUIET, ready ? "ok" : "not set up");
		table_add(&table, TONE_PLAIN, json_get_text(provider, "name", ""));
		table_add(&table, TONE_PLAIN, json_get_text(provider, "detail", ""));
	}
	page_heading(page, 2, "Cloud providers (optional)");
	page_table(page, &table);
}

static void print_findings(const struct host *host, const json_t *findings)
{
	AUTO_BUF struct buf text = { 0 };
	struct page page = { &page_text, &text, cli_colour(STDOUT_FILENO) };

	page_heading(&page, 1, "Linux %s on %s, as %s", host->kernel, host->machine, host->user);
	add_features(&page, host);
	add_languages(&page, host);
	add_providers(&page, json_object_get(findings, "providers"));
	if (json_get_bool(findings, "ready", false))
		page_paragraph(&page, "The native sandbox starts on this host.");
	else
		page_paragraph(&page, "NOT READY: %s", json_get_text(findings, "error", ""));
	cli_print(buf_text(&text));
}

static int run(const struct args *args)
{
	struct error err;

	if (config_choose(args_value(args, "config", NULL), &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	AUTO_HOST struct host host = host_examine();
	json_auto_t *findings = survey_own_sandbox(&host);
	json_object_set_new(findings, "providers", provider_survey());
	if (args_has(args, "json"))
		cli_print_json(findings);
	else
		print_findings(&host, findings);
	return json_get_bool(findings, "ready", false) ? EXIT_PASSED : EXIT_FAILED;
}

const struct command command_doctor = {
	.name = "doctor",
	.summary = "show what this host supports, and the fix for what it lacks",
	.examples = "# Exits 1 if the native sandbox cannot start here.\nsandproof doctor",
	.flags = { flags },
	.run = run,
};
