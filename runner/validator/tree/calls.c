/* What a call yields. */
#include "validator/tree/flow.h"

const struct node *call_argument(struct flow *flow, const struct node *call, int position, const char *keywords)
{
	const struct node *list = call->last, *spread = NULL;

	if (list == call->first)
		return NULL;
	if (list->kind != NODE_ARGUMENTS)
		return position == 0 ? list : NULL;
	for (const struct node *argument = list->first; argument; argument = argument->next) {
		if (argument->kind == NODE_SPREAD)
			spread = argument;
		else if (argument->kind != NODE_KEYWORD
				 ? !spread && position-- == 0
				 : *keywords && word_listed(flow_spelling(flow, argument->first), keywords))
			return argument;
	}
	return spread;
}

/* Whether `partial` is given a timer, and nothing that would be code to it. */
static bool only_sets_up_timer(struct flow *flow, const struct node *call)
{
	const struct node *timer = call->last->first;

	for (const struct node *each = timer ? timer->next : NULL; each; each = each->next)
		if (each->kind != NODE_KEYWORD ||
		    !word_listed(flow_spelling(flow, each->first), "globals number repeat timer"))
			return false;
	return timer && timer->value && !timer->value->next && timer->value->atom->row->behaviour == TIMER;
}

bool call_consumes(struct flow *flow, const struct node *call, const struct node *argument)
{
	value_foreach (each, call->first->value) {
		enum behaviour behaviour = each->atom->row->behaviour;
		bool takes_first = behaviour == IDENTITY || behaviour == GET_MEMBER || behaviour == GET_ANY_MEMBER ||
				   (behaviour == PARTIAL && only_sets_up_timer(flow, call));

		if (behaviour != INERT && !(takes_first && argument == argument->parent->first))
			return false;
	}
	return call->first->value;
}

static const struct value *argument_value(struct flow *flow, const struct node *call, int position,
					  const char *keywords)
{
	const struct node *argument = call_argument(flow, call, position, keywords);

	return argument ? argument->value : flow->values.unknown;
}

static const struct value *call_import(struct flow *flow, const struct node *call, const struct atom *function)
{
	const struct value *names = argument_value(flow, call, 0, "name"), *modules = NULL;
	const char *package = value_text(argument_value(flow, call, 1, "package"));

	if (!names)
		unit_report(flow->unit, RULE_DYNAMIC_IMPORT, call->start, function->text);
	value_foreach (each, names) {
		const char *name = atom_text(each->atom);

		if (*name == '.' && !flow->dialect->index_is_member && !text_equal(package, HOLE))
			name = region_join(flow->unit->region, package, name, "");
		if (is_known(name)) {
			const struct value *module = flow->dialect->import(flow, call, name, function);

			flow_permit_import(flow, call, name);
			flow_mention_module(flow, call, module);
			modules = JOIN(flow, modules, module);
		} else {
			unit_report(flow->unit, RULE_DYNAMIC_IMPORT, call->start, function->text);
			modules = JOIN(flow, modules, flow->values.unknown);
		}
	}
	return modules;
}

/* `attrgetter('a.b')` will be applied to something, which may be anything that has escaped. */
static const struct value *call_member_getter(struct flow *flow, const struct node *call)
{
	value_foreach (each, argument_value(flow, call, 0, "")) {
		const struct value *reached = flow->values.unknown;
		AUTO_STRV struct strv names = { 0 };

		if (!is_known(atom_text(each->atom))) {
			flow_member_named(flow, call, flow->escaped, &each->atom->alone);
			continue;
		}
		strv_split(&names, each->atom->text, ".");
		for (size_t i = 0; i < names.count; i++)
			reached = flow_member(flow, call, reached, names.items[i]);
		flow_mention(flow, call, reached);
		flow_escape(flow, call, reached);
	}
	return flow->values.unknown;
}

static const struct value *call_get_member(struct flow *flow, const struct node *call, const struct symbol_row *row)
{
	const struct value *member =
		flow_member_named(flow, call, argument_value(flow, call, 0, ""), argument_value(flow, call, 1, ""));

	/* The detail marks a function that wraps the member in an object. */
	if (row->detail)
		flow_escape(flow, call, member);
	return JOIN(flow, member, call_argument(flow, call, 2, "") ? flow->values.unknown : NULL);
}

