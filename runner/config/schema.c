/* Each read_ function gives a value in normal form, or NULL with the cause and its place in the error of the reader. */
#include "config/schema.h"

#include <ctype.h>
#include <strings.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "config/reader.h"
#include "language/language.h"

#define LARGEST_EXACT 0x1p53

const struct field field_text = { "", FIELD_TEXT };

const struct field *fields_find(const struct field *fields, const char *key)
{
	for (const struct field *field = fields; field && field->name; field++) {
		const struct field *included = fields_find(field->include, key);

		if (included)
			return included;
		if (!field->include &&
		    (node_spells(key, field->name) || (field->alias && node_spells(key, field->alias))))
			return field;
	}
	return NULL;
}

void fields_names(const struct field *fields, struct strv *names)
{
	for (const struct field *field = fields; field && field->name; field++) {
		if (field->include)
			fields_names(field->include, names);
		else if (!strv_contains(names, field->name))
			strv_add(names, field->name);
	}
}

static void append_trail(struct buf *out, const struct trail *trail)
{
	if (!trail)
		return;
	append_trail(out, trail->up);
	if (trail->key)
		buf_printf(out, "%s%.60s", trail->up ? "." : "", trail->key);
	else
		buf_printf(out, "[%zu]", trail->index);
}

void *reader_blame(const struct reader *reader, const struct node *at)
{
	AUTO_BUF struct buf trail = { 0 };

	append_trail(&trail, reader->trail);
	if (trail.length)
		error_prefix(reader->err, "%.500s", trail.data);
	if (reader->file)
		error_prefix(reader->err, "%s:%d:%d", reader->file, at->line, at->column);
	return NULL;
}

void *reader_fail(const struct reader *reader, const struct node *at, const char *format, ...)
{
	char cause[1024];

	FORMAT_ARGUMENTS(cause, format);
	error_record(reader->err, 0, "%s", cause);
	return reader_blame(reader, at);
}

void *reader_mismatch(const struct reader *reader, const struct node *node, const char *wanted)
{
	if (node->kind != NODE_SCALAR)
		return reader_fail(reader, node, "expected %s, not a %s", wanted,
				   node->kind == NODE_MAP ? "map" : "list");
	if (node_is_blank(node))
		return reader_fail(reader, node, "has no value; expected %s", wanted);
	return reader_fail(reader, node, "expected %s, not '%.100s'", wanted, node->text);
}

void *reader_unknown(const struct reader *reader, const struct node *word, const char *what, const struct strv *choices)
{
	text_unknown(reader->err, what, word->text, (const char *const *)strv_array(choices));
	return reader_blame(reader, word);
}

json_t *reader_number(double number)
{
	bool whole = number >= -LARGEST_EXACT && number <= LARGEST_EXACT && number == (double)(json_int_t)number;

	return whole ? json_integer((json_int_t)number) : json_real(number);
}

/* Whether it is a scalar that the functions for C strings see whole. */
static bool is_word(const struct node *node)
{
	return node->kind == NODE_SCALAR && !node_is_blank(node) && strlen(node->text) == node->count;
}

static json_t *read_text(const struct reader *reader, const struct node *node, const struct field *field)
{
	if (json_is_string(node->json))
		return json_incref((json_t *)node->json);
	/* JSON has already lost the difference between 1.10 and 1.1. */
	if (node->kind != NODE_SCALAR || node_is_blank(node) || json_is_real(node->json) || json_is_null(node->json))
		return reader_mismatch(reader, node, "text in quotes");
	return json_from_bytes(node->text, node->count);
}

static json_t *read_bool(const struct reader *reader, const struct node *node, const struct field *field)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };

	for (size_t i = 0; is_word(node) && i < COUNT_OF(words); i++)
		if (strcasecmp(node->text, words[i]) == 0)
			return json_boolean(i % 2);
	return reader_mismatch(reader, node, "true or false");
}

/* strtod alone would also take "inf", "nan" and hexadecimal. */
static bool parse_decimal(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	return end != text && !*end && !text[strspn(text, "0123456789+-.eE")] && *number >= -LARGEST_EXACT &&
	       *number <= LARGEST_EXACT;
}

