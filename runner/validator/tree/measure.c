/* Quality measures of a tree. Decisions are counted as radon and ESLint count them. */
#include "validator/tree/tree.h"

static const struct node *docstring_of(const struct unit *unit, const struct node *body)
{
	const struct node *statement = body ? body->first : NULL;

	if (!text_equal(unit->language, "python") || !statement || statement->kind != NODE_STATEMENT)
		return NULL;
	return statement->first && statement->first->kind == NODE_STRING && !statement->first->next ? statement : NULL;
}

static bool is_measured_function(const struct node *node)
{
	return node->kind == NODE_FUNCTION && !(node->traits & UNMEASURED);
}

/* `else if` goes on at the same depth. */
static bool nests(const struct node *node)
{
	return (node->traits & NESTS) && !(node_is(node, "if_statement") && node_is(node->parent, "else_clause"));
}

static bool branches(const struct unit *unit, const struct node *node)
{
	if (node_is(node, "else_clause"))
		return !node_is(node->parent, "if_statement");
	if (node_is(node, "case_clause") && node->first)
		return node->first->end - node->first->start > 1 || unit->text[node->first->start] != '_';
	return (node->traits & BRANCHES) || (*node->op && word_listed(node->op, "&& || ?? &&= ||= ?\?= and or"));
}

static bool catches_rejection(const struct unit *unit, const struct node *node)
{
	return node->kind == NODE_LABEL && node->end - node->start == strlen("catch") &&
	       text_starts_with(unit->text + node->start, "catch");
}

static void enter(struct unit *unit, const struct node *node)
{
	struct quality *quality = &unit->quality;
	const struct node *docstring = NULL;

	if (!node->parent || node->kind == NODE_FUNCTION || node->kind == NODE_CLASS)
		docstring = docstring_of(unit, node->parent ? node_child(node, ROLE_BODY) : node);
	if (docstring)
		quality_comment(quality, docstring->start, docstring->end);
	if (node->parent && is_measured_function(node))
		quality_enter_function(
			quality, node_is(node->parent, "decorated_definition") ? node->parent->start : node->start,
			node_child(node, ROLE_NAME) || node->parent->kind == NODE_ASSIGN, docstring);
	if (nests(node))
		quality_nest(quality, 1);
	if (branches(unit, node))
		quality_branch(quality);
	quality->classes += node->kind == NODE_CLASS;
	quality->has_error_handling =
		quality->has_error_handling || (node->traits & HANDLES) || catches_rejection(unit, node);
}

static void leave(struct unit *unit, const struct node *node)
{
	if (nests(node))
		quality_nest(&unit->quality, -1);
	if (node->parent && is_measured_function(node))
		quality_leave_function(&unit->quality, node->end);
}

void tree_measure(struct unit *unit, struct node *root)
{
	for (const struct node *node = root; node; node = node_following(node)) {
		enter(unit, node);
		/* A leaf ends there, and so does each node whose last child has ended. */
		for (const struct node *ended = node->first ? NULL : node; ended;
		     ended = ended->next ? NULL : ended->parent)
			leave(unit, ended);
	}
}
