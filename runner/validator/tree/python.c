/* Python's scopes, imports, strings and special attributes. */
#include <ctype.h>
#include <utf8proc.h>

#include "validator/tree/flow.h"
#include "validator/tree/python_mask.h"

const TSLanguage *tree_sitter_python(void);

static const struct node_type types[] = {
	{ "identifier", NODE_NAME },
	{ "attribute member_type", NODE_MEMBER },
	{ "call", NODE_CALL },
	{ "argument_list", NODE_ARGUMENTS },
	{ "keyword_argument", NODE_KEYWORD },
	{ "subscript", NODE_INDEX },
	{ "slice", NODE_SLICE },
	{ "string concatenated_string", NODE_STRING },
	{ "string_content", NODE_FRAGMENT },
	{ "interpolation", NODE_INTERPOLATION },
	{ "integer", NODE_NUMBER },
	{ "true", NODE_TRUE },
	{ "list tuple set expression_list pattern_list tuple_pattern list_pattern", NODE_LIST },
	{ "list_splat dictionary_splat list_splat_pattern dictionary_splat_pattern", NODE_SPREAD },
	{ "binary_operator boolean_operator", NODE_BINARY },
	{ "unary_operator", NODE_UNARY },
	{ "conditional_expression", NODE_CHOICE, BRANCHES },
	{ "parenthesized_expression await type as_pattern_target", NODE_PASS, DIRECT },
	{ "assignment named_expression", NODE_ASSIGN, DIRECT },
	{ "augmented_assignment", NODE_AUGMENT },
	{ "expression_statement", NODE_STATEMENT, DIRECT },
	{ "module block", NODE_BLOCK },
	{ "function_definition", NODE_FUNCTION, DECLARES },
	{ "lambda", NODE_FUNCTION, UNMEASURED },
	{ "class_definition", NODE_CLASS, DECLARES },
	{ "parameters lambda_parameters", NODE_PARAMETERS },
	{ "default_parameter typed_default_parameter typed_parameter", NODE_DEFAULT },
	{ "list_comprehension set_comprehension dictionary_comprehension generator_expression", NODE_COMPREHENSION,
	  LOOPS },
	{ "for_statement", NODE_EACH, BRANCHES | NESTS | LOOPS },
	{ "for_in_clause", NODE_EACH, BRANCHES },
	{ "while_statement", NODE_OTHER, BRANCHES | NESTS | LOOPS },
	{ "if_statement", NODE_OTHER, BRANCHES | NESTS },
	{ "elif_clause if_clause case_clause assert_statement", NODE_OTHER, BRANCHES },
	{ "except_clause", NODE_OTHER, BRANCHES | HANDLES },
	{ "try_statement match_statement", NODE_OTHER, NESTS },
	{ "with_statement", NODE_OTHER, NESTS | DIRECT },
	{ "with_clause with_item decorated_definition", NODE_OTHER, DIRECT },
	{ "import_statement import_from_statement future_import_statement", NODE_IMPORT, DIRECT },
	{ "as_pattern delete_statement global_statement nonlocal_statement dotted_name keyword_pattern splat_pattern "
	  "print_statement return_statement break_statement continue_statement",
	  NODE_SPECIAL },
	{ "exec_statement", NODE_FOREIGN },
	{ "comment line_continuation", NODE_COMMENT, UNMEASURED },
	{ 0 },
};

/* Libraries import these under such names, so `random._os` is `os`. */
static const char passed_on[] =
	"os sys subprocess builtins bltns posix shutil pickle marshal ctypes importlib socket inspect";

static void declare_definition(struct flow *flow, struct node *node)
{
	scope_open(flow, node, node->kind == NODE_CLASS ? SCOPE_CLASS : SCOPE_FUNCTION);
	scope_bind(node_child(node, ROLE_NAME), STORE_LOCAL, node, node->span);
	for (struct node *child = node->first; child; child = child->next)
		if (child->role != ROLE_BODY && child->kind != NODE_PARAMETERS)
			child->scope = node->scope;
}

