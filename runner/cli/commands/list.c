#include "cli/choice.h"
#include "cli/list_targets.h"
#include "report/record.h"

static const struct flag flags[] = {
	{ "json", NULL, "print each case's definition as a line of JSON" },
	{ "targets", NULL, "instead, list the targets and whether this host can use them" },
	{ 0 },
};

static void add_row(struct table *table, const json_t *definition)
{
	static const char *const columns[] = { "category", "action", "property", "severity", "title" };

	table_add_case(table, definition);
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		table_add(table, TONE_PLAIN, json_get_text(definition, columns[i], ""));
}

static int run(const struct args *args)
{
	AUTO_CHOICE struct choice choice = { 0 };

	if (args_has(args, "targets"))
		return cli_list_targets(args);

	int code = choice_make(&choice, args, &args->operands);
	if (code != EXIT_PASSED)
		return code;

	AUTO_TABLE struct table table = { .columns = 6 };
	AUTO_BUF struct buf text = { 0 };
	struct page page = { &page_text, &text, .flush = true };
	const json_t *definition;

	FOR_EACH_ITEM (definition, choice.selection.definitions) {
		if (args_has(args, "json")) {
			json_append(&text, definition, false);
			buf_putc(&text, '\n');
		} else {
			add_row(&table, definition);
		}
	}
	page_table(&page, &table);
	page_finish(&page);
	cli_print(buf_text(&text));
	return EXIT_PASSED;
}

const struct command command_list = {
	.name = "list",
	.summary = "show the selected cases, or the targets",
	.usage = "[FLAGS] [PATH...]\n--targets",
	.examples = "# The bundled escape probes\n"
		    "sandproof list --category escape\n"
		    "# With each case's property, severity, remedy and payload\n"
		    "sandproof list --json --category exfiltration\n"
		    "sandproof list --targets\n",
	.flags = { flags, target_flags, selection_flags },
	.run = run,
};
