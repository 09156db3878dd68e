#include "validator/tree/flow.h"

#define MOST_PASSES 24
#define DEEPEST_PATTERN 32

static const struct value *key_of(struct flow *flow, const struct node *key)
{
	if (key->kind == NODE_LABEL || key->kind == NODE_NAME)
		return value_make(&flow->values, ATOM_TEXT, flow_spelling(flow, key));
	return key->value;
}

/* `{a, b: c, d = 1, ...rest}` */
static void assign_property(struct flow *flow, const struct node *part, const struct value *owner)
{
	const struct node *key = part->kind == NODE_NAME ? part : part->first;

	if (key && part->kind != NODE_SPREAD) {
		owner = flow_member_named(flow, part, owner, key_of(flow, key));
		flow_mention(flow, part, owner);
	}
	flow_assign(flow, part->kind == NODE_PAIR ? part->last : part, owner);
}

void flow_assign(struct flow *flow, const struct node *pattern, const struct value *value)
{
	long position = 0;

	if (!pattern)
		return;
	if (flow->pattern_depth >= DEEPEST_PATTERN) {
		unit_doubt(flow->unit, pattern->start, "a pattern is nested too deeply to follow");
		return;
	}
	flow->pattern_depth++;
	switch (pattern->kind) {
	case NODE_NAME:
		variable_write(flow, pattern, value);
		if (pattern->variable->scope->kind != SCOPE_CLASS)
			break;
		field_write(flow, pattern->variable->name, value);
		flow_escape(flow, pattern, value);
		break;
	case NODE_MEMBER:
		if (pattern->last)
			field_write(flow, flow_spelling(flow, pattern->last),
				    pattern->parent->kind == NODE_ASSIGN ? flow_trace(flow, pattern->next) : value);
		flow_escape(flow, pattern, value);
		break;
	case NODE_DEFAULT:
		flow_assign(flow, pattern->first,
			    pattern->last && pattern->last != pattern->first && pattern->last->role != ROLE_TYPE
				    ? JOIN(flow, value, pattern->last->value)
				    : value);
		break;
	case NODE_PASS:
	case NODE_SPREAD:
		flow_assign(flow, pattern->first, value);
		break;
	case NODE_LIST:
		/* In Python, `(a) = b` is `a = b`. */
		if (pattern->first && !pattern->first->next && node_is(pattern, "tuple_pattern"))
			flow_escape(flow, pattern, value);
		for (const struct node *part = pattern->first; part; part = part->next) {
			/* After a spread, or one of JavaScript's gaps, the position is not certain. */
			position = part->kind == NODE_SPREAD || flow->dialect->index_is_member ? -1 : position;
			flow_assign(flow, part,
				    part->kind == NODE_SPREAD ? flow->values.unknown
							      : fold_items(flow, value, position));
			position += position >= 0;
		}
		break;
	case NODE_OBJECT:
		for (const struct node *part = pattern->first; part; part = part->next)
			assign_property(flow, part, value);
		break;
	default:
		flow_escape(flow, pattern, value);
	}
	flow->pattern_depth--;
}

void flow_open(struct flow *flow, const struct node *at, const struct value *modules)
{
	const struct value *before = flow->opened;

	flow->has_open_names = true;
	value_foreach (each, modules)
		if (each->atom->kind == ATOM_SYMBOL)
			flow->opened = JOIN(flow, flow->opened, &each->atom->alone);
	if (flow->opened != before) {
		flow->opened_at = at->start;
		flow->maybe_opened = flow->maybe_opened || at->kind != NODE_OTHER || at->span->parent;
		flow->changed = true;
	}
}

static const struct value *evaluate_literal(struct flow *flow, const struct node *node)
{
	AUTO_BUF struct buf text = { 0 };
	char *end;

	if (node->kind == NODE_FRAGMENT) {
		flow->dialect->unescape(flow, node, &text);
		return value_make(&flow->values, ATOM_TEXT, buf_text(&text));
	}

	long number = strtol(flow->unit->text + node->start, &end, 0);
	if (end != flow->unit->text + node->end || number > INT32_MAX)
		return value_make(&flow->values, ATOM_NUMBER, HOLE_LOCAL);
	return value_of_number(&flow->values, number);
}

