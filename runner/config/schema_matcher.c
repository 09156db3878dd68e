/*
 * Reads a matcher against the table of the value that it will check. It refuses what that value can never have, and
 * what could never fail. config/matcher.c applies the result.
 */
#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "config/pattern.h"
#include "config/reader.h"

/* What is known of the value that a matcher will meet. */
struct subject {
	const struct field *field;
	const char *unit_name; /* the nearest name that ends in a unit, such as run_ms; or "" */
	bool negated;
};

struct operation {
	const char *name;
	json_t *(*read)(const struct reader *reader, const struct node *operand, struct subject subject);
};

static const struct field anything = { "", FIELD_ANY }, number = { "", FIELD_NUMBER }, whole = { "", FIELD_INT },
			  size = { "", FIELD_SIZE }, duration = { "", FIELD_DURATION }, truth = { "", FIELD_BOOL };

static json_t *read_any_matcher(const struct reader *reader, const struct node *node, struct subject subject);

static bool is_open(struct subject subject)
{
	const struct field *field = subject.field;

	return field->type == FIELD_ANY || field->type == FIELD_MATCHER || (field->type == FIELD_MAP && !field->fields);
}

static bool is_numeric(struct subject subject)
{
	enum field_type type = subject.field->type;

	return type == FIELD_INT || type == FIELD_NUMBER || type == FIELD_SIZE || type == FIELD_DURATION;
}

static bool is_textual(struct subject subject)
{
	enum field_type type = subject.field->type;

	return type == FIELD_TEXT || type == FIELD_CHOICE || type == FIELD_LANGUAGE;
}

static bool has_items(struct subject subject)
{
	return is_open(subject) || subject.field->type == FIELD_LIST || subject.field->type == FIELD_DICT;
}

static struct subject part_of(struct subject subject, const struct field *field, const char *name)
{
	subject.field = field ?: &anything;
	if (text_ends_with(name, "_ms") || text_ends_with(name, "_bytes") || text_ends_with(name, "_s"))
		subject.unit_name = name;
	return subject;
}

static void *misapplied(const struct reader *reader, const struct node *at, struct subject subject)
{
	static const char *const kinds[] = { [FIELD_BOOL] = "true or false",
					     [FIELD_MAP] = "a map",
					     [FIELD_LIST] = "a list",
					     [FIELD_DICT] = "a map",
					     [FIELD_ANY] = NULL };

	return reader_fail(reader, at, "does not apply to a field that is %s",
			   kinds[subject.field->type]
				   ?: is_numeric(subject) ? "a number"
							  : "text");
}

static json_t *read_amount(const struct reader *reader, const struct node *node, struct subject subject)
{
	bool has_unit = node->kind == NODE_SCALAR && node->count && isalpha((unsigned char)node->text[node->count - 1]);

	if (has_unit && text_ends_with(subject.unit_name, "_bytes"))
		return reader_value(reader, node, &size);
	if (!has_unit || !*subject.unit_name)
		return reader_value(reader, node, is_numeric(subject) ? subject.field : &number);

	json_auto_t *seconds = reader_value(reader, node, &duration);
	if (!seconds || !text_ends_with(subject.unit_name, "_ms"))
		return TAKE(seconds);
	return reader_number(__builtin_round(json_number_value(seconds) * 1e6) / 1e3);
}

static json_t *read_bound(const struct reader *reader, const struct node *operand, struct subject subject)
{
	if (!is_numeric(subject) && !is_open(subject))
		return misapplied(reader, operand, subject);
	if (subject.field->type == FIELD_INT)
		subject.field = &number;
	return read_amount(reader, operand, subject);
}

static json_t *read_equal(const struct reader *reader, const struct node *node, struct subject subject)
{
	if (node_is_blank(node))
		return reader_fail(reader, node, "has no value, so there is nothing to check");
	if (node_is_null(node))
		return json_null();
	if (is_numeric(subject))
		return read_amount(reader, node, subject);
	if (subject.field->type == FIELD_LIST)
		return reader_mismatch(reader, node, "a list, or a matcher such as {contains: ...}");
	return reader_value(reader, node, is_open(subject) ? &anything : subject.field);
}

