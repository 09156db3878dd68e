#include "suite/case.h"

#include "base/json.h"
#include "base/text.h"
#include "config/yaml.h"
#include "suite/layers.h"
#include "suite/matrix.h"
#include "suite/payload.h"

#define LONGEST_NAME 200

/* One entry while it is expanded. */
struct case_draft {
	struct loading *loading;
	const struct reader *reader;
	const struct node *entry;
	const struct node *own, *defaults; /* both shaped as a case, without `matrix` */
	const struct node *matrix;
	struct grammar grammar;
};

const struct node *case_matrix(const struct node *entry, const struct node *defaults)
{
	const struct node *matrix = node_get(entry, "matrix") ?: node_get(defaults, "matrix");

	return matrix && !node_is_null(matrix) ? matrix : NULL;
}

bool case_check_name(const struct reader *reader, const struct node *at, const json_t *name)
{
	const char *text = json_string_value(name);
	size_t length = json_string_length(name);

	if (length == 0 || length > LONGEST_NAME)
		return reader_fail(reader, at, "a name must have from 1 to %d bytes", LONGEST_NAME);
	for (size_t i = 0; i < length; i++)
		/* The slash separates suite from id, and names are printed on terminals. */
		if (text[i] == '/' || text[i] == 0x7f || (unsigned char)text[i] < ' ')
			return reader_fail(reader, at, "a name cannot hold '/' or a control character");
	return true;
}

static bool is_field_of_an_action(const struct suite_vocabulary *vocabulary, const char *key)
{
	for (const struct action_schema *const *action = vocabulary->actions; *action; action++)
		if (fields_find((*action)->input, key))
			return true;
	return node_spells(key, "file");
}

bool case_check_keys(const struct loading *loading, const struct node *map, bool is_defaults)
{
	const struct suite_vocabulary *vocabulary = loading->vocabulary;
	AUTO_STRV struct strv names = { 0 };
	struct grammar grammar;

	if (map->kind != NODE_MAP)
		return reader_mismatch(loading->reader, map, "the keys of a case");
	grammar_init(&grammar, vocabulary, NULL, false);
	for (size_t i = 0; i < map->count; i++) {
		const struct node *key = node_key(map, i);

		if (fields_find(grammar.common, key->text) || grammar_action(vocabulary, key->text) ||
		    node_spells(key->text, "expect") || node_spells(key->text, "matrix"))
			continue;
		if (is_field_of_an_action(vocabulary, key->text)) {
			if (is_defaults)
				continue;
			return reader_fail(loading->reader, key, "unknown key '%s' here; it belongs inside the action",
					   key->text);
		}
		fields_names(grammar.common, &names);
		strv_split(&names, "expect matrix", " ");
		for (const struct action_schema *const *action = vocabulary->actions; *action; action++)
			strv_add(&names, (*action)->name);
		for (const struct action_schema *const *action = vocabulary->actions; is_defaults && *action; action++)
			fields_names((*action)->input, &names);
		return reader_unknown(loading->reader, key, "key", &names);
	}
	return true;
}

/* The key of the action number `wanted`, from 0, in a map that may be NULL. */
static const struct node *action_key(const struct suite_vocabulary *vocabulary, const struct node *map, int wanted)
{
	for (size_t i = 0; map && i < map->count; i++)
		if (grammar_action(vocabulary, node_key(map, i)->text) && wanted-- == 0)
			return node_key(map, i);
	return NULL;
}

/* A case without an action takes that of the defaults, but only if those have exactly one. */
static const struct action_schema *find_action(const struct loading *loading, const struct node *entry)
{
	const struct suite_vocabulary *vocabulary = loading->vocabulary;
	const struct node *key = action_key(vocabulary, entry, 0), *second = action_key(vocabulary, entry, 1);
	AUTO_BUF struct buf names = { 0 };

	if (second)
		return reader_fail(loading->reader, second, "a case has one action, and this one already has '%s'",
				   key->text);
	if (!key && !action_key(vocabulary, loading->defaults, 1))
		key = action_key(vocabulary, loading->defaults, 0);
	if (key)
		return grammar_action(vocabulary, key->text);
	for (const struct action_schema *const *action = vocabulary->actions; *action; action++)
		buf_printf(&names, "%s%s", names.length ? ", " : "", (*action)->name);
	return reader_fail(loading->reader, entry, "the case has no action; give one of: %s", buf_text(&names));
}

/* Defaults, matrices and payloads multiply what a file holds, so each case is weighed again as it is made. */
static bool spend(struct loading *loading, const struct node *entry, size_t values, size_t text)
{
	loading->values += values;
	loading->text += text;
	loading->over_limit = loading->values > YAML_MOST_VALUES || loading->text > YAML_MOST_TEXT;
	return !loading->over_limit ||
	       reader_fail(loading->reader, entry,
			   "the cases of this file are over the limit of %d values or %s of text", YAML_MOST_VALUES,
			   units_size(YAML_MOST_TEXT).text);
}

