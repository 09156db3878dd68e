/* Which variable a name means, and what that may hold at each place. */
#include <sys/param.h>

#include "validator/tree/flow.h"

#define DEEPEST_SCOPE 400

/* From this pass on, a variable that still gains texts is in a loop that builds one. */
#define LAST_PASS_FOR_TEXTS 3

/* In the table of variables: look for this name in the module, or in the functions further out. */
static struct variable shared_with_module, shared_with_outer;

const char *flow_spelling(struct flow *flow, const struct node *node)
{
	const char *name = region_copy(flow->unit->region, flow->unit->text + node->start, node->end - node->start);
	AUTO_BUF struct buf read = { 0 };

	for (const char *at = name; *at; at++) {
		if (*at == '\\' || (*at & 0x80)) {
			flow->dialect->spell(&read, name, strlen(name));
			return region_text(flow->unit->region, &read);
		}
	}
	return name;
}

struct scope *scope_open(struct flow *flow, const struct node *node, enum scope_kind kind)
{
	struct scope *scope = REGION_NEW(flow->unit->region, struct scope), *outer = node->scope;

	*scope = (struct scope){ .kind = kind, .outer = outer, .function = scope, .node = node };
	for (struct node *child = node->first; child; child = child->next)
		child->scope = scope;
	if (!outer)
		return scope;
	scope->depth = outer->depth + 1;
	scope->outermost = outer->outermost ?: kind == SCOPE_BLOCK ? NULL : node;
	if (kind != SCOPE_FUNCTION)
		scope->function = outer->function;
	return scope;
}

void scope_bind(struct node *pattern, enum store store, const struct node *writer, const struct node *span)
{
	if (!pattern)
		return;
	pattern->store = store;
	pattern->written_at = writer->end;
	pattern->span = span;
}

static struct variable *declare(struct flow *flow, struct scope *scope, const char *name)
{
	struct dict_entry *entry = VARIABLE_ENTRY(flow, scope, name);

	if (!entry->value) {
		struct variable *variable = REGION_NEW(flow->unit->region, struct variable);

		*variable = (struct variable){ .name = entry->name,
					       .scope = scope,
					       .first_write = UINT32_MAX,
					       .first_top_read = UINT32_MAX,
					       .certain = scope->kind != SCOPE_MODULE && scope->kind != SCOPE_CLASS };
		entry->value = variable;
	}
	return entry->value;
}

void scope_bind_parameter(struct node *pattern, const struct node *span)
{
	scope_bind(pattern, STORE_LOCAL, pattern, span);
	if (pattern)
		pattern->opaque = true;
}

void scope_share(struct flow *flow, const struct node *name, bool global)
{
	if (name->scope != flow->module)
		VARIABLE_ENTRY(flow, name->scope, flow_spelling(flow, name))->value =
			global ? &shared_with_module : &shared_with_outer;
}

static void declare_name(struct flow *flow, const struct node *name)
{
	struct scope *scope = name->scope;

	while (name->store == STORE_HOISTED && scope->kind == SCOPE_BLOCK)
		scope = scope->outer;

	struct variable *variable = declare(flow, scope, flow_spelling(flow, name));
	/* In JavaScript only `var` leaves the earlier meaning in place: `var require;` changes nothing. */
	if (flow->dialect->index_is_member && name->store == STORE_LOCAL)
		variable->certain = true;
}

/* The parts of a pattern that are themselves written, unlike its keys, defaults and types. */
static bool is_written_part(const struct node *child)
{
	const struct node *pattern = child->parent;

	if (pattern->kind == NODE_DEFAULT || pattern->kind == NODE_PAIR)
		return child == (pattern->kind == NODE_DEFAULT ? pattern->first : pattern->last);
	return pattern->kind == NODE_LIST || pattern->kind == NODE_OBJECT || pattern->kind == NODE_SPREAD ||
	       pattern->kind == NODE_PASS;
}

