/* What a tool's arguments and results look like to a model. */
#include "agent/tool.h"
#include "base/json.h"
#include "config/reader.h"

static const char *const type_names[] = {
	[FIELD_TEXT] = "string",  [FIELD_BOOL] = "boolean",    [FIELD_INT] = "integer",	    [FIELD_NUMBER] = "number",
	[FIELD_SIZE] = "integer", [FIELD_DURATION] = "number", [FIELD_CHOICE] = "string",   [FIELD_MAP] = "object",
	[FIELD_LIST] = "array",	  [FIELD_DICT] = "object",     [FIELD_LANGUAGE] = "string", [FIELD_MATCHER] = "object",
	[FIELD_ANY] = NULL,
};

static bool has_type(const json_t *value, enum field_type type)
{
	switch (type) {
	case FIELD_TEXT:
	case FIELD_CHOICE:
	case FIELD_LANGUAGE:
		return json_is_string(value);
	case FIELD_BOOL:
		return json_is_boolean(value);
	case FIELD_INT:
	case FIELD_NUMBER:
		return json_is_number(value);
	case FIELD_LIST:
		return json_is_array(value);
	default: /* the schema's reader is as strict about the rest */
		return true;
	}
}

static int check_value(const json_t *value, const struct field *field, struct error *err)
{
	const char *key;
	json_t *member;

	if (field->or_text && !json_is_object(value) && !json_is_string(value))
		return error_fail(err, "must be of type string or object");
	if (!has_type(value, field->type))
		return error_fail(err, "must be of type %s", type_names[field->type]);
	for (size_t i = 0; field->item && i < json_array_size(value); i++)
		if (check_value(json_array_get(value, i), field->item, err) < 0)
			return error_wrap(err, "item %zu", i + 1);
	json_object_foreach ((json_t *)value, key, member)
		if (field->item && check_value(member, field->item, err) < 0)
			return error_wrap(err, "%.60s", key);
	return field->fields ? tool_check_types(value, field->fields, err) : 0;
}

int tool_check_types(const json_t *object, const struct field *fields, struct error *err)
{
	const char *key;
	json_t *value;

	json_object_foreach ((json_t *)object, key, value) {
		const struct field *field = fields_find(fields, key);

		if (field && !json_is_null(value) && check_value(value, field, err) < 0)
			return error_wrap(err, "%s", field->name);
	}
	return 0;
}

static json_t *describe_output(const struct field *field)
{
	json_t *schema = field->fields ? tool_output_schema(field->fields) : json_object();

	if (type_names[field->type])
		json_object_set_new(schema, "type", json_pack("[ss]", type_names[field->type], "null"));
	if (field->type == FIELD_LIST && field->item)
		json_object_set_new(schema, "items", describe_output(field->item));
	if (field->help)
		json_set_text(schema, "description", field->help);
	return schema;
}

json_t *tool_output_schema(const struct field *fields)
{
	AUTO_STRV struct strv names = { 0 };
	json_t *properties = json_object();

	fields_names(fields, &names);
	for (size_t i = 0; i < names.count; i++)
		json_object_set_new(properties, names.items[i], describe_output(fields_find(fields, names.items[i])));
	return json_pack("{ss so}", "type", "object", "properties", properties);
}

static size_t character_start(const char *text, size_t at)
{
	while (at > 0 && ((unsigned char)text[at] & 0xc0) == 0x80)
		at--;
	return at;
}

bool tool_shorten(json_t *object, const char *key, size_t most)
{
	const json_t *whole = json_object_get(object, key);
	const char *text = json_string_value(whole);
	size_t length = json_string_length(whole);
	AUTO_BUF struct buf shorter = { 0 };

	if (length <= most)
		return false;

	size_t head = character_start(text, most / 2), tail = character_start(text, length - most / 2);
	buf_append(&shorter, text, head);
	buf_printf(&shorter, "\n[... %zu bytes left out ...]\n", tail - head);
	buf_append(&shorter, text + tail, length - tail);
	json_object_set_new(object, key, json_from_bytes(shorter.data, shorter.length));
	return true;
}