static json_t *read_quantity(const struct reader *reader, const struct node *node, const struct field *field)
{
	static const char *const wanted[] = { [FIELD_INT] = "a whole number",
					      [FIELD_NUMBER] = "a number",
					      [FIELD_SIZE] = "a size such as 64M",
					      [FIELD_DURATION] = "a duration such as 5s" };
	bool has_unit = field->type == FIELD_SIZE || field->type == FIELD_DURATION;
	int64_t bytes;
	double number;

	if (!is_word(node))
		return reader_mismatch(reader, node, wanted[field->type]);

	const char *digits = node->text + strspn(node->text, "+-");
	/* YAML 1.1 reads 010 as 8 and YAML 1.2 as 10, so either guess would surprise someone. */
	if (digits[0] == '0' && isdigit((unsigned char)digits[1]))
		return reader_fail(reader, node, "'%.100s' could be octal or decimal; drop the leading zero",
				   node->text);
	if (parse_decimal(node->text, &number)) {
		bool needs_whole = field->type == FIELD_INT || field->type == FIELD_SIZE;

		if ((has_unit && number < 0) || (needs_whole && number != (double)(json_int_t)number))
			return reader_mismatch(reader, node, wanted[field->type]);
		return reader_number(number);
	}
	if (!has_unit)
		return reader_mismatch(reader, node, wanted[field->type]);
	if (field->type == FIELD_SIZE)
		return units_parse_size(node->text, &bytes, reader->err) < 0 ? reader_blame(reader, node)
									     : json_integer(bytes);
	return units_parse_duration(node->text, &number, reader->err) < 0 ? reader_blame(reader, node)
									  : reader_number(number);
}

static json_t *read_choice(const struct reader *reader, const struct node *node, const struct field *field)
{
	bool is_language = field->type == FIELD_LANGUAGE;
	AUTO_STRV struct strv choices = { 0 };

	if (!is_word(node))
		return reader_mismatch(reader, node, "one word");
	for (const char *const *choice = field->choices; choice && *choice; choice++)
		if (node_spells(node->text, *choice))
			return json_string(*choice);
	if (is_language && language_named(node->text))
		return json_string(language_named(node->text)->name);
	for (const struct language *language = languages; is_language && language->name; language++)
		strv_add(&choices, language->name);
	strv_extend(&choices, (char *const *)field->choices);
	return reader_unknown(reader, node, is_language ? "language" : *field->name ? field->name : "value", &choices);
}

/* In YAML, `null` is text where text is wanted; elsewhere it is the same as leaving the key out. */
static bool is_left_out(const struct node *node, const struct field *field)
{
	if (field->type == FIELD_MATCHER || field->type == FIELD_ANY)
		return false;
	if (node->json)
		return json_is_null(node->json);
	if (node_is_blank(node))
		return field->type == FIELD_MAP || field->type == FIELD_LIST || field->type == FIELD_DICT;
	return field->type != FIELD_TEXT && node_is_null(node);
}

static const struct field *first_missing(const struct field *fields, const json_t *normal)
{
	for (const struct field *field = fields; field->name; field++) {
		const struct field *included = field->include ? first_missing(field->include, normal) : NULL;

		if (included)
			return included;
		if (field->required && !json_object_get(normal, field->name))
			return field;
	}
	return NULL;
}

json_t *reader_map(const struct reader *reader, const struct node *node, const struct field *fields)
{
	json_auto_t *normal = json_object();

	if (node->kind != NODE_MAP)
		return reader_mismatch(reader, node, "a map of keys and values");
	for (size_t i = 0; i < node->count; i++) {
		const struct node *key = node_key(node, i);
		const struct field *field = fields_find(fields, key->text);

		if (!field) {
			AUTO_STRV struct strv names = { 0 };

			fields_names(fields, &names);
			return reader_unknown(reader, key, "key", &names);
		}
		if (json_object_get(normal, field->name))
			return reader_fail(reader, key, "duplicate key '%s'", field->name);
		if (is_left_out(node_value(node, i), field))
			continue;
		json_t *value = reader_value(READER_AT(reader, field->name, 0), node_value(node, i), field);
		if (json_object_set_new(normal, field->name, value) < 0)
			return NULL;
	}

	const struct field *missing = first_missing(fields, normal);
	return missing ? reader_fail(reader, node, "the key '%s' is missing", missing->name) : TAKE(normal);
}