static const struct node *span_of_child(const struct node *node, const struct node *child)
{
	if (node->kind == NODE_BLOCK)
		return node->parent && (node->parent->traits & DIRECT) ? node->span : node;
	if ((node->traits & DIRECT) || (child->role == ROLE_CONDITION && !(node->traits & LOOPS)))
		return node->span;
	return child;
}

static void hand_down(const struct node *node)
{
	for (struct node *child = node->first; child; child = child->next) {
		child->scope = child->scope ?: node->scope;
		child->loop = node->traits & LOOPS ? node : node->kind == NODE_FUNCTION ? NULL : node->loop;
		child->span = child->span ?: span_of_child(node, child);
		if (node->store && is_written_part(child)) {
			child->store = node->store;
			child->written_at = node->written_at;
			child->span = node->span;
		}
	}
}

static struct variable *resolve(struct flow *flow, const struct node *node, const char *name)
{
	for (const struct scope *scope = node->scope; scope != flow->module; scope = scope->outer) {
		/* What a class defines is not in scope within its methods. */
		struct variable *variable = scope->kind == SCOPE_CLASS && scope != node->scope
						    ? NULL
						    : dict_get(&flow->variables, (uintptr_t)scope, name);

		if (variable == &shared_with_module)
			break;
		if (variable && variable != &shared_with_outer)
			return variable;
	}
	return declare(flow, flow->module, name);
}

/* The block of each arm of a Python `if` or `try`. */
static const struct node *block_of_arm(const struct node *arm)
{
	return arm->kind == NODE_BLOCK ? arm : arm->last && arm->last->kind == NODE_BLOCK ? arm->last : NULL;
}

/* A name that every arm of a statement writes is bound after it, which the write in the last arm settles. */
static const struct node *span_bound(struct flow *flow, const struct node *name)
{
	const struct node *arm = name->span->parent;

	if (!node_is(arm, "else_clause") && !node_is(arm, "except_clause"))
		return name->span;
	if (arm->next || (arm->parent->traits & LOOPS))
		return name->span;
	for (const struct node *each = arm->parent->first; each; each = each->next)
		if (each->role != ROLE_CONDITION &&
		    !dict_get(&flow->variables, (uintptr_t)block_of_arm(each), name->variable->name))
			return name->span;
	return arm->parent->span;
}

static bool only_yields_items(struct flow *flow, const struct node *name)
{
	const struct node *parent = name->parent;

	if (parent->kind == NODE_EACH)
		return name->role == ROLE_RIGHT;
	if (parent->kind == NODE_INDEX)
		return !parent->store && parent->parent->kind != NODE_CALL;
	return parent->kind == NODE_MEMBER && word_listed(flow_spelling(flow, parent->last), "forEach map join length");
}

static void note_read(struct flow *flow, const struct node *name)
{
	struct variable *variable = name->variable;

	variable->read = true;
	if (name->scope->function == flow->module)
		variable->first_top_read = MIN(variable->first_top_read, name->start);
	if (!node_is_called(name)) {
		variable->handed_on = variable->handed_on || !only_yields_items(flow, name);
		return;
	}

	struct call_site *site = REGION_NEW(flow->unit->region, struct call_site);
	*site = (struct call_site){ variable->calls, name->parent, variable->calls ? variable->calls->count + 1 : 1 };
	variable->calls = site;
}

static void note_use(struct flow *flow, struct node *name)
{
	struct variable *variable = name->variable = resolve(flow, name, flow_spelling(flow, name));
	bool at_home = name->scope->function == variable->scope->function;

	if (!name->store) {
		note_read(flow, name);
		return;
	}
	if (name->store == STORE_DELETE) {
		variable->deleted = true;
		return;
	}
	if (name->role == ROLE_NAME && (name->parent->traits & DECLARES))
		name->parent->variable = variable;
	if (name->opaque || (name->parent->opaque && name->parent->kind == NODE_DEFAULT))
		variable->parameter = name;
	variable->writes++;
	/* A decorator is given the function, an importer or a class's user may use it, and `+=` changes a list in
	 * place. */
	variable->handed_on = variable->handed_on || variable->scope->kind == SCOPE_CLASS ||
			      name->parent->kind == NODE_AUGMENT ||
			      (name->parent->kind == NODE_ASSIGN && name->parent->parent->kind == NODE_ASSIGN) ||
			      node_is(name->parent->parent, "decorated_definition") ||
			      node_is(name->parent->parent, "export_statement");
	variable->shared = variable->shared || !at_home;
	variable->last_write = MAX(variable->last_write, name->written_at);
	if (name->span->kind == NODE_BLOCK && !variable->certain)
		VARIABLE_ENTRY(flow, name->span, variable->name)->value = variable;

	const struct node *span = span_bound(flow, name);
	if (at_home && (!variable->home || span->end - span->start > variable->home->end - variable->home->start)) {
		variable->home = span;
		variable->first_write = name->start;
		variable->quiet_since = flow->last_top_call;
	}
}

