/* Members of objects, however they are reached, and what becomes of library objects. */
#include "validator/places.h"
#include "validator/tree/flow.h"

void flow_mention_as(struct flow *flow, const struct node *at, const struct value *value, enum behaviour behaviour)
{
	value_foreach (each, value)
		if ((each->atom->row->behaviour == VARIABLES ? PLAIN : each->atom->row->behaviour) == behaviour)
			unit_report(flow->unit, each->atom->row->rule, at->start, each->atom->text);
}

static const struct atom *escaped_powerful(const struct flow *flow)
{
	value_foreach (each, flow->escaped)
		if (each->atom->powerful)
			return each->atom;
	return NULL;
}

/* `module.__dict__` or `vars(module)`. */
static bool is_table_of_members(struct flow *flow, const struct node *node)
{
	if (node->kind == NODE_MEMBER)
		return text_equal(flow_spelling(flow, node->last), "__dict__");
	return node->kind == NODE_CALL && text_equal(flow_value(flow, node->first)->atom->text, "vars");
}

void flow_escape(struct flow *flow, const struct node *at, const struct value *value)
{
	const struct value *before = flow->escaped;

	value_foreach (each, value) {
		const struct atom *atom = each->atom;
		enum behaviour behaviour = atom->row->behaviour;

		if (atom->kind != ATOM_SYMBOL)
			continue;
		if (atom->row->rule && behaviour != PLAIN && behaviour != LOAD_IF && behaviour != IF_NAMED &&
		    !effects_of_deferred_call(flow, at, atom))
			unit_report_unseen(flow->unit, atom->row->rule, at->start, atom->text);
		if ((behaviour == GET_MEMBER && escaped_powerful(flow)) ||
		    (atom->powerful && !atom->row->detail && is_table_of_members(flow, at)))
			unit_report(flow->unit, RULE_COMPUTED_ACCESS, at->start, atom->text);
		if (!atom->stands_for_members && (behaviour != PLAIN || !atom->row->rule || atom->powerful) &&
		    behaviour < INERT)
			flow->escaped = JOIN(flow, flow->escaped, &atom->alone);
	}
	flow->changed = flow->changed || flow->escaped != before;
}

void flow_permit_import(struct flow *flow, const struct node *at, const char *module)
{
	if (!policy_allows_import(flow->unit->analysis->policy, flow->unit->language, module))
		unit_report(flow->unit, RULE_FORBIDDEN_IMPORT, at->start, module);
}

/* Only grave members count, or every `.open` and `.remove` would be a finding once `os` had escaped. */
static const struct value *member_of_escaped(struct flow *flow, const char *name)
{
	const struct value *found = flow->values.unknown;

	value_foreach (each, flow->escaped) {
		const struct value *member =
			each->atom->members ? NULL : symbol_member(&flow->values, each->atom, name);

		if (member && (rules[member->atom->row->rule].risk == RISK_HIGH || member->atom->powerful))
			found = JOIN(flow, found, member);
	}
	return found;
}

static const struct value *member_of_symbol(struct flow *flow, const struct node *at, const struct atom *owner,
					    const char *name)
{
	const struct value *member = symbol_member(&flow->values, owner, name);

	if (owner->root)
		return JOIN(flow, member ?: flow->values.unknown, variable_of_module(flow, name));
	if (owner->row->behaviour == VARIABLES && is_secret_name(name))
		unit_report(flow->unit, RULE_SECRETS, at->start, name);
	if (member)
		return member;
	/* Whatever it is later called with is out of sight. */
	if (word_listed(name, "call apply bind __call__ __wrapped__"))
		flow_escape(flow, at, &owner->alone);
	return owner->row->behaviour == VARIABLES ? flow->values.unknown : flow->values.foreign;
}

static const struct value *member_of(struct flow *flow, const struct node *at, const struct atom *owner,
				     const char *name)
{
	const struct value *special = flow->dialect->member(flow, at, owner, name);

	if (special)
		return special;
	if (owner->kind == ATOM_FOREIGN || owner->kind == ATOM_NETWORK || owner->kind == ATOM_PROCESS)
		return &owner->alone;
	return owner->kind == ATOM_SYMBOL ? member_of_symbol(flow, at, owner, name) : member_of_escaped(flow, name);
}

