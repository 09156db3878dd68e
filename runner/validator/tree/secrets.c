/*
 * Follows a key file or the whole environment to a network call. A mark goes from a node to its parent, and from there
 * to the variable, field or function that takes the value. One item that is picked out, such as a token, bears no mark.
 */
#include "validator/tree/flow.h"

/* The space in the table of variables for the names of marked fields. */
#define SECRET_FIELDS 2

/* What these give back is not what they were given. */
static const char digests[] = "get pop has* len keys *[a-z_][kK]ey *[sS]ign* *[hH]ash* *[hH]mac* sha* md5 *digest";

static void mark_variable(struct flow *flow, struct variable *variable)
{
	if (variable && !TAKE_VALUE(variable->secret, true))
		flow->changed = true;
}

static void mark_target(struct flow *flow, const struct node *target)
{
	while (target && target->kind == NODE_INDEX)
		target = target->first;
	if (target && target->kind == NODE_MEMBER && target->last) {
		if (!TAKE_VALUE(VARIABLE_ENTRY(flow, SECRET_FIELDS, flow_spelling(flow, target->last))->value, flow))
			flow->changed = true;
		target = flow->dialect->index_is_member || !is_own_object(target->first) ? target->first : NULL;
	}
	for (const struct node *part = target; part && node_contains(target, part->start); part = node_following(part))
		if (part->kind == NODE_NAME && target->kind != NODE_OBJECT && (part == target || part->store))
			mark_variable(flow, part->variable);
}

static const char *called_name(struct flow *flow, const struct node *call)
{
	const struct node *name = call->first->kind == NODE_MEMBER ? call->first->last : call->first;

	return name->kind == NODE_NAME || name->kind == NODE_LABEL ? flow_spelling(flow, name) : "";
}

static void follow_call(struct flow *flow, const struct node *call)
{
	const struct node *arguments = call->last, *callee = call->first;
	const char *name = called_name(flow, call);
	bool is_sent = arguments->secret && value_has(call->value, ATOM_NETWORK);

	if (callee->secret && text_equal(name, "pipe") && arguments->first)
		is_sent = value_has(arguments->first->value, ATOM_NETWORK);
	if (is_sent)
		unit_report(flow->unit, RULE_SEND_SECRETS, call->start,
			    value_has(callee->value, ATOM_SYMBOL) ? callee->value->atom->text : name);
	if (arguments->secret && callee->kind == NODE_MEMBER &&
	    word_listed(name, "append push add set update extend write attach set_content"))
		mark_target(flow, callee->first);
	/* A callback is handed what was read. */
	if (call->secret && arguments->last && arguments->last->kind == NODE_FUNCTION && arguments->last->first)
		mark_target(flow, node_child(arguments->last, ROLE_PARAMETER) ?: arguments->last->first);
}

static bool passes_to_parent(struct flow *flow, const struct node *node)
{
	const struct node *parent = node->parent;

	switch (parent->kind) {
	case NODE_MEMBER:
		return node_is_called(parent);
	case NODE_INDEX:
		return parent->last->kind == NODE_SLICE;
	case NODE_CALL:
		return !word_matches(called_name(flow, parent), digests) &&
		       !text_starts_with(flow->unit->text + parent->start, "jwt.");
	case NODE_PAIR: /* TLS takes the key beside its certificate, and does not send it */
		return !memmem(flow->unit->text + parent->parent->start, parent->parent->end - parent->parent->start,
			       "cert", 4);
	default:
		return node->role != ROLE_CONDITION && parent->kind != NODE_STATEMENT && parent->kind != NODE_BLOCK &&
		       (!*parent->op || word_listed(parent->op, "+ % | or || ??"));
	}
}

void secrets_follow(struct flow *flow, struct node *node)
{
	struct node *parent = node->parent;

	if (node->kind == NODE_NAME && node->variable->parameter && flow->has_secrets)
		flow_trace(flow, node);
	value_foreach (each, node->value)
		node->secret |= each->atom->row->behaviour == VARIABLES;
	node->secret |= node->kind == NODE_NAME
				? node->variable->secret
				: flow->has_secrets && node->kind == NODE_MEMBER && node->last &&
					  dict_get(&flow->variables, SECRET_FIELDS, flow_spelling(flow, node->last));
	if (node->kind == NODE_CALL && node->first)
		follow_call(flow, node);
	if (!node->secret || value_has(node->value, ATOM_NETWORK) || value_has(node->value, ATOM_PROCESS))
		return;
	if (parent->kind == NODE_ASSIGN || parent->kind == NODE_AUGMENT ||
	    (parent->kind == NODE_EACH && node->role == ROLE_RIGHT))
		mark_target(flow, parent->first);
	else if (node_is(parent, "as_pattern"))
		mark_target(flow, parent->last);
	else if (node_is(parent, "return_statement"))
		mark_variable(flow, (struct variable *)function_variable(node->scope->function->node));
	parent->secret |= passes_to_parent(flow, node);
	if (parent->secret && !TAKE_VALUE(flow->has_secrets, true))
		flow->changed = true;
}