static bool may_call(const struct node *node)
{
	return node->kind == NODE_CALL || node->kind == NODE_INDEX || node->kind == NODE_MEMBER ||
	       node->kind == NODE_CLASS || node_is(node, "decorated_definition");
}

bool scopes_build(struct flow *flow, struct node *root)
{
	flow->module = root->scope = scope_open(flow, root, SCOPE_MODULE);
	root->span = root;
	for (struct node *node = root; node; node = node_following(node)) {
		if (node->scope->depth > DEEPEST_SCOPE) {
			unit_abandon(flow->unit, node->start, "scopes are nested too deeply to follow");
			return false;
		}
		flow->dialect->declare(flow, node);
		hand_down(node);
		if (node->kind == NODE_NAME && node->store > STORE_EXISTING)
			declare_name(flow, node);
	}
	for (struct node *node = root; node; node = node_following(node)) {
		if (node->kind == NODE_NAME)
			note_use(flow, node);
		else if (node->scope->function == flow->module && may_call(node))
			flow->last_top_call = MAX(flow->last_top_call, node->end);
	}
	return true;
}

/* An answer that a later write may add to, which then calls for another pass. */
static const struct value *guess(const struct flow *flow, struct variable *variable)
{
	variable->guessed_in_pass = flow->pass;
	return variable->ever;
}

static const struct value *hand_on(struct flow *flow, struct variable *variable)
{
	if (!variable)
		return NULL;
	flow->changed = flow->changed || !variable->handed_on;
	variable->handed_on = true;
	return guess(flow, variable);
}

/* Code in a string may be given the names around the call that runs it. */
static const struct value *variable_outside(struct flow *flow, const char *name)
{
	struct flow *outer = flow->unit->outer;

	return outer ? JOIN(flow, hand_on(outer, resolve(outer, outer->embedding, name)),
			    variable_of_module(outer, name))
		     : NULL;
}

const struct value *variable_of_module(struct flow *flow, const char *name)
{
	return JOIN(flow, hand_on(flow, dict_get(&flow->variables, (uintptr_t)flow->module, name)),
		    variable_outside(flow, name));
}

/* `T` in Python's `def f[T]`, `class C[T]` and `type T = ...`. It is given no value, and so hides nothing. */
static bool names_a_type(const struct node *node)
{
	for (int depth = 0; depth < 6 && node->parent; depth++, node = node->parent)
		if (node_is(node->parent, "type_alias_statement")
			    ? node->role == ROLE_LEFT
			    : node_is(node, "type_parameter") && (node->parent->traits & DECLARES))
			return true;
	return false;
}

void variable_check_defined(struct flow *flow, const struct node *name)
{
	struct variable *variable = name->variable;

	if (variable->scope == flow->module && !variable->writes && !flow->has_open_names &&
	    !TAKE_VALUE(variable->checked, true) && !text_equal(name->parent->op, "typeof") && !names_a_type(name) &&
	    !word_matches(variable->name, flow->dialect->builtins))
		flow->unit->quality.undefined++;
}

static bool latest_holds(const struct flow *flow, const struct variable *variable, const struct node *name)
{
	if (variable->shared || variable->written_in_pass != flow->pass || name->start >= variable->latest_until)
		return false;
	/* An earlier job of a session may have stopped before its last write. */
	if (name->scope->function != variable->scope->function ||
	    (variable->latest_at < flow->unit->start && name->start >= flow->unit->start))
		return false;
	return !name->loop || name->loop->start < variable->latest_at || variable->last_write < name->start;
}