const struct value *flow_member(struct flow *flow, const struct node *at, const struct value *owner, const char *name)
{
	const struct symbol_row *anywhere = symbol_on_any_object(&flow->values, name);
	const struct value *members = NULL;

	if (anywhere && !anywhere->detail)
		unit_report(flow->unit, anywhere->rule, at->kind == NODE_MEMBER ? at->last->start : at->start, name);
	value_foreach (each, owner)
		members = JOIN(flow, members, member_of(flow, at, each->atom, name));
	return members;
}

/* A helper such as `def call(m, n): getattr(m, n)()` may be given a module that has escaped. */
static bool is_dispatch_on_parameter(const struct node *at, const struct node *object)
{
	return object && object->kind == NODE_NAME && object->variable->parameter && node_is_called(at) &&
	       !is_own_object(object);
}

static void report_computed(struct flow *flow, const struct node *at, const struct value *owner)
{
	const struct node *object = at->kind == NODE_CALL ? call_argument(flow, at, 0, "") : at->first;

	if (at->store && at->kind == NODE_INDEX)
		return;
	if (owner == flow->values.unknown && escaped_powerful(flow) && !at->store)
		owner = flow_trace(flow, object);
	value_foreach (each, owner) {
		const struct atom *atom = each->atom;

		if (atom->kind == ATOM_UNKNOWN && escaped_powerful(flow) && is_dispatch_on_parameter(at, object))
			atom = escaped_powerful(flow);
		/* The one member of a function that makes another function from text is its constructor. */
		if (atom->kind == ATOM_FUNCTION && at->kind == NODE_INDEX && node_is_called(at) &&
		    node_is_called(at->parent))
			unit_report(flow->unit, RULE_COMPUTED_ACCESS, at->start, "Function");
		else if (atom->members)
			unit_report(flow->unit, atom->members->rule, at->start, atom->text);
		else if (atom->powerful)
			unit_report(flow->unit, RULE_COMPUTED_ACCESS, at->start, atom->text);
		else if (atom->kind == ATOM_SYMBOL)
			flow_escape(flow, at, &atom->alone);
	}
}

const struct value *flow_member_named(struct flow *flow, const struct node *at, const struct value *owner,
				      const struct value *names)
{
	const struct value *members = NULL;

	if (!names)
		report_computed(flow, at, owner);
	value_foreach (each, names) {
		const char *name = atom_text(each->atom);

		if (strchr(name, *HOLE_ALTERED) && !at->store)
			unit_report(flow->unit, RULE_COMPUTED_ACCESS, at->start, "a disguised name");
		else if (!is_known(name))
			report_computed(flow, at, owner);
		members =
			JOIN(flow, members, is_known(name) ? flow_member(flow, at, owner, name) : flow->values.unknown);
	}
	return members;
}

static const struct value *index_of(struct flow *flow, const struct node *node, const struct atom *owner)
{
	const struct node *key = node->last;
	const char *text = value_text(key->value);

	if (key->kind == NODE_SLICE)
		return fold_altered(flow, owner);
	if (owner->kind == ATOM_LIST && !value_has(key->value, ATOM_TEXT))
		return fold_items(flow, &owner->alone, is_known(text) ? strtol(text, NULL, 10) : -1);
	/* A Python module is indexed through its `__dict__`, which stands for the module itself. */
	if (flow->dialect->index_is_member || owner->kind == ATOM_SYMBOL ||
	    (is_known(text) && text_starts_with(text, "__")))
		return flow_member_named(flow, node, &owner->alone, key->value);
	return flow->values.unknown;
}

const struct value *flow_index(struct flow *flow, const struct node *node)
{
	const struct value *items = NULL;

	value_foreach (each, node->first->value)
		items = JOIN(flow, items, index_of(flow, node, each->atom));
	return items;
}