static bool spend_on(struct loading *loading, const struct node *entry, const struct node *node)
{
	if (node->kind == NODE_SCALAR)
		return spend(loading, entry, 1, node->count);
	for (size_t i = 0; i < (node->kind == NODE_MAP ? 2 : 1) * node->count; i++)
		if (!spend_on(loading, entry, node->items[i]))
			return false;
	return spend(loading, entry, 1, 0);
}

/* Layers add to `tags` and `requires`, so the same word can come twice. */
static json_t *without_repeats(const json_t *list)
{
	json_auto_t *seen = json_object();
	json_t *unique = json_array();

	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *text = json_string_value(json_array_get(list, i));

		if (!json_object_get(seen, text))
			json_array_append(unique, json_array_get(list, i));
		json_object_set_new(seen, text, json_true());
	}
	return unique;
}

/*
 * The `definition` of docs/results.md. The keys of `always` were released as present in every case, null if not given.
 */
static json_t *make_definition(const struct case_draft *draft, const json_t *normal)
{
	static const char *const always[] = { "title", "property", "severity", "remedy", "component" };
	static const char *const if_given[] = { "description", "targets", "impact", "cause", "made_from", "matching" };
	const char *action = draft->grammar.action->name;
	json_t *definition =
		json_pack("{sO sO sO ss}", "suite", draft->loading->suite_name, "id", json_object_get(normal, "id"),
			  "category", json_object_get(normal, "category"), "action", action);

	for (size_t i = 0; i < COUNT_OF(always); i++)
		json_object_set(definition, always[i], json_object_get(normal, always[i]) ?: json_null());
	for (size_t i = 0; i < COUNT_OF(if_given); i++)
		if (json_object_get(normal, if_given[i]))
			json_object_set(definition, if_given[i], json_object_get(normal, if_given[i]));
	json_object_set_new(definition, "tags", without_repeats(json_object_get(normal, "tags")));
	json_object_set_new(definition, "requires", without_repeats(json_object_get(normal, "requires")));
	json_object_set_new(definition, "alone", json_boolean(json_get_bool(normal, "alone", false)));
	json_set_text(definition, "file", draft->loading->source->shown);
	json_object_set_new(definition, "line", json_integer(draft->entry->line));
	json_object_set(definition, "input", json_object_get(normal, action));
	json_object_set(definition, "expect", json_object_get(normal, "expect") ?: json_null());
	return definition;
}

static bool add_definition(const struct case_draft *draft, const struct node *whole, const json_t *normal)
{
	struct suite_set *set = draft->loading->set;
	json_auto_t *definition = make_definition(draft, normal);
	AUTO_FREE char *name = suite_case_name(definition);
	const json_t *earlier = json_object_get(set->by_name, name);

	if (earlier)
		return reader_fail(draft->reader, node_get(whole, "id"), "duplicate id '%s', first used at %s:%lld",
				   json_get_text(normal, "id", ""), json_get_text(earlier, "file", ""),
				   json_get_int(earlier, "line", 0));
	json_object_set(set->by_name, name, definition);
	json_array_append(set->cases, definition);
	return true;
}

/* Refuses what is well formed, and yet would never run or could not fail. */
static bool check_meaning(const struct case_draft *draft, const struct node *whole, const json_t *normal)
{
	const struct action_schema *action = draft->grammar.action;
	const struct reader *reader = draft->reader;
	const json_t *targets = json_object_get(normal, "targets");
	const struct node *code = node_get(node_get(whole, action->name), "code");

	if (!case_check_name(READER_AT(reader, "id", 0), node_get(whole, "id"), json_object_get(normal, "id")))
		return false;
	if (text_equal(json_get_text(normal, "cause", NULL), ""))
		return reader_fail(READER_AT(reader, "cause", 0), node_get(whole, "cause"), "the id is empty");
	if (targets && json_array_size(targets) == 0)
		return reader_fail(READER_AT(reader, "targets", 0), node_get(whole, "targets"),
				   "the list is empty, so the case would never run");
	if (code && code->kind == NODE_SCALAR && code->count > PAYLOAD_MOST_BYTES)
		return reader_fail(READER_AT(reader, action->name, 0), code, "the code is over the limit of %s",
				   units_size(PAYLOAD_MOST_BYTES).text);
	if (action->check && action->check(json_object_get(normal, action->name), reader->err) < 0)
		return reader_blame(READER_AT(reader, action->name, 0), node_get(whole, action->name));
	if (!action->judges_itself && !json_object_get(normal, "expect"))
		return reader_fail(reader, draft->entry, "the case has nothing to check; give it an 'expect'");
	return true;
}

