/* The tables of schema.h as JSON Schema. It offers the usual spellings; the reader also takes other letter cases. */
#include "base/json.h"
#include "base/language.h"
#include "base/schema.h"

#define AMOUNT "^[0-9.]+ *"

static json_t *describe_field(const struct field *field);

static void add_properties(json_t *properties, json_t *required, const struct field *fields)
{
	for (const struct field *field = fields; field && field->name; field++) {
		if (field->include) {
			add_properties(properties, required, field->include);
		} else if (!json_object_get(properties, field->name)) {
			json_object_set_new(properties, field->name, describe_field(field));
			if (field->required)
				json_array_append_new(required, json_string(field->name));
		}
	}
}

json_t *schema_describe(const struct field *fields)
{
	json_t *properties = json_object();
	json_auto_t *required = json_array();
	json_t *schema = json_pack("{ss so}", "type", "object", "properties", properties);

	add_properties(properties, required, fields);
	if (json_array_size(required))
		json_object_set(schema, "required", required);
	json_object_set_new(schema, "additionalProperties", json_false());
	return schema;
}

static json_t *describe_choices(const struct field *field)
{
	json_t *names = json_array();

	for (const struct language *language = languages; field->type == FIELD_LANGUAGE && language->name; language++)
		json_array_append_new(names, json_string(language->name));
	for (const char *const *choice = field->choices; choice && *choice; choice++)
		json_array_append_new(names, json_string(*choice));
	return json_pack("{ss so}", "type", "string", "enum", names);
}

static json_t *describe_quantity(const char *number_type, const char *pattern)
{
	return json_pack("{s[{ss si} {ss ss}]}", "anyOf", "type", number_type, "minimum", 0, "type", "string",
			 "pattern", pattern);
}

static json_t *describe_type(const struct field *field)
{
	static const char *const simple[] = {
		[FIELD_TEXT] = "string", [FIELD_BOOL] = "boolean", [FIELD_INT] = "integer", [FIELD_NUMBER] = "number"
	};

	switch (field->type) {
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
		return describe_choices(field);
	case FIELD_MAP:
		return field->fields ? schema_describe(field->fields) : json_pack("{ss}", "type", "object");
	case FIELD_LIST:
		return json_pack("{ss so}", "type", "array", "items", describe_field(field->item));
	case FIELD_DICT:
		return json_pack("{ss so}", "type", "object", "additionalProperties", describe_field(field->item));
	case FIELD_MATCHER:
		return json_pack("{ss si}", "type", "object", "minProperties", 1);
	case FIELD_ANY:
		break;
	}
	return json_object();
}

static json_t *describe_field(const struct field *field)
{
	json_t *schema = field ? describe_type(field) : json_object();

	if (field && field->help)
		json_set_text(schema, "description", field->help);
	return schema;
}
