#include "base/json.h"
#include "base/text.h"
#include "cli/choice.h"
#include "cli/list_targets.h"

#define WIDEST_NAME 60

static const struct flag flags[] = {
	{ "json", NULL, "print each case's definition as a line of JSON" },
	{ "targets", NULL, "instead, list the targets and whether this host can use them" },
	{ 0 },
};

static int name_width(const json_t *definitions)
{
	size_t widest = 0;

	for (size_t i = 0; i < json_array_size(definitions); i++) {
		AUTO_FREE char *name = suite_case_name(json_array_get(definitions, i));

		if (strlen(name) > widest && strlen(name) <= WIDEST_NAME)
			widest = strlen(name);
	}
	return (int)widest;
}

static void append_row(struct buf *out, const json_t *definition, int width)
{
	AUTO_FREE char *name = suite_case_name(definition);
	AUTO_BUF struct buf row = { 0 };

	buf_printf(&row, "%-*s  %-12s  %-8s  %-4s  %-8s  %s", width, name, json_get_text(definition, "category", ""),
		   json_get_text(definition, "action", ""), json_get_text(definition, "property", ""),
		   json_get_text(definition, "severity", ""), json_get_text(definition, "title", ""));
	while (row.data[row.length - 1] == ' ')
		buf_truncate(&row, row.length - 1);
	text_append_inert(out, row.data, row.length);
}

static int run(const struct args *args)
{
	AUTO_CHOICE struct choice choice = { 0 };

	if (args_has(args, "targets"))
		return cli_list_targets(args);

	int code = choice_make(&choice, args, &args->operands);
	if (code != EXIT_PASSED)
		return code;

	const json_t *definitions = choice.selection.definitions;
	int width = name_width(definitions);
	for (size_t i = 0; i < json_array_size(definitions) && !cli_output_error(); i++) {
		AUTO_BUF struct buf line = { 0 };

		if (args_has(args, "json"))
			json_append(&line, json_array_get(definitions, i), false);
		else
			append_row(&line, json_array_get(definitions, i), width);
		buf_putc(&line, '\n');
		cli_print(line.data);
	}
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
