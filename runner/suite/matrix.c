#include "suite/matrix.h"

#include "base/text.h"
#include "config/yaml.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define DIGITS "0123456789"
#define LONGEST_SUFFIX 40

struct placeholder {
	const char *start, *end, *name;
	size_t name_length;
};

struct filling {
	const struct reader *reader;
	struct node_pool *pool;
	const struct node *row;
	size_t text; /* bytes made so far */
};

static const struct node *check_variables(const struct reader *reader, const struct node *map)
{
	if (map->kind != NODE_MAP || map->count == 0)
		return reader_mismatch(reader, map, "variables and their values");
	if (map->count > MATRIX_MOST_VARIABLES)
		return reader_fail(reader, map, "over the limit of %d variables", MATRIX_MOST_VARIABLES);
	return map;
}

size_t matrix_size(const struct reader *reader, const struct node *matrix)
{
	size_t size = matrix->kind == NODE_LIST ? matrix->count : 1;

	if (matrix->kind != NODE_LIST && !check_variables(reader, matrix))
		return 0;
	/* Stopping at the limit keeps the product from overflowing. */
	for (size_t i = 0; i < matrix->count && size <= MATRIX_MOST_ROWS; i++) {
		if (matrix->kind == NODE_LIST) {
			if (!check_variables(READER_AT(reader, NULL, i), matrix->items[i]))
				return 0;
		} else if (node_value(matrix, i)->kind == NODE_LIST) {
			size *= node_value(matrix, i)->count;
		} else {
			reader_mismatch(READER_AT(reader, node_key(matrix, i)->text, 0), node_value(matrix, i),
					"a list of values");
			return 0;
		}
	}
	if (size == 0)
		reader_fail(reader, matrix, "an empty list makes no case");
	if (size > MATRIX_MOST_ROWS)
		reader_fail(reader, matrix, "over the limit of %d combinations", MATRIX_MOST_ROWS);
	return size > MATRIX_MOST_ROWS ? 0 : size;
}

/* Which of its values a variable has in a row. The last variable changes fastest. */
static size_t choice_of(const struct node *matrix, size_t variable, size_t index)
{
	for (size_t later = matrix->count - 1; later > variable; later--)
		index /= node_value(matrix, later)->count;
	return index % node_value(matrix, variable)->count;
}

const struct node *matrix_row(struct node_pool *pool, const struct node *matrix, size_t index)
{
	if (matrix->kind == NODE_LIST)
		return matrix->items[index];

	struct node *row = node_map(pool, matrix, matrix->count);
	for (size_t i = 0; i < matrix->count; i++)
		node_put(row, node_key(matrix, i), node_value(matrix, i)->items[choice_of(matrix, i, index)]);
	return row;
}

/* A value is used as it is only if it is short and safe in a shell. Otherwise its number stands for it. */
static void append_label(struct buf *id, const struct node *value, size_t index)
{
	if (value->kind == NODE_SCALAR && value->count > 0 && value->count <= LONGEST_SUFFIX &&
	    strspn(value->text, LETTERS DIGITS "-.+") == value->count)
		buf_printf(id, "-%s", value->text);
	else
		buf_printf(id, "-%zu", index + 1);
}

void matrix_append_suffix(struct buf *id, const struct node *matrix, size_t index)
{
	if (matrix->kind == NODE_LIST)
		append_label(id, node_value(matrix->items[index], 0), index);
	for (size_t i = 0; matrix->kind == NODE_MAP && i < matrix->count; i++) {
		size_t choice = choice_of(matrix, i, index);

		append_label(id, node_value(matrix, i)->items[choice], choice);
	}
}