static json_t *read_each(const struct reader *reader, const struct node *list, struct subject subject,
			 json_t *(*read)(const struct reader *, const struct node *, struct subject))
{
	json_auto_t *normal = json_array();

	for (size_t i = 0; i < list->count; i++)
		if (json_array_append_new(normal, read(READER_AT(reader, NULL, i), list->items[i], subject)) < 0)
			return NULL;
	return TAKE(normal);
}

static json_t *read_part(const struct reader *reader, const struct node *operand, struct subject subject)
{
	if (operand->kind == NODE_LIST)
		return reader_mismatch(reader, operand, "one value");
	if (subject.field->type == FIELD_LIST || (is_open(subject) && operand->kind == NODE_MAP))
		return read_any_matcher(reader, operand, part_of(subject, subject.field->item, ""));
	if (!is_textual(subject) && !has_items(subject))
		return misapplied(reader, operand, subject);
	if (operand->kind == NODE_SCALAR && operand->count == 0)
		return reader_fail(reader, operand, "all text contains empty text, so there is nothing to check");
	return reader_value(reader, operand, &field_text);
}

static json_t *read_contains(const struct reader *reader, const struct node *operand, struct subject subject)
{
	if (operand->kind != NODE_LIST)
		return read_part(reader, operand, subject);
	if (operand->count == 0)
		return reader_fail(reader, operand, "the list is empty, so there is nothing to check");
	if (operand->count > 1 && subject.negated)
		return reader_fail(reader, operand,
				   "under 'not' this would pass as soon as one is absent; write "
				   "not: {any: [{contains: A}, {contains: B}]}");
	return read_each(reader, operand, subject, read_part);
}

static json_t *read_matches(const struct reader *reader, const struct node *operand, struct subject subject)
{
	if (!is_textual(subject) && !is_open(subject))
		return misapplied(reader, operand, subject);
	if (operand->kind == NODE_SCALAR && pattern_check(operand->text, operand->count, reader->err) < 0)
		return reader_blame(reader, operand);
	return reader_value(reader, operand, &field_text);
}

static json_t *read_length(const struct reader *reader, const struct node *operand, struct subject subject)
{
	if (!is_textual(subject) && !has_items(subject))
		return misapplied(reader, operand, subject);

	json_auto_t *normal = read_any_matcher(reader, operand, (struct subject){ &whole, "", subject.negated });
	if (json_object_size(normal) == 1 &&
	    (json_get_number(normal, "ge", 1) <= 0 || json_get_number(normal, "gt", 0) < 0))
		return reader_fail(reader, operand, "every length is at least 0, so there is nothing to check");
	return TAKE(normal);
}

/* A list holds several matchers for the value itself; anything else is one matcher for its items. */
static json_t *read_quantifier(const struct reader *reader, const struct node *operand, struct subject subject)
{
	if (operand->kind == NODE_LIST && operand->count == 0)
		return reader_fail(reader, operand, "the list is empty, so there is nothing to check");
	if (operand->kind == NODE_LIST)
		return read_each(reader, operand, subject, read_any_matcher);
	if (!has_items(subject))
		return reader_fail(reader, operand, "this field has no items; give a list of matchers, [A, B]");
	return read_any_matcher(reader, operand, part_of(subject, subject.field->item, ""));
}

static json_t *read_not(const struct reader *reader, const struct node *operand, struct subject subject)
{
	subject.negated = !subject.negated;
	return read_any_matcher(reader, operand, subject);
}

static json_t *read_exists(const struct reader *reader, const struct node *operand, struct subject subject)
{
	return reader_value(reader, operand, &truth);
}

static const struct operation operations[] = {
	{ "contains", read_contains }, { "matches", read_matches }, { "lt", read_bound },
	{ "le", read_bound },	       { "gt", read_bound },	    { "ge", read_bound },
	{ "length", read_length },     { "any", read_quantifier },  { "all", read_quantifier },
	{ "not", read_not },	       { "exists", read_exists },
};

