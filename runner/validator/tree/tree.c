#include "validator/tree/tree.h"

static const char *const role_fields[] = {
	[ROLE_LEFT] = "left",
	[ROLE_RIGHT] = "right",
	[ROLE_NAME] = "name",
	[ROLE_VALUE] = "value",
	[ROLE_ALIAS] = "alias",
	[ROLE_BODY] = "body",
	[ROLE_CONDITION] = "condition",
	[ROLE_PARAMETER] = "parameter",
	[ROLE_TYPE] = "type return_type",
	[ROLE_SOURCE] = "source module_name",
	[ROLE_OPERATOR] = "operator operators kind",
};

struct copier {
	struct unit *unit;
	const TSLanguage *grammar;
	const struct node_type *types, **type_of_symbol;
	enum role *role_of_field;
	TSTreeCursor cursor;
	uint32_t last_faulty; /* where the last node with a mistake in it begins */
};

static void learn_roles(struct copier *copier)
{
	uint32_t count = ts_language_field_count(copier->grammar);

	copier->role_of_field = region_alloc(copier->unit->region, (count + 1) * sizeof(enum role));
	for (uint32_t field = 1; field <= count; field++)
		for (enum role role = ROLE_NONE + 1; role < COUNT_OF(role_fields); role++)
			if (word_listed(ts_language_field_name_for_id(copier->grammar, field), role_fields[role]))
				copier->role_of_field[field] = role;
}

/* The row that ends the table serves for all types that it does not list. */
static const struct node_type *type_of(struct copier *copier, TSNode source)
{
	static const struct node_type error = { 0 };
	TSSymbol symbol = ts_node_symbol(source);

	if (symbol >= ts_language_symbol_count(copier->grammar))
		return &error;
	if (!copier->type_of_symbol[symbol]) {
		const struct node_type *type = copier->types;

		while (type->names && !word_listed(ts_node_type(source), type->names))
			type++;
		copier->type_of_symbol[symbol] = type;
	}
	return copier->type_of_symbol[symbol];
}

/* Returns NULL for what is not kept: punctuation, keywords and comments. */
static struct node *copy_node(struct copier *copier, struct node *parent, bool has_errors)
{
	TSNode source = ts_tree_cursor_current_node(&copier->cursor);
	enum role role = copier->role_of_field[ts_tree_cursor_current_field_id(&copier->cursor)];
	struct unit *unit = copier->unit;

	if (has_errors && ts_node_has_error(source))
		copier->last_faulty = ts_node_start_byte(source);
	if (has_errors && (ts_node_is_missing(source) || ts_node_is_error(source)))
		unit_error(unit, ts_node_start_byte(source),
			   ts_node_is_error(source) ? "invalid syntax"
						    : region_join(unit->region, "expected ", ts_node_type(source), ""));
	if (parent && !ts_node_is_named(source)) {
		if (role == ROLE_OPERATOR && !*parent->op)
			parent->op = ts_node_type(source);
		return NULL;
	}

	const struct node_type *type = type_of(copier, source);
	if (parent && type->kind == NODE_COMMENT) {
		if (!(type->traits & UNMEASURED))
			quality_comment(&unit->quality, ts_node_start_byte(source), ts_node_end_byte(source));
		return NULL;
	}

	struct node *node = REGION_NEW(unit->region, struct node);
	*node = (struct node){ .parent = parent,
			       .type = ts_node_type(source),
			       .op = "",
			       .start = ts_node_start_byte(source),
			       .end = ts_node_end_byte(source),
			       .kind = type->kind,
			       .role = role,
			       .traits = type->traits };
	if (node->kind == NODE_FOREIGN)
		unit_error(unit, node->start, "this syntax is not part of the language");
	if (parent) {
		*(parent->last ? &parent->last->next : &parent->first) = node;
		parent->last = node;
	}
	return node;
}

static struct node *copy_tree(struct copier *copier, bool has_errors)
{
	struct node *root = copy_node(copier, NULL, has_errors), *node = root, *parent = NULL;

	for (;;) {
		if (node && ts_tree_cursor_goto_first_child(&copier->cursor)) {
			parent = node;
		} else {
			for (; parent && !ts_tree_cursor_goto_next_sibling(&copier->cursor); parent = parent->parent)
				ts_tree_cursor_goto_parent(&copier->cursor);
			if (!parent)
				return root;
		}
		node = copy_node(copier, parent, has_errors);
	}
}

struct node *tree_parse(struct unit *unit, const TSLanguage *grammar, const struct node_type *types, const char *text)
{
	struct copier copier = { .unit = unit, .grammar = grammar, .types = types };
	TSParser *parser = ts_parser_new();

	ts_parser_set_language(parser, grammar);

	TSTree *tree = ts_parser_parse_string(parser, NULL, text, unit->length);
	TSNode top = ts_tree_root_node(tree);

	learn_roles(&copier);
	copier.type_of_symbol = region_alloc(unit->region, ts_language_symbol_count(grammar) * sizeof(void *));
	copier.cursor = ts_tree_cursor_new(top);

	struct node *root = copy_tree(&copier, ts_node_has_error(top));
	/* Recovery can leave a missing token that the cursor never shows. */
	if (ts_node_has_error(top) && !unit->error.message)
		unit_error(unit, copier.last_faulty, "invalid syntax");
	root->start = 0;
	root->end = unit->length + 1;
	ts_tree_cursor_delete(&copier.cursor);
	ts_tree_delete(tree);
	ts_parser_delete(parser);
	return root;
}

struct node *node_following(const struct node *node)
{
	if (node->first)
		return node->first;
	while (node && !node->next)
		node = node->parent;
	return node ? node->next : NULL;
}

struct node *node_deepest(struct node *node)
{
	while (node->first)
		node = node->first;
	return node;
}

struct node *node_finishing_next(const struct node *node)
{
	return node->next ? node_deepest(node->next) : node->parent;
}

struct node *node_child(const struct node *node, enum role role)
{
	struct node *child = node->first;

	while (child && child->role != role)
		child = child->next;
	return child;
}