/* Finds the next `{{name}}` of a scalar at or after `from`. */
static bool find_placeholder(const struct node *scalar, const char *from, struct placeholder *found)
{
	const char *end = scalar->text + scalar->count;

	for (; (from = memmem(from, (size_t)(end - from), "{{", 2)); from++) {
		const char *name = from + 2 + strspn(from + 2, " ");
		size_t length = strspn(name, LETTERS) ? strspn(name, LETTERS DIGITS "-") : 0;
		const char *close = name + length + strspn(name + length, " ");

		if (length > 0 && text_starts_with(close, "}}")) {
			*found = (struct placeholder){ from, close + 2, name, length };
			return true;
		}
	}
	return false;
}

static bool stands_for(const struct placeholder *placeholder, const char *name)
{
	return strncmp(placeholder->name, name, placeholder->name_length) == 0 && !name[placeholder->name_length];
}

static size_t child_count(const struct node *collection)
{
	return collection->kind == NODE_MAP ? 2 * collection->count : collection->count;
}

bool matrix_is_used(const struct node *node, const char *name)
{
	struct placeholder found;

	if (node && node->kind == NODE_SCALAR) {
		for (const char *from = node->text; find_placeholder(node, from, &found); from = found.end)
			if (!name || stands_for(&found, name))
				return true;
		return false;
	}
	for (size_t i = 0; node && i < child_count(node); i++)
		if (matrix_is_used(node->items[i], name))
			return true;
	return false;
}

static const struct node *look_up(struct filling *filling, const struct node *scalar, const struct placeholder *found)
{
	AUTO_STRV struct strv names = { 0 };

	for (size_t i = 0; i < filling->row->count; i++)
		if (stands_for(found, node_key(filling->row, i)->text))
			return node_value(filling->row, i);
	for (size_t i = 0; i < filling->row->count; i++)
		strv_add(&names, node_key(filling->row, i)->text);
	return reader_unknown(filling->reader, node_scalar(filling->pool, scalar, found->name, found->name_length),
			      "matrix variable", &names);
}

/* A placeholder that is the whole of a value may stand for a list or a map. */
static const struct node *fill_scalar(struct filling *filling, const struct node *scalar, bool is_key)
{
	const char *from = scalar->text, *end = scalar->text + scalar->count;
	AUTO_BUF struct buf text = { 0 };
	struct placeholder found;

	for (; find_placeholder(scalar, from, &found); from = found.end) {
		const struct node *value = look_up(filling, scalar, &found);

		if (!value || (!is_key && found.start == scalar->text && found.end == end))
			return value;
		if (value->kind != NODE_SCALAR || (is_key && strlen(value->text) != value->count))
			return reader_fail(filling->reader, scalar, "'%.*s' is not text, so it cannot be part of text",
					   (int)found.name_length, found.name);
		filling->text += value->count + (size_t)(found.start - from);
		if (filling->text > YAML_MOST_TEXT)
			return reader_fail(filling->reader, scalar,
					   "over the limit of %s of text, with the matrix expanded",
					   units_size(YAML_MOST_TEXT).text);
		buf_append(&text, from, (size_t)(found.start - from));
		buf_append(&text, value->text, value->count);
	}
	if (from == scalar->text)
		return scalar;
	buf_append(&text, from, (size_t)(end - from));
	return node_scalar(filling->pool, scalar, text.data, text.length);
}

static const struct node *fill(struct filling *filling, const struct node *node, bool is_key)
{
	bool is_map = node->kind == NODE_MAP;

	if (node->kind == NODE_SCALAR)
		return fill_scalar(filling, node, is_key);

	struct node *copy = (is_map ? node_map : node_list)(filling->pool, node, node->count);
	copy->count = node->count;
	for (size_t i = 0; i < child_count(node); i++) {
		copy->items[i] = fill(filling, node->items[i], is_map && i % 2 == 0);
		if (!copy->items[i])
			return NULL;
	}
	return copy;
}

const struct node *matrix_fill(const struct reader *reader, struct node_pool *pool, const struct node *node,
			       const struct node *row)
{
	return fill(&(struct filling){ reader, pool, row }, node, false);
}
