#include "target/settings/definition.h"

#include "base/json.h"
#include "target/target.h"

/* The keys that reading a target file adds to its own. */
static const struct field origin_fields[] = {
	{ "name", FIELD_TEXT, INTO(target_definition, name) },
	{ "kind", FIELD_TEXT, INTO(target_definition, kind) },
	{ "file", FIELD_TEXT, INTO(target_definition, file) },
	{ "wrap", FIELD_TEXT, INTO(target_definition, wrap) },
	{ "folder", FIELD_TEXT, INTO(target_definition, folder) },
	{ "engine", FIELD_TEXT, INTO(target_definition, engine) },
	{ 0 },
};

static const struct field learned_fields[] = {
	{ "without", FIELD_LIST, INTO(target_definition, without) },
	{ "version", FIELD_TEXT, INTO(target_definition, version) },
	{ "enforcement", FIELD_DICT, INTO(target_definition, enforcement) },
	{ "languages", FIELD_DICT, INTO(target_definition, languages) },
	{ "routes", FIELD_TEXT, INTO(target_definition, routes) },
	{ "overhead", FIELD_DICT, INTO(target_definition, overhead) },
	{ "image_store", FIELD_TEXT, INTO(target_definition, image_store) },
	{ "image_ids", FIELD_LIST, INTO(target_definition, image_ids) },
	{ "error", FIELD_TEXT, INTO(target_definition, error) },
	{ 0 },
};

static const struct field presence_fields[] = {
	{ "procfs", FIELD_BOOL, INTO(target_definition, procfs) },
	{ "git", FIELD_BOOL, INTO(target_definition, git) },
	{ 0 },
};

void definition_read(struct target_definition *definition, const json_t *json)
{
	const json_t *files = json_object_get(json, "files");

	*definition = (struct target_definition){ .folder = ".", .procfs = true, .git = true };
	members_read(target_file_fields, json, definition);
	members_read(origin_fields, json, definition);
	members_read(learned_fields, json, definition);
	members_read(presence_fields, json, definition);
	promises_read(&definition->promises, json_object_get(json, "promises"), definition->folder);
	for (size_t i = 0; i < json_array_size(files); i++)
		strv_add(&definition->files, json_get_text(json_array_get(files, i), "path", ""));
}

void definition_write(const struct target_definition *definition, json_t *json)
{
	members_write(learned_fields, definition, json);
	/* A start gives one of these two. Before that, the results must not state a guess. */
	if (definition->routes || definition->enforcement)
		members_write(presence_fields, definition, json);
}

const char *definition_tool(const struct target_definition *definition, const struct language *language)
{
	return json_get_text(definition->languages, language->name, NULL);
}

bool definition_lacks_tool(const struct target_definition *definition, const struct language *language)
{
	return json_is_null(json_object_get(definition->languages, language->name));
}

void definition_free(struct target_definition *definition)
{
	members_free(target_file_fields, definition);
	members_free(learned_fields, definition);
	promises_free(&definition->promises);
	strv_free(&definition->files);
}