static const struct value *evaluate_string(struct flow *flow, const struct node *node)
{
	const struct value *text = value_make(&flow->values, ATOM_TEXT, "");

	for (const struct node *part = node->first; part; part = part->next)
		if (part->kind != NODE_OTHER)
			text = fold_concatenate(flow, text, "", part->value, ATOM_TEXT);
	return text;
}

static const struct value *evaluate_choice(struct flow *flow, const struct node *node)
{
	const struct value *value = NULL;

	for (const struct node *child = node->first; child; child = child->next)
		if (child->role != ROLE_CONDITION)
			value = JOIN(flow, value, child->value);
	return value;
}

static const struct value *evaluate_assignment(struct flow *flow, const struct node *node)
{
	const struct node *target = node->first, *source = node->last;

	if (source == target || source->role == ROLE_TYPE)
		return flow->values.unknown;
	if (node->kind == NODE_ASSIGN) {
		if (target->kind == NODE_NAME)
			target->variable->source = source;
		flow_assign(flow, target, source->value);
		return source->value;
	}

	char op[4] = { 0 };
	const struct value *old = target->kind == NODE_NAME ? variable_read(flow, target) : flow->values.unknown;
	memcpy(op, node->op, strnlen(node->op, sizeof op) - (*node->op != '\0'));

	const struct value *value = fold_binary(flow, op, old, source->value);
	flow_assign(flow, target, value);
	return value;
}

static const struct value *evaluate(struct flow *flow, struct node *node)
{
	const struct value *unknown = flow->values.unknown;
	const struct node *first = node->first, *last = node->last;

	switch (node->kind) {
	case NODE_NAME:
		return node->store ? unknown : variable_read(flow, node);
	case NODE_FRAGMENT:
	case NODE_NUMBER:
		return node->value ?: evaluate_literal(flow, node);
	case NODE_STRING:
		return evaluate_string(flow, node);
	case NODE_LIST:
		return node->store ? unknown : fold_list(flow, first);
	case NODE_FUNCTION:
	case NODE_CLASS:
		if (first && first->kind == NODE_NAME && first->role == ROLE_NAME)
			flow_assign(flow, first, flow->values.function);
		return flow->values.function;
	case NODE_IMPORT:
	case NODE_SPECIAL:
		return flow->dialect->evaluate(flow, node);
	default:
		break;
	}
	if (!first)
		return unknown;
	switch (node->kind) {
	case NODE_MEMBER:
		return flow_member(flow, node, first->value, flow_spelling(flow, last));
	case NODE_INDEX:
		return flow_index(flow, node);
	case NODE_CALL:
		return flow_call(flow, node);
	case NODE_ASSIGN:
	case NODE_AUGMENT:
		return evaluate_assignment(flow, node);
	case NODE_BINARY:
		return fold_binary(flow, node->op, first->value, last->value);
	case NODE_UNARY:
		return text_equal(node->op, "-")
			       ? fold_binary(flow, "-", value_make(&flow->values, ATOM_NUMBER, "0"), first->value)
			       : unknown;
	case NODE_CHOICE:
		return evaluate_choice(flow, node);
	case NODE_INTERPOLATION:
		return first == last ? first->value : unknown;
	case NODE_SPREAD:
		/* The grammar reads `*a.b()` as `(*a).b()`. */
		return node == node->parent->first && node->parent->kind >= NODE_MEMBER &&
				       node->parent->kind <= NODE_CALL
			       ? first->value
			       : unknown;
	case NODE_PASS:
	case NODE_KEYWORD:
		return last->value;
	default:
		return unknown;
	}
}

static bool is_only_tested(const struct flow *flow, const struct node *node)
{
	/* Python hands the other side of a comparison to a method. */
	return word_listed(node->parent->op,
			   flow->dialect->index_is_member ? "typeof instanceof in === !== == != !" : "is");
}