static void declare_parameters(struct flow *flow, struct node *node)
{
	for (struct node *parameter = node->first; parameter; parameter = parameter->next) {
		scope_bind_parameter(parameter, node->parent);
		/* Defaults and annotations are worked out where the function is defined. */
		for (struct node *part = parameter->kind == NODE_DEFAULT ? parameter->first : NULL;
		     part && (part = part->next);)
			part->scope = node->parent->scope;
	}
}

static void declare_comprehension(struct flow *flow, struct node *node)
{
	struct node *first_source = NULL;

	scope_open(flow, node, SCOPE_BLOCK);
	for (struct node *child = node->first; child && !first_source; child = child->next)
		first_source = child->kind == NODE_EACH ? node_child(child, ROLE_RIGHT) : NULL;
	if (first_source)
		first_source->scope = node->scope;
}

static void label_all(struct node *parent)
{
	for (struct node *child = parent->first; child; child = child->next)
		child->kind = NODE_LABEL;
}

/* The name that `a.b`, or `a.b as c`, binds. */
static struct node *imported_name(const struct node *item)
{
	return node_is(item, "aliased_import") ? item->last : item->first;
}

static void declare_import(struct flow *flow, struct node *node)
{
	for (struct node *part = node->first; node_contains(node, part ? part->start : UINT32_MAX);
	     part = node_following(part))
		if (part->kind == NODE_NAME || part->kind == NODE_SPECIAL)
			part->kind = part->kind == NODE_NAME ? NODE_LABEL : NODE_OTHER;
	for (struct node *item = node->first; item; item = item->next) {
		if (item->role == ROLE_NAME && imported_name(item)) {
			imported_name(item)->kind = NODE_NAME;
			scope_bind(imported_name(item), STORE_LOCAL, node, node->span);
		}
	}
}

static void declare_capture(struct node *name)
{
	if (name && name->kind == NODE_NAME)
		scope_bind_parameter(name, name);
}

/* Mistakes that the grammar lets by, for when no interpreter is asked. */
static void check_statement(struct flow *flow, const struct node *node)
{
	if (node_is(node, "print_statement") && !node_is(node->first, "chevron") && node->first &&
	    !strchr("([+-*", flow->unit->text[node->first->start]))
		unit_error(flow->unit, node->start, "missing parentheses in call to 'print'");
	if (node_is(node, "return_statement") && node->scope->kind != SCOPE_FUNCTION)
		unit_error(flow->unit, node->start, "'return' outside function");
	if ((node_is(node, "break_statement") || node_is(node, "continue_statement")) && !node->loop)
		unit_error(flow->unit, node->start, "'break' or 'continue' outside loop");
}

static void declare_special(struct flow *flow, struct node *node)
{
	check_statement(flow, node);
	if (!node->first)
		return;
	if (node_is(node, "as_pattern") && node->last->role == ROLE_ALIAS) {
		scope_bind(node->last, STORE_LOCAL, node,
			   node_is(node->parent, "except_clause") ? node->parent : node->span);
	} else if (node_is(node, "as_pattern") || node_is(node, "splat_pattern")) {
		declare_capture(node->last);
	} else if (node_is(node, "delete_statement")) {
		scope_bind(node->first, STORE_DELETE, node, node);
	} else if (node_is(node, "keyword_pattern")) {
		node->first->kind = NODE_LABEL;
	} else if (node_is(node, "dotted_name")) {
		if (node->first == node->last && !node_is(node->parent, "class_pattern"))
			declare_capture(node->first);
		else
			label_all(node);
	} else if (node_is(node, "global_statement") || node_is(node, "nonlocal_statement")) {
		label_all(node);
		for (struct node *name = node->first; name; name = name->next) {
			name->scope = node->scope;
			scope_share(flow, name, *node->type == 'g');
		}
	}
}

