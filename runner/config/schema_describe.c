/* The tables of schema.h as JSON Schema. It offers the usual spellings; the reader also takes other letter cases. */
#include "base/json.h"
#include "config/reader.h"
#include "language/language.h"

#define AMOUNT "^[0-9.]+ *"

static json_t *describe_field(const struct field *field, bool yaml);
static json_t *describe_matcher(const struct field *field, bool yaml);

static void add_properties(json_t *properties, json_t *required, const struct field *fields, bool yaml,
			   json_t *(*describe)(const struct field *, bool))
{
	for (const struct field *field = fields; field && field->name; field++) {
		if (field->include) {
			add_properties(properties, required, field->include, yaml, describe);
			continue;
		}
		if (json_object_get(properties, field->name))
			continue;

		json_t *schema = describe(field, yaml);
		if (field->help)
			json_set_text(schema, "description", field->help);
		json_object_set_new(properties, field->name, schema);
		if (yaml && field->alias)
			json_object_set(properties, field->alias, schema);
		if (required && field->required)
			json_array_append_new(required, json_string(field->name));
	}
}

static json_t *describe_map(const struct field *fields, bool yaml)
{
	json_t *properties = json_object();
	json_auto_t *required = json_array();
	json_t *schema = json_pack("{ss so}", "type", "object", "properties", properties);

	add_properties(properties, required, fields, yaml, describe_field);
	if (json_array_size(required))
		json_object_set(schema, "required", required);
	json_object_set_new(schema, "additionalProperties", json_false());
	return schema;
}

json_t *schema_describe(const struct field *fields)
{
	return describe_map(fields, false);
}

json_t *schema_describe_yaml(const struct field *fields)
{
	return describe_map(fields, true);
}

static json_t *describe_choices(const struct field *field, bool yaml)
{
	AUTO_STRV struct strv names = { 0 };

	for (const struct language *language = languages; field->type == FIELD_LANGUAGE && language->name; language++) {
		strv_add(&names, language->name);
		strv_extend(&names, yaml ? (char *const *)language->aliases : NULL);
	}
	strv_extend(&names, (char *const *)field->choices);
	return json_pack("{ss so}", "type", "string", "enum", json_from_strv(&names));
}

/* It checks the names of fields and operators; the loader also checks what the operators are given. */
static json_t *describe_matcher(const struct field *field, bool yaml)
{
	bool is_map = field->type == FIELD_MAP || field->type == FIELD_MATCHER;
	AUTO_STRV struct strv operators = { 0 };
	json_t *properties = json_object(),
	       *schema = json_pack("{si so}", "minProperties", 1, "properties", properties);

	add_properties(properties, NULL, is_map ? field->fields : NULL, yaml, describe_matcher);
	reader_operator_names(&operators);
	for (size_t i = 0; i < operators.count; i++)
		json_object_set_new(properties, operators.items[i], json_true());
	if (field->type == FIELD_LIST)
		json_object_set_new(schema, "patternProperties", json_pack("{sb}", "^-?[0-9]+$", true));
	if (is_map ? field->fields != NULL : field->type != FIELD_DICT && field->type != FIELD_ANY)
		json_object_set_new(schema, "additionalProperties", json_false());
	if (field->type == FIELD_CHOICE)
		json_object_set_new(schema, "anyOf",
				    json_pack("[o {s[ss]}]", describe_choices(field, yaml), "type", "object", "null"));
	return schema;
}

static json_t *describe_quantity(const char *number_type, const char *pattern)
{
	return json_pack("{s[{ss si} {ss ss}]}", "anyOf", "type", number_type, "minimum", 0, "type", "string",
			 "pattern", pattern);
}

static json_t *describe_list(const struct field *item, bool yaml)
{
	json_t *items = describe_field(item, yaml), *list = json_pack("{ss so}", "type", "array", "items", items);

	if (!yaml || !item || item->type == FIELD_MAP || item->type == FIELD_ANY)
		return list;
	return json_pack("{s[oO]}", "anyOf", list, items);
}

static json_t *describe_field(const struct field *field, bool yaml)
{
	static const char *const simple[] = {
		[FIELD_TEXT] = "string", [FIELD_BOOL] = "boolean", [FIELD_INT] = "integer", [FIELD_NUMBER] = "number"
	};

	if (field && field->type == FIELD_TEXT && yaml)
		return json_pack("{s[sss]}", "type", "string", "number", "boolean");
	switch (field ? field->type : FIELD_ANY) {
	case FIELD_TEXT:
	case FIELD_BOOL:
	case FIELD_INT:
	case FIELD_NUMBER:
		return json_pack("{ss}", "type", simple[field->type]);
	case FIELD_SIZE:
		return describe_quantity("integer", AMOUNT "([KMGTkmgt][Ii]?[Bb]?|[Bb]|bytes?)?$");
	case FIELD_DURATION:
		return describe_quantity("number", AMOUNT "(ms|msec|s|secs?|seconds?|m|mins?|minutes?|h|hours?)?$");
	case FIELD_CHOICE:
	case FIELD_LANGUAGE:
		return describe_choices(field, yaml);
	case FIELD_MAP:
		if (field->or_text)
			return json_pack("{s[oo]}", "anyOf", describe_field(&field_text, yaml),
					 describe_map(field->fields, yaml));
		return field->fields ? describe_map(field->fields, yaml) : json_pack("{ss}", "type", "object");
	case FIELD_LIST:
		return describe_list(field->item, yaml);
	case FIELD_DICT:
		return json_pack("{ss so}", "type", "object", "additionalProperties",
				 describe_field(field->item, yaml));
	case FIELD_MATCHER:
		return describe_matcher(field, yaml);
	case FIELD_ANY:
		break;
	}
	return json_object();
}
