#include "engine/catalogue.h"

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "engine/cases/requirements.h"
#include "validator/rules.h"

enum column {
	COLUMN_ID,
	COLUMN_SECTION,
	COLUMN_CWE,
	COLUMN_POLICY,
	COLUMN_TITLE,
	COLUMN_IMPACT,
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
	if (!text_in(cells[COLUMN_IMPACT], suite_impacts))
		return text_unknown(err, "impact", cells[COLUMN_IMPACT], suite_impacts);
	strv_add(&catalogue->property_ids, cells[COLUMN_ID]);
	json_array_append_new(catalogue->properties,
			      json_pack("{so so so so sb ss}", "id", json_from_text(cells[COLUMN_ID]), "title",
					json_from_text(cells[COLUMN_TITLE]), "cwe", json_from_text(cells[COLUMN_CWE]),
					"section", json_from_text(cells[COLUMN_SECTION]), "policy",
					text_in(cells[COLUMN_POLICY], affirmations), "impact", cells[COLUMN_IMPACT]));
	return 0;
}

static int read_properties(struct catalogue *catalogue, struct error *err)
{
	AUTO_FREE char *path = paths_bundled(BUNDLE_SUITES, "properties.tsv");
	AUTO_STRV struct strv lines = { 0 };
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, MIB, &text, err) < 0)
		return error_result(err);
	strv_split(&lines, buf_text(&text), "\r\n");
	for (size_t i = 1; i < lines.count; i++)
		if (add_property(catalogue, lines.items[i], err) < 0)
			return error_wrap(err, "%s", path);
	return 0;
}

json_t *catalogue_index_impacts(const json_t *properties)
{
	json_t *impacts = json_object();

	for (size_t i = 0; i < json_array_size(properties); i++) {
		const json_t *property = json_array_get(properties, i);

		json_object_set(impacts, json_get_text(property, "id", ""), json_object_get(property, "impact"));
	}
	return impacts;
}

int catalogue_open(struct catalogue *catalogue, struct error *err)
{
	const struct action *const *actions = action_table();
	AUTO_FREE char *causes = paths_bundled(BUNDLE_SUITES, "causes.yaml");
	json_auto_t *no_rules = json_array();
	size_t count = 0;

	while (actions[count])
		count++;
	*catalogue = (struct catalogue){ .properties = json_array(), .actions = xcalloc(count + 1, sizeof(void *)) };
	for (size_t i = 0; i < count; i++)
		catalogue->actions[i] = &actions[i]->schema;
	target_names(&catalogue->target_names);
	/* A case's `targets` may also name these two kinds, which stand for every target file. */
	strv_split(&catalogue->target_names, "command adapter", " ");
	causes_from_json(&catalogue->causes, no_rules);
	/* An executable that was copied without its data can still run a user's own suites. */
	if ((read_properties(catalogue, err) < 0 || causes_add_file(&catalogue->causes, causes, err) < 0) &&
	    err->code != ENOENT)
		return error_wrap(err, "the installation is incomplete");
	catalogue->impacts = catalogue_index_impacts(catalogue->properties);
	catalogue->vocabulary = (struct suite_vocabulary){
		.actions = catalogue->actions,
		.requirements = requirement_names(),
		.targets = (const char *const *)strv_array(&catalogue->target_names),
		.properties = (const char *const *)strv_array(&catalogue->property_ids),
	};
	return 0;
}

void catalogue_free(struct catalogue *catalogue)
{
	json_decref(catalogue->properties);
	json_decref(catalogue->impacts);
	causes_free(&catalogue->causes);
	free(catalogue->actions);
	strv_free(&catalogue->property_ids);
	strv_free(&catalogue->target_names);
	*catalogue = (struct catalogue){ 0 };
}

json_t *catalogue_to_json(const struct catalogue *catalogue)
{
	json_t *names = json_array();

	for (const struct language *language = languages; language->name; language++)
		if (language_if_validated(language)) /* the others are optional, so a run without them has no gap */
			json_array_append_new(names, json_string(language->name));
	return json_pack("{sO sO so so}", "properties", catalogue->properties, "causes", catalogue->causes.source,
			 "rules", validator_rule_catalogue(), "languages", names);
}

void catalogue_supplement(json_t *results)
{
	json_t *catalogues = json_object_get(results, "catalogues"), *property;
	AUTO_CATALOGUE struct catalogue catalogue = { 0 };
	struct error ignored; /* each finding is then a cause by itself */
	size_t index;

	if (json_object_get(catalogues, "causes") || catalogue_open(&catalogue, &ignored) < 0)
		return;
	json_object_set(catalogues, "causes", catalogue.causes.source);
	json_array_foreach (json_object_get(catalogues, "properties"), index, property)
		if (!json_object_get(property, "impact"))
			json_object_set(property, "impact",
					json_object_get(catalogue.impacts, json_get_text(property, "id", "")));
}