static void declare(struct flow *flow, struct node *node)
{
	static void (*const declarers[NODE_SPECIAL + 1])(struct flow * flow, struct node * node) = {
		[NODE_FUNCTION] = declare_definition,	[NODE_CLASS] = declare_definition,
		[NODE_PARAMETERS] = declare_parameters, [NODE_COMPREHENSION] = declare_comprehension,
		[NODE_IMPORT] = declare_import,		[NODE_SPECIAL] = declare_special,
	};
	struct node *first = node->first;

	if (declarers[node->kind])
		declarers[node->kind](flow, node);
	/* `:=` binds outside its comprehension. A bare annotation binds nothing. */
	if (first && (node->kind == NODE_ASSIGN || node->kind == NODE_AUGMENT))
		scope_bind(first, STORE_HOISTED, node, node->last->role == ROLE_TYPE ? first : node->span);
	if (node->kind == NODE_EACH)
		scope_bind(node_child(node, ROLE_LEFT), STORE_LOCAL, node_child(node, ROLE_RIGHT) ?: node,
			   node_child(node, ROLE_BODY) ?: node->parent);
	if (first && (node->kind == NODE_MEMBER || node->kind == NODE_KEYWORD))
		(node->kind == NODE_MEMBER ? node->last : first)->kind = NODE_LABEL;
	if (node->kind == NODE_UNARY && flow->unit->text[node->start] == '*') /* see python_mask */
		node->kind = NODE_SPREAD;
	if (node->kind == NODE_CHOICE && first && first->next)
		first->next->role = ROLE_CONDITION;
}

static void spell(struct buf *out, const char *name, size_t length)
{
	AUTO_FREE char *folded = (char *)utf8proc_NFKC((const utf8proc_uint8_t *)name);

	buf_puts(out, folded ?: name);
}

static void unescape(struct flow *flow, const struct node *fragment, struct buf *out)
{
	const char *at = flow->unit->text + fragment->start, *end = flow->unit->text + fragment->end;
	bool raw = false, bytes = false, formatted = false;

	for (const char *prefix = flow->unit->text + fragment->parent->start; isalpha((unsigned char)*prefix); prefix++)
		*(strchr("rR", *prefix) ? &raw : strchr("bB", *prefix) ? &bytes : &formatted) = !strchr("uU", *prefix);
	while (at < end) {
		char byte = *at++;
		size_t taken;

		if (byte != '\\' || raw) {
			buf_putc(out, byte);
			at += formatted && (byte == '{' || byte == '}');
		} else if (*at == '\n') {
			at++;
		} else if ((taken = escape_decode(out, at, bytes ? "abfnrtv\\'\"x" : "abfnrtv\\'\"xuU"))) {
			at += taken;
		} else {
			buf_puts(out, *at == 'N' ? HOLE : "\\");
		}
	}
}

static const struct value *import(struct flow *flow, const struct node *at, const char *module, const struct atom *call)
{
	const struct value *value = flow->values.foreign, *package = NULL;
	AUTO_STRV struct strv names = { 0 };

	strv_split(&names, *module == '.' ? "" : module, ".:");
	for (size_t i = 0; i < names.count; i++) {
		/* In a statement each part is a file of the package, and never a module that the package imports. */
		if (i == 0)
			value = symbol_global(&flow->values, names.items[0]) ?: value;
		else if (call || value != flow->values.foreign)
			value = flow_member(flow, at, value, names.items[i]);
		package = package ?: value;
	}
	/* Whether `__import__` gives the module or its package depends on a further argument. */
	return call && call->row->detail ? JOIN(flow, value, package) : value;
}

static const char *dotted(struct flow *flow, const struct node *name)
{
	AUTO_BUF struct buf text = { 0 };

	if (!node_is(name, "dotted_name"))
		return flow_spelling(flow, name);
	for (const struct node *part = name->first; part; part = part->next)
		buf_printf(&text, "%s%s", flow_spelling(flow, part), part->next ? "." : "");
	return region_text(flow->unit->region, &text);
}

static void import_item(struct flow *flow, const struct node *item, const char *from)
{
	const struct node *target = imported_name(item);
	const char *name = dotted(flow, node_is(item, "aliased_import") ? item->first : item);
	const struct value *value;

	if (from) {
		value = *from == '.' ? flow->values.foreign
				     : flow_member(flow, item, import(flow, item, from, NULL), name);
		if (!policy_allows_import(flow->unit->analysis->policy, "python",
					  region_join(flow->unit->region, from, ".", name)))
			flow_permit_import(flow, item, from);
	} else {
		flow_permit_import(flow, item, name);
		value = import(flow, item, node_is(item, "aliased_import") ? name : flow_spelling(flow, target), NULL);
	}
	flow_assign(flow, target, value);
	/* An import that the code never seems to use is judged as a use. */
	if (!target->variable->read) {
		flow_mention(flow, item, value);
		flow_mention_module(flow, item, value);
	}
}