void reader_operator_names(struct strv *names)
{
	for (size_t i = 0; i < COUNT_OF(operations); i++)
		strv_add(names, operations[i].name);
}

static bool is_index(const char *key)
{
	const char *digits = key + (*key == '-');

	return *digits && strlen(digits) < 10 && !digits[strspn(digits, "0123456789")];
}

static void *unknown_key(const struct reader *reader, const struct node *key, struct subject subject)
{
	const struct field *item = subject.field->type == FIELD_LIST ? subject.field->item : NULL;
	bool is_map = subject.field->type == FIELD_MAP;
	AUTO_STRV struct strv names = { 0 };

	if (item && fields_find(item->fields, key->text))
		return reader_fail(reader, key, "this field is a list; write any: {%s: ...} or all: {%s: ...}",
				   key->text, key->text);
	if (is_map)
		fields_names(subject.field->fields, &names);
	/* Operators come after fields, and are offered for a map only when one of them is near. */
	size_t fields = names.count;
	reader_operator_names(&names);
	if (is_map && !text_nearest(key->text, (const char *const *)strv_array(&names)))
		while (names.count > fields) {
			names.count--;
			free(TAKE(names.items[names.count]));
		}
	return reader_unknown(reader, key, is_map ? "result field" : "operator", &names);
}

/* Reads one pair of a map, and sets `*name` to the normal form of its key. */
static json_t *read_clause(const struct reader *reader, const struct node *key, const struct node *value,
			   struct subject subject, const char **name)
{
	const struct field *field = subject.field, *part = field->item;
	bool any_key = is_open(subject) || field->type == FIELD_DICT;

	*name = key->text;
	for (size_t i = 0; i < COUNT_OF(operations); i++) {
		if (any_key ? text_equal(key->text, operations[i].name) : node_spells(key->text, operations[i].name)) {
			*name = operations[i].name;
			return operations[i].read(READER_AT(reader, *name, 0), value, subject);
		}
	}
	if (!any_key && !(field->type == FIELD_LIST && is_index(key->text))) {
		part = field->type == FIELD_MAP ? fields_find(field->fields, key->text) : NULL;
		if (!part)
			return unknown_key(reader, key, subject);
		*name = part->name;
	}
	return read_any_matcher(READER_AT(reader, *name, 0), value, part_of(subject, part, *name));
}

static json_t *read_clauses(const struct reader *reader, const struct node *map, struct subject subject)
{
	json_auto_t *normal = json_object();
	const char *name;

	if (map->count == 0)
		return reader_fail(reader, map, "the map is empty, so there is nothing to check");
	for (size_t i = 0; i < map->count; i++) {
		json_auto_t *clause = read_clause(reader, node_key(map, i), node_value(map, i), subject, &name);

		if (!clause)
			return NULL;
		if (json_object_get(normal, name))
			return reader_fail(reader, node_key(map, i), "duplicate key '%s'", name);
		json_object_set_nocheck(normal, name, clause);
	}
	return TAKE(normal);
}

static json_t *read_any_matcher(const struct reader *reader, const struct node *node, struct subject subject)
{
	if (node->kind == NODE_MAP)
		return read_clauses(reader, node, subject);
	if (node->kind == NODE_SCALAR)
		return read_equal(reader, node, subject);
	if (subject.field->type != FIELD_LIST && !is_open(subject))
		return reader_fail(reader, node,
				   "this field is not a list; for one of several values write any: [A, B]");
	return read_each(reader, node, part_of(subject, subject.field->item, ""), read_any_matcher);
}

json_t *reader_matcher(const struct reader *reader, const struct node *node, const struct field *fields)
{
	const struct field top = { "", FIELD_MAP, .fields = fields };

	if (node->kind != NODE_MAP && !node_is_blank(node))
		return reader_mismatch(reader, node, "a map of result fields");
	return read_any_matcher(reader, node, (struct subject){ &top, "" });
}
