/* sandproof schema: each schema is made from the table that checks the format, so the two cannot drift apart. */
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "engine/gate/baseline.h"
#include "engine/results.h"
#include "target/settings/config_format.h"

static json_t *describe_suite(const struct catalogue *catalogue)
{
	return suite_describe(&catalogue->vocabulary);
}

static json_t *describe_results(const struct catalogue *catalogue)
{
	return results_describe();
}

static const struct format {
	const char *name, *other_name;
	const struct field *fields;
	json_t *(*describe)(const struct catalogue *catalogue); /* if no table is enough */
} formats[] = {
	{ "suite", "suites", .describe = describe_suite },
	{ "target", "targets", target_file_fields },
	{ "baseline", "baselines", baseline_fields },
	{ "config", "settings", config_format },
	{ "profile", "profiles", profile_fields },
	{ "causes", "cause", causes_fields },
	{ "results", "result", .describe = describe_results },
};

static const struct flag flags[] = {
	{ "json", NULL, "print it on one line" },
	{ 0 },
};

static const struct format *find_format(const struct strv *operands, struct error *err)
{
	const char *names[COUNT_OF(formats) + 1] = { 0 }, *wanted = operands->count ? operands->items[0] : "suite";

	if (operands->count > 1) {
		error_record(err, 0, "schema takes one format at a time");
		return NULL;
	}
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		if (text_equal(wanted, formats[i].name) || text_equal(wanted, formats[i].other_name))
			return &formats[i];
		names[i] = formats[i].name;
	}
	text_unknown(err, "format", wanted, names);
	return NULL;
}

static int run(const struct args *args)
{
	AUTO_CATALOGUE struct catalogue catalogue = { 0 };
	AUTO_BUF struct buf text = { 0 };
	struct error err;
	const struct format *format = find_format(&args->operands, &err);

	if (!format || catalogue_open(&catalogue, &err) < 0)
		return cli_fail(&err, EXIT_USAGE);

	/* Editors know this draft best. */
	json_auto_t *schema = json_pack("{ss ss+}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
					"sandproof ", format->name);
	json_object_update_new(schema,
			       format->describe ? format->describe(&catalogue) : schema_describe_yaml(format->fields));
	json_append(&text, schema, !args_has(args, "json"));
	buf_putc(&text, '\n');
	cli_print(text.data);
	return EXIT_PASSED;
}

const struct command command_schema = {
	.name = "schema",
	.summary = "print the JSON Schema of a file format, for editors",
	.usage = "[suite|target|baseline|config|profile|causes|results]",
	.examples = "# Then begin a suite with: # yaml-language-server: $schema=suite.schema.json\n"
		    "sandproof schema suite > suite.schema.json\n"
		    "sandproof schema results\n",
	.flags = { flags },
	.run = run,
};
