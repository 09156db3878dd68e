#include "cli/list_targets.h"

#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "engine/survey.h"
#include "host/features.h"
#include "report/page/page.h"
#include "target/cloud/provider.h"

#define LONGEST_DETAIL 110

static json_t *describe(const char *name, const struct host *host)
{
	AUTO_TARGET struct target *target = NULL;
	struct error err;
	bool usable = target_open(name, NULL, &target, &err) == 0 &&
		      (target_can(target, CAN_LIST) || survey_target(host, target, -1, &err) == 0);
	const struct target_definition *definition = target ? &target->definition : &(struct target_definition){ 0 };

	return json_pack("{ss sb sb so so so so}", "name", name, "usable", usable, "untried",
			 definition->untried || text_in(name, provider_names), "placement",
			 json_from_text(definition->placement), "version", json_from_text(definition->version),
			 "description", json_from_text(target ? target->summary : NULL), "reason",
			 json_from_text(usable ? NULL : err.message));
}

static void add_row(struct table *table, const json_t *entry)
{
	bool usable = json_get_bool(entry, "usable", false);
	const char *detail = json_get_text(entry, usable ? "description" : "reason", "");

	table_add(table, TONE_CODE, json_get_text(entry, "name", ""));
	table_addf(table, usable ? TONE_GOOD : TONE_QUIET, "%s%s", usable ? "yes" : "no",
		   json_get_bool(entry, "untried", false) ? " (untried)" : "");
	table_add(table, TONE_PLAIN, json_get_text(entry, "placement", "-"));
	table_addf(table, TONE_PLAIN, "%.*s%s", LONGEST_DETAIL, detail, strlen(detail) > LONGEST_DETAIL ? "..." : "");
}

int cli_list_targets(const struct args *args)
{
	AUTO_TABLE struct table table = table_headed("Target|Usable|Placement|Detail");
	AUTO_STRV struct strv names = { 0 };
	AUTO_BUF struct buf text = { 0 };
	AUTO_HOST struct host host = host_examine();

	target_names(&names);
	for (size_t i = 0; i < names.count; i++) {
		json_auto_t *entry = describe(names.items[i], &host);

		if (args_has(args, "json"))
			cli_print_json(entry);
		else
			add_row(&table, entry);
	}
	page_table(&(struct page){ &page_text, &text, cli_colour(STDOUT_FILENO) }, &table);
	cli_print(buf_text(&text));
	return EXIT_PASSED;
}
