/*
 * What a parameter or a field is given elsewhere in the file. This only sharpens findings: no value depends on it, so
 * it costs one more pass at most.
 */
#include "validator/tree/flow.h"

#define MOST_CALLS 16
#define DEEPEST_TRACE 4

/* The space in the table of variables for fields, which go by their name alone. */
#define FIELDS 1

void field_write(struct flow *flow, const char *name, const struct value *value)
{
	struct dict_entry *entry = VARIABLE_ENTRY(flow, FIELDS, name);

	entry->value = (void *)JOIN(flow, entry->value, value);
}

static const struct value *trace(struct flow *flow, const struct node *node, int depth);

static const struct value *trace_parameter(struct flow *flow, struct variable *variable, int depth)
{
	const struct node *parameter = variable->parameter;
	const struct value *given = NULL;
	int position = 0;

	if (parameter->parent->kind == NODE_DEFAULT)
		parameter = parameter->parent;
	if (parameter->parent->kind != NODE_PARAMETERS || variable->writes > 1)
		return NULL;

	const struct variable *function = function_variable(parameter->parent->parent);
	if (!function || !function->calls || function->calls->count > MOST_CALLS)
		return NULL;
	for (const struct node *each = parameter->parent->first; each != parameter; each = each->next) {
		if (each->kind == NODE_SPREAD || node_is(each, "keyword_separator"))
			position = -1;
		position += position >= 0 && !node_is(each, "positional_separator");
	}
	for (const struct call_site *site = function->calls; site; site = site->earlier) {
		const struct node *argument = call_argument(flow, site->call, position, variable->name);

		if (argument && argument->secret && !TAKE_VALUE(variable->secret, true))
			flow->changed = true;
		given = JOIN(flow, given, trace(flow, argument ?: parameter->last, depth + 1));
	}
	return JOIN(flow, given, function->handed_on || function->writes > 1 ? flow->values.unknown : NULL);
}

/* Fills the holes of a string, which may have been put in a variable first. */
static const struct value *trace_text(struct flow *flow, const struct node *node, int depth)
{
	const struct value *text = value_make(&flow->values, ATOM_TEXT, "");
	const struct variable *variable = node->kind == NODE_NAME ? node->variable : NULL;

	if (variable && variable->source && variable->writes == 1)
		return trace(flow, variable->source, depth + 1);
	if (node->kind != NODE_STRING)
		return node->value;
	for (const struct node *part = node->first; part; part = part->next) {
		bool is_plain = part->kind == NODE_INTERPOLATION && part->first == part->last;

		if (part->kind != NODE_OTHER)
			text = fold_concatenate(flow, text, "", trace(flow, is_plain ? part->first : part, depth + 1),
						ATOM_TEXT);
	}
	return text;
}

static const struct value *trace(struct flow *flow, const struct node *node, int depth)
{
	const struct value *given = NULL;

	if (node && node->kind == NODE_KEYWORD)
		node = node->last;
	if (!node || !node->value || depth > DEEPEST_TRACE)
		return flow_value(flow, node);
	if (strchr(atom_text(node->value->atom), *HOLE) && node->value->atom->kind == ATOM_TEXT)
		return trace_text(flow, node, depth);
	if (node->value != flow->values.unknown)
		return node->value;
	if (node->kind == NODE_NAME && node->variable->parameter)
		given = trace_parameter(flow, node->variable, depth);
	else if (node->kind == NODE_MEMBER && node->first && is_own_object(node->first))
		given = dict_get(&flow->variables, FIELDS, flow_spelling(flow, node->last));
	else
		return node->value;
	/* What comes later in the file has no value yet. */
	flow->changed = flow->changed || flow->pass == 1;
	return given ?: node->value;
}

const struct value *flow_trace(struct flow *flow, const struct node *node)
{
	return trace(flow, node, 0);
}

bool is_own_object(const struct node *node)
{
	return node_is(node, "this") || (node->kind == NODE_NAME && word_listed(node->variable->name, "self cls"));
}

const struct variable *function_variable(const struct node *function)
{
	const struct node *holder = function->parent;

	/* After a syntax error, parameters can stand outside any function. */
	if (function->kind != NODE_FUNCTION || function->variable)
		return function->variable;
	/* An assignment within an expression hands the function on as well. */
	if (holder->kind != NODE_ASSIGN || holder->first->kind != NODE_NAME)
		return NULL;
	return holder->parent->kind == NODE_STATEMENT || node_is(holder, "variable_declarator")
		       ? holder->first->variable
		       : NULL;
}

const struct value *parameter_value(struct flow *flow, const struct node *parameter)
{
	const struct node *list = parameter->parent;
	const struct node *function = list->kind == NODE_PARAMETERS ? list->parent : list,
			  *arguments = function->parent;

	if (!flow->dialect->index_is_member || function->kind != NODE_FUNCTION || arguments->kind != NODE_ARGUMENTS ||
	    function != arguments->first || parameter != list->first)
		return flow->values.unknown;

	const struct node *callee = arguments->parent->first;
	const char *method = callee->kind == NODE_MEMBER ? flow_spelling(flow, callee->last) : "";
	if (text_equal(method, "then"))
		return flow_value(flow, callee->first);
	return word_listed(method, "forEach map") ? fold_items(flow, flow_value(flow, callee->first), -1)
						  : flow->values.unknown;
}