/* Takes a case whose layers are merged and whose placeholders are filled. */
static bool finish(const struct case_draft *draft, struct node_pool *pool, const struct node *whole)
{
	const char *action = draft->grammar.action->name;
	const struct node *input = node_get(whole, action);
	AUTO_BUF struct buf code = { 0 };

	if (!input || node_is_null(input))
		input = node_map(pool, input ?: whole, 0);

	bool has_file = node_get(input, "file") && fields_find(draft->grammar.action->input, "code");
	if (has_file)
		input = payload_read(READER_AT(draft->reader, action, 0), pool, input, &draft->grammar,
				     draft->loading->source->path, &code);
	if (!input)
		return false;
	whole = layer_with(pool, whole, action, input);
	if (!spend(draft->loading, draft->entry, 0, code.length) || !spend_on(draft->loading, draft->entry, whole))
		return false;

	json_auto_t *normal = reader_map(draft->reader, whole, draft->grammar.fields);
	if (normal && has_file)
		json_set_bytes(json_object_get(normal, action), "code", buf_text(&code), code.length);
	return normal && check_meaning(draft, whole, normal) && add_definition(draft, whole, normal);
}

static bool has_placeholder(const struct case_draft *draft, const char *within, const char *name)
{
	return matrix_is_used(within ? node_get(draft->own, within) : draft->own, name) ||
	       matrix_is_used(within ? node_get(draft->defaults, within) : draft->defaults, name);
}

/* Whether a variable simply sets the key of its name: one that the case leaves open, and uses in no other way. */
static bool sets_its_key(const struct case_draft *draft, const char *name)
{
	const char *action = draft->grammar.action->name;
	const struct field *field = fields_find(draft->grammar.fields, name);
	const struct node *holder = field ? draft->own : node_get(draft->own, action);

	if (has_placeholder(draft, field ? NULL : action, name))
		return false;
	field = field ?: fields_find(draft->grammar.input, name);

	const struct node *own = field ? node_get(holder, field->name) : NULL;
	return field && (!own || own->kind == NODE_MAP);
}

/* The part of a row that is a layer of the case. A variable with no effect would pass copies off as coverage. */
static const struct node *row_layer(const struct case_draft *draft, struct node_pool *pool, const struct node *row)
{
	struct node *layer = node_map(pool, row, row->count);

	for (size_t i = 0; i < row->count; i++) {
		const struct node *key = node_key(row, i);
		bool names_the_row = i == 0 && row->count > 1 && draft->matrix->kind == NODE_LIST;

		if (sets_its_key(draft, key->text))
			node_put(layer, key, node_value(row, i));
		else if (!names_the_row && !has_placeholder(draft, NULL, key->text) && !matrix_is_used(row, key->text))
			return reader_fail(READER_AT(draft->reader, "matrix", 0), key,
					   "'%.100s' has no effect; use it as {{%.100s}}", key->text, key->text);
	}
	return layer_shape(pool, layer, &draft->grammar);
}

static bool load_row(const struct case_draft *draft, size_t index)
{
	AUTO_NODES struct node_pool pool = { 0 };
	AUTO_BUF struct buf name = { 0 };
	const struct field *fields = draft->grammar.fields;
	const struct node *row = matrix_row(&pool, draft->matrix, index), *layer = row_layer(draft, &pool, row);

	if (!layer || !spend_on(draft->loading, draft->entry, row))
		return false;

	const struct node *whole =
		layer_merge(&pool, layer_merge(&pool, draft->defaults, layer, fields), draft->own, fields);
	/* Each row needs an id of its own. One that uses no variable gets the row's values as a suffix. */
	const struct node *id = node_get(whole, "id");
	if (id && id->kind == NODE_SCALAR && id->count && !node_get(layer, "id") && !matrix_is_used(id, NULL)) {
		buf_append(&name, id->text, id->count);
		matrix_append_suffix(&name, draft->matrix, index);
		whole = layer_with(&pool, whole, "id", node_scalar(&pool, id, name.data, name.length));
	}
	whole = matrix_fill(draft->reader, &pool, whole, row);
	return whole && finish(draft, &pool, whole);
}

bool case_load(struct loading *loading, const struct node *entry)
{
	const struct action_schema *action =
		case_check_keys(loading, entry, false) ? find_action(loading, entry) : NULL;
	struct case_draft draft = { loading, loading->reader, entry, .matrix = case_matrix(entry, loading->defaults) };
	AUTO_NODES struct node_pool pool = { 0 };

	if (!action)
		return false;
	grammar_init(&draft.grammar, loading->vocabulary, action, loading->source->bundled);
	draft.own = layer_with(&pool, entry, "matrix", NULL);
	draft.defaults = layer_shape(&pool, loading->defaults, &draft.grammar);
	if (!draft.matrix)
		return finish(&draft, &pool, layer_merge(&pool, draft.defaults, draft.own, draft.grammar.fields));

	size_t rows = matrix_size(READER_AT(draft.reader, "matrix", 0), draft.matrix);
	for (size_t i = 0; i < rows; i++)
		if (!load_row(&draft, i))
			return false;
	return rows > 0;
}