/* Whether the node's parent does nothing with its value that is not followed. */
static bool is_consumed(struct flow *flow, const struct node *node)
{
	const struct node *parent = node->parent, *call;

	switch (parent->kind) {
	case NODE_MEMBER:
	case NODE_INDEX:
	case NODE_CALL:
		return node == parent->first;
	case NODE_ASSIGN:
	case NODE_CHOICE:
	case NODE_PASS:
	case NODE_KEYWORD:
	case NODE_INTERPOLATION:
		return true;
	case NODE_ARGUMENTS:
		call = parent->parent;
		return call->kind == NODE_CALL && call_consumes(flow, call, node);
	case NODE_BINARY:
		return word_listed(parent->op, "&& || ?? and or") || is_only_tested(flow, node);
	default:
		return node->kind == NODE_ASSIGN && (parent->traits & DIRECT) ? true : is_only_tested(flow, node);
	}
}

/* The second argument of `isinstance`, or an item of it. */
static bool is_class_to_test_for(struct flow *flow, const struct node *node)
{
	if (node->parent->kind == NODE_LIST)
		node = node->parent;

	const struct node *arguments = node->parent, *call = arguments->parent;
	if (arguments->kind != NODE_ARGUMENTS || call->kind != NODE_CALL || node != arguments->first->next)
		return false;
	return call_consumes(flow, call, node) && word_listed(call->first->value->atom->text, "isinstance issubclass");
}

/* `Function.prototype` and `x instanceof Function` name it, and are no way to call it. */
static bool is_harmless_mention(struct flow *flow, const struct node *node)
{
	const struct node *parent = node->parent;

	if (parent->kind == NODE_MEMBER && flow->dialect->index_is_member)
		return word_listed(flow_spelling(flow, parent->last), "prototype name length");
	if (parent->kind == NODE_MEMBER)
		return word_listed(flow_spelling(flow, parent->last), "__name__ __doc__");
	return is_only_tested(flow, node) || is_class_to_test_for(flow, node);
}

static void finish(struct flow *flow, struct node *node)
{
	const struct node *parent = node->parent;

	node->value = evaluate(flow, node);
	if (node->opaque)
		flow_assign(flow, node, parameter_value(flow, node));
	if (!parent || node->store)
		return;
	secrets_follow(flow, node);
	if (node->kind == NODE_NAME && flow->pass == 1)
		variable_check_defined(flow, node);
	if (parent->kind == NODE_EACH && node->role == ROLE_RIGHT)
		flow_assign(flow, node_child(parent, ROLE_LEFT), fold_items(flow, node->value, -1));
	if (!value_has(node->value, ATOM_SYMBOL))
		return;
	if (node->kind >= NODE_NAME && node->kind <= NODE_CALL && !is_harmless_mention(flow, node))
		flow_mention(flow, node, node->value);
	if (!is_consumed(flow, node))
		flow_escape(flow, node, node->value);
}

void flow_analyse(struct unit *unit, const struct dialect *dialect, struct node *root)
{
	struct flow flow = { .unit = unit, .dialect = dialect }, *outer = unit->outer;
	size_t found_before = unit->analysis->finding_count;

	tree_measure(unit, root);
	unit->flow = &flow;
	if (outer)
		flow = (struct flow){ unit,
				      dialect,
				      outer->values,
				      .escaped = outer->escaped,
				      .opened = outer->opened,
				      .maybe_opened = true };
	else
		values_start(&flow.values, unit, dialect->symbols);
	if (!scopes_build(&flow, root))
		return;

	struct diagnostic doubt_before = unit->analysis->doubt;
	do {
		/* Only the last pass knows enough for its findings to stand. */
		unit->analysis->finding_count = found_before;
		unit->analysis->doubt = doubt_before;
		flow.changed = false;
		flow.folder = outer ? outer->folder : NULL;
		flow.pass++;
		for (struct node *node = node_deepest(root); node; node = node_finishing_next(node))
			finish(&flow, node);
	} while (flow.changed && flow.pass < MOST_PASSES);
	if (flow.changed)
		unit_doubt(unit, 0, "values are passed along too many names to follow");
	if (outer) {
		outer->values = flow.values;
		outer->changed = outer->changed || outer->escaped != flow.escaped;
		outer->escaped = flow.escaped;
	}
}