static json_t *read_dict(const struct reader *reader, const struct node *node, const struct field *field)
{
	json_auto_t *normal = json_object();

	if (node->kind != NODE_MAP)
		return reader_mismatch(reader, node, "a map of keys and values");
	for (size_t i = 0; i < node->count; i++) {
		const char *key = node_key(node, i)->text;
		json_t *value =
			reader_value(READER_AT(reader, key, 0), node_value(node, i), field ? field->item : NULL);

		if (json_object_set_new_nocheck(normal, key, value) < 0)
			return NULL;
	}
	return TAKE(normal);
}

static json_t *read_map(const struct reader *reader, const struct node *node, const struct field *field)
{
	if (field->or_text && node->kind == NODE_SCALAR)
		return read_text(reader, node, field);
	return field->fields ? reader_map(reader, node, field->fields) : read_dict(reader, node, NULL);
}

static json_t *read_list(const struct reader *reader, const struct node *node, const struct field *field)
{
	const struct field *item = field ? field->item : NULL;
	json_auto_t *normal = json_array();

	if (node->kind == NODE_MAP)
		return reader_mismatch(reader, node, "a list");
	if (node->kind == NODE_SCALAR)
		return json_array_append_new(normal, reader_value(reader, node, item)) < 0 ? NULL : TAKE(normal);
	for (size_t i = 0; i < node->count; i++)
		if (json_array_append_new(normal, reader_value(READER_AT(reader, NULL, i), node->items[i], item)) < 0)
			return NULL;
	return TAKE(normal);
}

/* A plain scalar gets a type only if JSON would spell it the same, so that `no`, `010` and `1.10` stay text. */
static json_t *read_any(const struct reader *reader, const struct node *node, const struct field *field)
{
	AUTO_BUF struct buf respelled = { 0 };

	if (node->json)
		return json_deep_copy(node->json);
	if (node->kind != NODE_SCALAR)
		return node->kind == NODE_MAP ? read_dict(reader, node, NULL) : read_list(reader, node, NULL);
	if (node_is_null(node))
		return json_null();
	if (node->plain && (node_spells(node->text, "true") || node_spells(node->text, "false")))
		return read_bool(reader, node, NULL);

	json_auto_t *typed = node->plain ? json_loadb(node->text, node->count, JSON_DECODE_ANY, NULL) : NULL;
	if (json_is_number(typed))
		json_append(&respelled, typed, false);
	return text_equal(respelled.data, node->text) ? TAKE(typed) : json_from_bytes(node->text, node->count);
}

static json_t *read_matcher(const struct reader *reader, const struct node *node, const struct field *field)
{
	return reader_matcher(reader, node, field->fields);
}

json_t *reader_value(const struct reader *reader, const struct node *node, const struct field *field)
{
	static json_t *(*const read[])(const struct reader *, const struct node *, const struct field *) = {
		[FIELD_TEXT] = read_text,	[FIELD_BOOL] = read_bool,	[FIELD_INT] = read_quantity,
		[FIELD_NUMBER] = read_quantity, [FIELD_SIZE] = read_quantity,	[FIELD_DURATION] = read_quantity,
		[FIELD_CHOICE] = read_choice,	[FIELD_LANGUAGE] = read_choice, [FIELD_MAP] = read_map,
		[FIELD_LIST] = read_list,	[FIELD_DICT] = read_dict,	[FIELD_MATCHER] = read_matcher,
		[FIELD_ANY] = read_any,
	};

	return read[field ? field->type : FIELD_ANY](reader, node, field);
}

int schema_read_json(const json_t *object, const struct field *fields, json_t **normal, struct error *err)
{
	AUTO_NODES struct node_pool pool = { 0 };
	json_t *read = reader_map(&(struct reader){ .err = err }, node_from_json(&pool, object), fields);

	if (!read)
		return error_result(err);
	*normal = read;
	return 0;
}
