#include "suite/layers.h"

#include "base/json.h"
#include "base/text.h"
#include "config/reader.h"
#include "language/language.h"

const struct node *layer_with(struct node_pool *pool, const struct node *map, const char *name,
			      const struct node *value)
{
	struct node *copy = node_map(pool, map, map->count + 1);
	bool replaced = false;

	for (size_t i = 0; i < map->count; i++) {
		if (replaced || !node_spells(node_key(map, i)->text, name)) {
			node_put(copy, node_key(map, i), node_value(map, i));
			continue;
		}
		replaced = true;
		if (value)
			node_put(copy, node_key(map, i), value);
	}
	if (value && !replaced)
		node_put(copy, node_scalar(pool, value, name, strlen(name)), value);
	return copy;
}

const struct node *layer_shape(struct node_pool *pool, const struct node *partial, const struct grammar *grammar)
{
	struct node *shaped = node_map(pool, partial, partial->count), *bare = node_map(pool, partial, partial->count);
	const char *action = grammar->action->name;

	for (size_t i = 0; i < partial->count; i++) {
		const struct node *key = node_key(partial, i);

		if (fields_find(grammar->fields, key->text))
			node_put(shaped, key, node_value(partial, i));
		else if (fields_find(grammar->input, key->text))
			node_put(bare, key, node_value(partial, i));
	}
	if (bare->count == 0)
		return shaped;
	return layer_with(pool, shaped, action, layer_merge(pool, bare, node_get(shaped, action), grammar->input));
}

static void append_items(struct node *list, const struct node *items)
{
	if (items->kind != NODE_LIST && !node_is_null(items))
		node_append(list, items);
	for (size_t i = 0; items->kind == NODE_LIST && i < items->count; i++)
		node_append(list, items->items[i]);
}

static const struct node *join_lists(struct node_pool *pool, const struct node *under, const struct node *over)
{
	size_t room = (under->kind == NODE_LIST ? under->count : 1) + (over->kind == NODE_LIST ? over->count : 1);
	struct node *list = node_list(pool, over, room);

	append_items(list, under);
	append_items(list, over);
	return list;
}

/* A program is given in one way only, so a later layer's way replaces an earlier one's. */
static bool is_displaced(const char *name, const struct node *over, const struct field *fields)
{
	static const char *const ways[] = { "code", "file", "argv", NULL };
	const struct node *file = node_get(over, "file");

	if (!fields_find(fields, "code") || !fields_find(fields, "file"))
		return false;
	if (text_in(name, ways))
		return file || node_get(over, "code") || node_get(over, "argv");
	return text_equal(name, "language") &&
	       (node_get(over, "argv") || (file && file->kind == NODE_SCALAR && language_of_path(file->text)));
}

static const struct node *merge_member(struct node_pool *pool, const char *name, const struct node *under,
				       const struct node *over, const struct field *field)
{
	/* Merging two operands would change their meaning: not (A and B) is weaker than either. */
	static const char *const operators[] = { "not", "any", "all", "contains", NULL };

	if (field && field->type == FIELD_LIST && (text_equal(name, "tags") || text_equal(name, "requires")))
		return join_lists(pool, under, over);
	for (const char *const *word = operators; *word; word++)
		if (node_spells(name, *word))
			return over;
	return layer_merge(pool, under, over, field ? field->fields : NULL);
}

const struct node *layer_merge(struct node_pool *pool, const struct node *under, const struct node *over,
			       const struct field *fields)
{
	if (over && node_is_blank(over) && under && under->kind == NODE_MAP)
		return under;
	if (!over || !under || under->kind != NODE_MAP || over->kind != NODE_MAP || under->count == 0)
		return over ?: under;

	struct node *merged = node_map(pool, over, under->count + over->count);
	json_auto_t *places = json_object();
	for (size_t i = 0; i < over->count; i++) {
		const struct field *field = fields_find(fields, node_key(over, i)->text);

		json_object_set_new_nocheck(places, field ? field->name : node_key(over, i)->text,
					    json_integer((json_int_t)i));
		node_put(merged, node_key(over, i), node_value(over, i));
	}
	for (size_t i = 0; i < under->count; i++) {
		const struct field *field = fields_find(fields, node_key(under, i)->text);
		const char *name = field ? field->name : node_key(under, i)->text;
		json_int_t place = json_get_int(places, name, -1);

		if (place >= 0)
			merged->items[2 * place + 1] = merge_member(pool, name, node_value(under, i),
								    node_value(merged, (size_t)place), field);
		else if (!field || !is_displaced(name, over, fields))
			node_put(merged, node_key(under, i), node_value(under, i));
	}
	return merged;
}