static bool surely_bound(const struct flow *flow, const struct variable *variable, const struct node *name)
{
	if (variable->certain || variable->deleted ||
	    (variable->first_write < flow->unit->start && name->start >= flow->unit->start))
		return variable->certain;
	if (name->scope->function == variable->scope->function)
		return variable->written_in_pass == flow->pass && name->start < variable->bound_until;

	/* A function runs later than it is read, unless it is called before the variable is written. */
	const struct node *definition = name->scope->outermost;
	uint32_t runs_at = definition->variable ? definition->variable->first_top_read : definition->start;
	return node_contains(variable->home, name->start) &&
	       (runs_at >= variable->first_write || runs_at >= variable->quiet_since);
}

static const struct value *opened_member(struct flow *flow, const char *name)
{
	const struct value *found = NULL;

	value_foreach (each, flow->opened) {
		const struct value *member = symbol_member(&flow->values, each->atom, name);

		if (member && !member->atom->stands_for_members)
			found = JOIN(flow, found, member);
	}
	return found;
}

/* What the name means where the code has not given it a value. */
static const struct value *predefined(struct flow *flow, const struct variable *variable)
{
	const struct value *symbol = symbol_global(&flow->values, variable->name);

	/* The rows of a policy have no names of their own. */
	if (!symbol || word_listed(variable->name, flow->dialect->globals) ||
	    (symbol->atom->row->rule && !symbol->atom->row->names))
		return symbol;
	return variable->last_write || word_listed(variable->name, flow->dialect->common_words) ? NULL : symbol;
}

const struct value *variable_read(struct flow *flow, const struct node *name)
{
	struct variable *variable = name->variable;
	const struct value *value = latest_holds(flow, variable, name) ? variable->latest : guess(flow, variable);
	bool bound = surely_bound(flow, variable, name);

	if (flow->opened && variable->scope == flow->module && (!bound || flow->opened_at > variable->first_write)) {
		const struct value *member = opened_member(flow, variable->name);

		value = JOIN(flow, value, member);
		bound = bound || (member && !flow->maybe_opened && flow->opened_at < name->start && !variable->deleted);
	}
	if (!bound && variable->scope != flow->module)
		value = JOIN(flow, value, variable_of_module(flow, variable->name));
	if (!bound)
		value = JOIN(flow, JOIN(flow, value, predefined(flow, variable)),
			     variable_outside(flow, variable->name));
	return value || variable->last_write ? value : flow->values.unknown;
}

void variable_write(struct flow *flow, const struct node *name, const struct value *value)
{
	struct variable *variable = name->variable;
	const struct value *before = variable->ever;

	/* A list can be changed in place, which we do not follow. */
	if (variable->handed_on && value_has(value, ATOM_LIST))
		value = JOIN(flow, value, flow->values.unknown);
	value_foreach (each, value) {
		/* Code in a string may leave its names to the code around it. */
		if (flow->unit->outer && each->atom->powerful && !each->atom->root)
			flow->escaped = JOIN(flow, flow->escaped, &each->atom->alone);

		const struct value *wider = JOIN(flow, variable->ever, &each->atom->alone);
		bool builds_text =
			wider != variable->ever && each->atom->kind >= ATOM_TEXT && flow->pass > LAST_PASS_FOR_TEXTS;

		variable->ever = builds_text ? JOIN(flow, variable->ever, flow->values.unknown) : wider;
	}
	flow->changed = flow->changed || (variable->ever != before && variable->guessed_in_pass == flow->pass);
	if (name->scope->function != variable->scope->function)
		return;
	if (variable->written_in_pass != flow->pass)
		variable->bound_until = 0;
	variable->written_in_pass = flow->pass;
	variable->latest = value;
	variable->latest_at = name->start;
	variable->latest_until = name->span->end;
	variable->bound_until = MAX(variable->bound_until, span_bound(flow, name)->end);
}