static void evaluate_import(struct flow *flow, const struct node *node)
{
	const struct node *source = node_child(node, ROLE_SOURCE);
	const char *from = source ? dotted(flow, source) : NULL;

	for (const struct node *item = node->first; item && !node_is(node, "future_import_statement");
	     item = item->next) {
		if (item->role == ROLE_NAME && imported_name(item)) {
			import_item(flow, item, from);
		} else if (from && node_is(item, "wildcard_import")) {
			const struct value *module = import(flow, item, from, NULL);

			flow_permit_import(flow, source, from);
			flow_open(flow, item, module);
			if (module && module->atom->members)
				unit_report(flow->unit, module->atom->members->rule, source->start, from);
		}
	}
}

static const struct value *evaluate(struct flow *flow, struct node *node)
{
	if (node->kind == NODE_IMPORT)
		evaluate_import(flow, node);
	else if (node_is(node, "as_pattern") && node->last && node->last->role == ROLE_ALIAS)
		flow_assign(flow, node->last, flow_value(flow, node->first));
	else if (node_is(node, "keyword_pattern") && node->first)
		flow_mention(flow, node,
			     flow_member(flow, node, flow->values.unknown, flow_spelling(flow, node->first)));
	return flow->values.unknown;
}

/* Code may ask about its own classes and functions, so long as that leads no further. */
static bool is_self_inspection(struct flow *flow, const struct node *at, const struct atom *owner, const char *name)
{
	if (at->kind != NODE_MEMBER)
		return false;
	if (text_equal(name, "__code__"))
		return at->parent->kind == NODE_MEMBER &&
		       text_starts_with(flow_spelling(flow, at->parent->last), "co_");
	return owner->kind == ATOM_FUNCTION ||
	       (at->first->kind == NODE_NAME && text_equal(at->first->variable->name, "cls") && at->scope->outermost &&
		at->scope->outermost->kind == NODE_CLASS);
}

static const struct value *member(struct flow *flow, const struct node *at, const struct atom *owner, const char *name)
{
	bool in_library = owner->kind == ATOM_SYMBOL || owner->kind == ATOM_FOREIGN;

	if (word_listed(name, "__subclasses__ __code__") && !is_self_inspection(flow, at, owner, name))
		unit_report(flow->unit, RULE_INTERNALS, at->kind == NODE_MEMBER ? at->last->start : at->start, name);
	if (text_equal(name, "__builtins__") || (in_library && text_equal(name, "__self__")))
		return symbol_global(&flow->values, "builtins");
	if (text_equal(name, "__globals__"))
		return symbol_global(&flow->values, "globals()");
	if (!in_library && word_listed(name, "__name__ __qualname__"))
		return value_make(&flow->values, ATOM_TEXT, HOLE_LOCAL);
	if (in_library && text_equal(name, "__dict__"))
		return &owner->alone;
	if (owner->kind == ATOM_SYMBOL && symbol_member(&flow->values, owner, name))
		return NULL;
	if (in_library && !owner->root && word_listed(name + (*name == '_'), passed_on))
		return symbol_global(&flow->values, name + (*name == '_'));
	return path_member(flow, owner, name);
}

void python_analyse(struct unit *unit)
{
	static const struct dialect python = {
		.symbols = python_symbols,
		.globals =
			"eval exec compile execfile breakpoint open getattr globals locals vars __import__ __builtins__ __loader__ __spec__ print len repr dir id hasattr isinstance issubclass callable",
		.common_words = "code commands profile trace site sh",
		.builtins =
			"__*__ *Error *Warning *Exception *ExceptionGroup Stop*Iteration *Exit KeyboardInterrupt Ellipsis NotImplemented abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map max memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip _",
		.declare = declare,
		.spell = spell,
		.unescape = unescape,
		.evaluate = evaluate,
		.member = member,
		.import = import,
	};

	flow_analyse(unit, &python, tree_parse(unit, tree_sitter_python(), types, python_mask(unit)));
}