static const struct value *call_symbol(struct flow *flow, const struct node *call, const struct atom *function)
{
	const struct symbol_row *row = function->row;
	const struct value *result = symbol_result(&flow->values, function);

	effects_of_call(flow, call, function);
	switch (row->behaviour) {
	case IDENTITY:
		return call_argument(flow, call, 0, "") ? argument_value(flow, call, 0, "") : result ?: flow->values.unknown;
	case PARTIAL:
		return only_sets_up_timer(flow, call) ? call->last->first->value : flow->values.unknown;
	case IMPORT:
		return call_import(flow, call, function);
	case GET_MEMBER:
		return call_get_member(flow, call, row);
	case GET_ANY_MEMBER:
		return flow_member_named(flow, call, argument_value(flow, call, 0, ""), flow->values.unknown);
	case MEMBER_GETTER:
		return call_member_getter(flow, call);
	case GET_VARIABLE:
		flow_mention(flow, call, symbol_global(&flow->values, row->detail));
		return flow_member_named(flow, call, symbol_global(&flow->values, row->detail),
					 argument_value(flow, call, 0, "key"));
	default:
		break;
	}
	if (row->behaviour >= PARENT_PATH)
		return fold_call(flow, call, row);
	if (text_equal(function->text, "type") && node_is_called(call) &&
	    value_has(argument_value(flow, call, 0, ""), ATOM_FUNCTION) && call->last->first->kind == NODE_FUNCTION)
		return symbol_global(&flow->values, "types.FunctionType");
	if (result)
		return result;
	return row->rule == RULE_NETWORK   ? flow->values.network
	       : row->rule == RULE_PROCESS ? flow->values.process
					   : flow->values.unknown;
}

/* A Python namespace is a dictionary too. Returns NULL for any other method. */
static const struct value *call_on_namespace(struct flow *flow, const struct node *call, const struct atom *receiver,
					     const char *method)
{
	bool is_namespace = receiver->powerful || receiver->row->behaviour == VARIABLES;

	if (flow->dialect->index_is_member)
		return NULL;
	if (text_equal(method, "__getattribute__") ||
	    (is_namespace && word_listed(method, "get pop setdefault __getitem__"))) {
		bool unbound = *method == '_' && call_argument(flow, call, 1, "");

		return flow_member_named(flow, call, unbound ? argument_value(flow, call, 0, "") : &receiver->alone,
					 argument_value(flow, call, unbound, ""))
			       ?: flow->values.unknown;
	}
	if (is_namespace && text_equal(method, "copy") && !symbol_member(&flow->values, receiver, method))
		return &receiver->alone;
	/* The detail marks a namespace that holds the program's own names, which it may well want to list. */
	if (receiver->powerful && !receiver->row->detail && word_listed(method, "items values"))
		return flow_member_named(flow, call, &receiver->alone, flow->values.unknown);
	return NULL;
}

static const struct value *call_method(struct flow *flow, const struct node *call, const struct node *member)
{
	const char *method = flow_spelling(flow, member->last);
	const struct value *results = NULL;

	/* Every module object has a `require`, and there are many ways to one. */
	if (flow->dialect->index_is_member && text_equal(method, "require") &&
	    is_known(value_text(argument_value(flow, call, 0, ""))))
		return flow->dialect->import(flow, call, value_text(argument_value(flow, call, 0, "")), NULL);
	value_foreach (each, member->first->value) {
		const struct atom *receiver = each->atom;
		const struct value *result = call_on_namespace(flow, call, receiver, method);

		effects_of_method(flow, call, receiver, method);
		if (!result && receiver->kind >= ATOM_TEXT && receiver->kind != ATOM_WALK)
			result = fold_method(flow, call, receiver, method);
		if (!result && receiver->kind == ATOM_SYMBOL && text_equal(method, "then"))
			flow_escape(flow, call, &receiver->alone);
		if (!result && !each->next && !results)
			return NULL;
		results = JOIN(flow, results, result ?: flow->values.unknown);
	}
	return results;
}

const struct value *flow_call(struct flow *flow, const struct node *call)
{
	const struct node *callee = call->first;
	const struct value *results =
		callee->kind == NODE_MEMBER && callee->first ? call_method(flow, call, callee) : NULL;
	bool folded = results;

	value_foreach (each, callee->value) {
		const struct atom *function = each->atom;

		if (function->kind == ATOM_SYMBOL)
			results = JOIN(flow, results, call_symbol(flow, call, function));
		else if (function->kind == ATOM_NETWORK || function->kind == ATOM_PROCESS)
			results = JOIN(flow, results, &function->alone);
		else if (!folded)
			results = JOIN(flow, results, flow->values.unknown);
	}
	return results ?: flow->values.unknown;
}
