#include "engine/catalogue.h"

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/host.h"
#include "validator/rules.h"

enum column {
	COLUMN_ID,
	COLUMN_SECTION,
	COLUMN_CWE,
	COLUMN_POLICY,
	COLUMN_TITLE,
	COLUMN_COUNT
};

static int add_property(struct catalogue *catalogue, char *line, struct error *err)
{
	static const char *const affirmations[] = { "yes", "true", "1", "P", NULL };
	const char *cells[COLUMN_COUNT];

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		cells[column] = strsep(&line, "\t");
		if (!cells[column])
			return error_fail(err, "the row of '%.100s' has too few columns", cells[COLUMN_ID]);
	}
	strv_add(&catalogue->property_ids, cells[COLUMN_ID]);
	json_array_append_new(catalogue->properties,
			      json_pack("{so so so so sb}", "id", json_from_text(cells[COLUMN_ID]), "title",
					json_from_text(cells[COLUMN_TITLE]), "cwe", json_from_text(cells[COLUMN_CWE]),
					"section", json_from_text(cells[COLUMN_SECTION]), "policy",
					text_in(cells[COLUMN_POLICY], affirmations)));
	return 0;
}

static int read_properties(struct catalogue *catalogue, struct error *err)
{
	AUTO_FREE char *path = paths_bundled(BUNDLE_SUITES, "properties.tsv");
	AUTO_STRV struct strv lines = { 0 };
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, MIB, &text, err) < 0)
		return err->code == ENOENT ? 0 : error_wrap(err, "the installation is incomplete");
	strv_split(&lines, buf_text(&text), "\r\n");
	for (size_t i = 1; i < lines.count; i++)
		if (add_property(catalogue, lines.items[i], err) < 0)
			return error_wrap(err, "%s", path);
	return 0;
}

int catalogue_open(struct catalogue *catalogue, struct error *err)
{
	const struct action *const *actions = action_table();
	size_t count = 0;

	while (actions[count])
		count++;
	*catalogue = (struct catalogue){ .properties = json_array(), .actions = xcalloc(count + 1, sizeof(void *)) };
	for (size_t i = 0; i < count; i++)
		catalogue->actions[i] = &actions[i]->schema;
	target_names(&catalogue->target_names);
	strv_split(&catalogue->target_names, "command adapter", " ");
	if (read_properties(catalogue, err) < 0)
		return error_result(err);
	catalogue->vocabulary = (struct suite_vocabulary){
		.actions = catalogue->actions,
		.requirements = host_requirement_names(),
		.targets = (const char *const *)strv_array(&catalogue->target_names),
		.properties = (const char *const *)strv_array(&catalogue->property_ids),
	};
	return 0;
}

void catalogue_free(struct catalogue *catalogue)
{
	json_decref(catalogue->properties);
	free(catalogue->actions);
	strv_free(&catalogue->property_ids);
	strv_free(&catalogue->target_names);
	*catalogue = (struct catalogue){ 0 };
}

json_t *catalogue_to_json(const struct catalogue *catalogue)
{
	json_t *names = json_array();

	for (const struct language *language = languages; language->name; language++)
		json_array_append_new(names, json_string(language->name));
	return json_pack("{sO so so}", "properties", catalogue->properties, "rules", validator_rule_catalogue(),
			 "languages", names);
}
