/* JavaScript's scopes, modules, strings and ways to the Function constructor. */
#include <ctype.h>

#include "validator/tree/flow.h"

const TSLanguage *tree_sitter_javascript(void);

static const struct node_type types[] = {
	{ "identifier shorthand_property_identifier shorthand_property_identifier_pattern", NODE_NAME },
	{ "property_identifier private_property_identifier", NODE_LABEL },
	{ "member_expression", NODE_MEMBER },
	{ "subscript_expression", NODE_INDEX },
	{ "call_expression", NODE_CALL },
	{ "new_expression", NODE_CALL, CONSTRUCTS },
	{ "arguments", NODE_ARGUMENTS },
	{ "string template_string", NODE_STRING },
	{ "string_fragment escape_sequence", NODE_FRAGMENT },
	{ "template_substitution", NODE_INTERPOLATION },
	{ "number", NODE_NUMBER },
	{ "true", NODE_TRUE },
	{ "array array_pattern", NODE_LIST },
	{ "object object_pattern", NODE_OBJECT },
	{ "pair pair_pattern", NODE_PAIR },
	{ "spread_element rest_pattern", NODE_SPREAD },
	{ "assignment_pattern object_assignment_pattern", NODE_DEFAULT, BRANCHES },
	{ "optional_chain", NODE_OTHER, BRANCHES },
	{ "binary_expression", NODE_BINARY },
	{ "unary_expression", NODE_UNARY },
	{ "ternary_expression", NODE_CHOICE, BRANCHES },
	{ "parenthesized_expression sequence_expression await_expression computed_property_name", NODE_PASS, DIRECT },
	{ "assignment_expression variable_declarator", NODE_ASSIGN, DIRECT },
	{ "augmented_assignment_expression", NODE_AUGMENT },
	{ "expression_statement", NODE_STATEMENT, DIRECT },
	{ "variable_declaration lexical_declaration using_declaration", NODE_OTHER, DIRECT },
	{ "program", NODE_BLOCK },
	{ "statement_block", NODE_BLOCK, SCOPES },
	{ "function_declaration generator_function_declaration", NODE_FUNCTION, DECLARES },
	{ "function_expression generator_function arrow_function method_definition", NODE_FUNCTION },
	{ "class_static_block field_definition", NODE_FUNCTION, UNMEASURED },
	{ "class_declaration", NODE_CLASS, DECLARES },
	{ "class", NODE_CLASS },
	{ "formal_parameters", NODE_PARAMETERS },
	{ "for_in_statement", NODE_EACH, BRANCHES | NESTS | LOOPS | SCOPES },
	{ "for_statement", NODE_OTHER, BRANCHES | NESTS | LOOPS | SCOPES },
	{ "while_statement do_statement", NODE_OTHER, BRANCHES | NESTS | LOOPS },
	{ "if_statement", NODE_OTHER, BRANCHES | NESTS },
	{ "switch_case", NODE_OTHER, BRANCHES },
	{ "switch_body", NODE_OTHER, NESTS | SCOPES },
	{ "try_statement", NODE_OTHER, NESTS },
	{ "catch_clause", NODE_OTHER, BRANCHES | HANDLES | SCOPES },
	{ "import_statement export_statement", NODE_IMPORT, DIRECT },
	{ "this import meta_property with_statement regex", NODE_SPECIAL },
	{ "jsx_element jsx_self_closing_element decorator", NODE_FOREIGN },
	{ "comment hash_bang_line", NODE_COMMENT },
	{ 0 },
};

/* Members that are functions on any object that has them. */
static const char common_methods[] =
	"constructor toString valueOf hasOwnProperty map filter forEach reduce sort slice concat join push find call apply bind then";

static void declare_definition(struct flow *flow, struct node *node)
{
	scope_open(flow, node, node->kind == NODE_FUNCTION ? SCOPE_FUNCTION : SCOPE_BLOCK);
	for (struct node *child = node->first; child; child = child->next) {
		bool is_name = child->role == ROLE_NAME && child->kind == NODE_NAME;

		if (is_name)
			scope_bind(child, STORE_LOCAL, node, node->span);
		if (child->role == ROLE_PARAMETER)
			scope_bind_parameter(child, node);
		/* A computed key is worked out around its method, and a declaration is named there. */
		if (node_is(child, "computed_property_name") || (is_name && (node->traits & DECLARES)))
			child->scope = node->scope;
	}
}

static bool is_imported_name(const struct node *name)
{
	return name->kind == NODE_NAME && (name == name->parent->last || node_is(name->parent, "import_clause"));
}

static void declare_import(struct node *node)
{
	bool imports = node_is(node, "import_statement");

	if (!imports && !node_child(node, ROLE_SOURCE) && !node_is(node->first, "export_clause"))
		return;
	for (struct node *part = node->first; node_contains(node, part ? part->start : UINT32_MAX);
	     part = node_following(part)) {
		if (imports && is_imported_name(part))
			scope_bind(part, STORE_LOCAL, node, node->span);
		else if (part->kind == NODE_NAME)
			part->kind = NODE_LABEL;
	}
}

static bool starts_line(const struct unit *unit, uint32_t at)
{
	while (at > 0 && (unit->text[at - 1] == ' ' || unit->text[at - 1] == '\t'))
		at--;
	return at == 0 || unit->text[at - 1] == '\n';
}

static bool surely_ends_statement(const struct unit *unit, const struct node *statement)
{
	return unit->text[statement->end - 1] == ';' || (statement->traits & DECLARES) ||
	       statement->kind == NODE_BLOCK || (statement->last && statement->last->kind == NODE_BLOCK);
}

/* Outside async functions and generators, `await` and `yield` are names. */
static bool is_name_or_keyword_before_slash(const struct unit *unit, const struct node *node)
{
	const char *text = unit->text + node->start;

	if (node_is(node, "await_expression") || node_is(node, "yield_expression"))
		return node->first && unit->text[node->first->start] == '/';
	return node->kind == NODE_NAME && node->end - node->start == strlen("await") &&
	       (text_starts_with(text, "await") || text_starts_with(text, "yield")) && node == node->parent->first &&
	       *node->parent->op == '/';
}

static bool has_doubtful_slash(const struct unit *unit, const struct node *node)
{
	if (node->next && node->next->kind == NODE_STATEMENT && unit->text[node->next->start] == '/' &&
	    node->role == ROLE_NONE)
		return !surely_ends_statement(unit, node);
	if (node_is(node, "arrow_function") && node == node->parent->first)
		return *node->parent->op == '/';
	return is_name_or_keyword_before_slash(unit, node);
}

/* A script reads `<!--` anywhere, and `-->` at the start of a line, as a comment. */
static bool has_doubtful_comment(const struct unit *unit, const struct node *node)
{
	const char *text = unit->text + node->start;

	if (node_is(node, "html_comment"))
		return *text == '-' && !starts_line(unit, node->start);
	if (node_is(node, "update_expression"))
		return unit->text[node->end] == '>' && node->first &&
		       memchr(unit->text + node->first->end, '\n', node->end - node->first->end);
	return node->kind == NODE_UNARY && node->start > 0 && text_starts_with(text - 1, "<!--");
}

static void declare(struct flow *flow, struct node *node)
{
	if (has_doubtful_slash(flow->unit, node))
		unit_doubt(flow->unit, node->start, "a slash here may divide, or may begin a regular expression");
	if (has_doubtful_comment(flow->unit, node))
		unit_doubt(flow->unit, node->start, "a script may read an HTML comment here");
	if (node->kind == NODE_STRING && text_starts_with(flow->unit->text + node->start, "```") &&
	    starts_line(flow->unit, node->start))
		unit_reject(flow->unit, node->start, FENCE_MESSAGE);
	if (node->traits & SCOPES) {
		scope_open(flow, node, node->parent->kind == NODE_FUNCTION ? SCOPE_BODY : SCOPE_BLOCK);
		scope_bind_parameter(node_child(node, ROLE_PARAMETER), node);
	}
	if (node->kind == NODE_FUNCTION || node->kind == NODE_CLASS)
		declare_definition(flow, node);
	if (node->kind == NODE_IMPORT)
		declare_import(node);
	for (struct node *each = node->first; each && node->kind == NODE_PARAMETERS; each = each->next)
		scope_bind_parameter(each, node->parent);
	if (node->kind == NODE_ASSIGN || node->kind == NODE_AUGMENT)
		scope_bind(node->first,
			   !node_is(node, "variable_declarator") ? STORE_EXISTING
			   : *node->parent->op			 ? STORE_LOCAL
								 : STORE_HOISTED,
			   node, node->first == node->last ? node : node->span);
	if (node->kind == NODE_EACH)
		scope_bind(node_child(node, ROLE_LEFT),
			   word_listed(node->op, "in of") ? STORE_EXISTING
			   : text_equal(node->op, "var")  ? STORE_HOISTED
							  : STORE_LOCAL,
			   node_child(node, ROLE_RIGHT) ?: node, node_child(node, ROLE_BODY) ?: node);
}

static void append_unescaped(struct buf *out, const char *at, size_t length)
{
	for (const char *end = at + length; at < end;) {
		if (*at != '\\') {
			buf_putc(out, *at++);
			continue;
		}

		size_t taken = escape_decode(out, ++at, "bfnrtv\\'\"xu");
		/* A backslash before a line break stands for nothing, and before any other character for that. */
		at += taken
			      ?: *at == '\n'						    ? 1
			 : text_starts_with(at, "\u2028") || text_starts_with(at, "\u2029") ? 3
											    : 0;
	}
}

static void unescape(struct flow *flow, const struct node *fragment, struct buf *out)
{
	append_unescaped(out, flow->unit->text + fragment->start, fragment->end - fragment->start);
}

static const struct value *import(struct flow *flow, const struct node *at, const char *module, const struct atom *call)
{
	if (word_matches(module, "[dD][aA][tT][aA]:*"))
		unit_report(flow->unit, RULE_DYNAMIC_EVAL, at->start, "import of a data: URL");
	if (word_matches(module, "http:* https:*"))
		unit_report(flow->unit, RULE_DOWNLOAD_AND_RUN, at->start, "import of a URL");
	if (text_ends_with(module, ".node"))
		unit_report(flow->unit, RULE_NATIVE_CODE, at->start, module);
	module += text_starts_with(module, "node:") ? strlen("node:") : 0;
	return symbol_global(&flow->values, module) ?: flow->values.foreign;
}

static const char *name_or_string(struct flow *flow, const struct node *node)
{
	return node->kind == NODE_STRING ? value_text(node->value) : flow_spelling(flow, node);
}

static void evaluate_import(struct flow *flow, const struct node *node, const struct node *source)
{
	const struct value *module = import(flow, source, value_text(source->value), NULL);

	flow_permit_import(flow, source, value_text(source->value));
	flow_mention(flow, source, module);
	for (const struct node *part = node->first; part && part != source; part = node_following(part)) {
		const struct value *value = module;

		if (node_is(part, "export_specifier") && part->first)
			flow_mention(flow, part, flow_member(flow, part, module, name_or_string(flow, part->first)));
		if (part->kind != NODE_NAME)
			continue;
		/* `{default as name}` has no node for its first word. */
		if (node_is(part->parent, "import_specifier") && part->parent->first->role == ROLE_NAME)
			value = flow_member(flow, part, module, name_or_string(flow, part->parent->first));
		flow_assign(flow, part, value);
		if (!part->variable->read)
			flow_mention(flow, part, value);
	}
}

/* Whether `this` may be the global object: in a function that is called plainly, or for a member at the top. */
static bool is_global_this(const struct flow *flow, const struct node *node)
{
	const struct scope *scope = node->scope->function;

	while (node_is(scope->node, "arrow_function"))
		scope = scope->outer->function;
	if (scope == flow->module)
		return node->parent->kind == NODE_MEMBER || node->parent->kind == NODE_INDEX;

	const struct node *function = scope->node;
	const struct variable *name = scope->kind == SCOPE_FUNCTION ? function_variable(function) : NULL;
	if (name && name->calls && !(name->calls->call->traits & CONSTRUCTS))
		return node->parent->kind != NODE_ARGUMENTS &&
		       (node->parent->kind != NODE_INDEX || node_is_called(node->parent));
	if (function->parent->kind == NODE_PASS)
		function = function->parent;
	return node_is_called(function) && !(function->parent->traits & CONSTRUCTS);
}

static const struct value *evaluate(struct flow *flow, struct node *node)
{
	const struct node *source = node->kind == NODE_IMPORT ? node_child(node, ROLE_SOURCE) : NULL;

	if (source)
		evaluate_import(flow, node, source);
	if (node_is(node, "with_statement"))
		flow_open(flow, node, flow_value(flow, node->first));
	if (node_is(node, "import"))
		return symbol_global(&flow->values, "import");
	if (node_is(node, "meta_property") && flow->unit->text[node->start] == 'i')
		return symbol_global(&flow->values, "import.meta");
	if (node_is(node, "this") && is_global_this(flow, node))
		return symbol_global(&flow->values, "globalThis");
	return flow->values.unknown;
}

/* No class can be called without `new`, so `x.constructor(text)` is for when x is a function. */
static bool is_constructor_called(const struct node *at)
{
	const struct node *call = at->parent;

	return node_is_called(at) && at->first && !node_is(at->first, "this") && call->last->first &&
	       (!(call->traits & CONSTRUCTS) || node_is_called(call));
}

static const struct value *member(struct flow *flow, const struct node *at, const struct atom *owner, const char *name)
{
	bool in_library = owner->kind == ATOM_SYMBOL && !owner->root;

	/* A script is the body of a function, whose arguments are `exports`, `require` and `module`. */
	if (in_library && text_equal(owner->text, "arguments") && at->scope->function == flow->module &&
	    word_listed(name, "1 2"))
		return symbol_global(&flow->values, *name == '1' ? "require" : "module");

	if (owner->kind == ATOM_SYMBOL && symbol_member(&flow->values, owner, name) && !owner->members)
		return NULL;
	if (text_equal(name, "constructor") &&
	    (in_library || owner->kind == ATOM_FOREIGN || owner->kind == ATOM_FUNCTION || is_constructor_called(at)))
		return symbol_global(&flow->values, "Function");
	if (text_equal(name, "constructor") && owner->kind == ATOM_UNKNOWN && !node_is(at->first, "this"))
		return symbol_global(&flow->values, "constructor");
	if (owner->kind == ATOM_FUNCTION && text_equal(name, "caller"))
		return symbol_global(&flow->values, "arguments.callee.caller");
	if (owner->kind == ATOM_SYMBOL && text_equal(name, "default"))
		return &owner->alone;
	if (text_equal(name, "prototype") && owner->kind != ATOM_UNKNOWN)
		return text_equal(owner->text, "Function") ? flow->values.function : flow->values.unknown;
	if (in_library || owner->kind == ATOM_NETWORK || owner->kind == ATOM_PROCESS)
		return NULL;
	if (word_listed(name, common_methods) || (owner->kind == ATOM_FUNCTION && text_equal(name, "__proto__")))
		return flow->values.function;
	/* Any other member of a string or an array is a method too. */
	if (owner->kind >= ATOM_TEXT && isalpha((unsigned char)*name) && !text_equal(name, "length"))
		return flow->values.function;
	return NULL;
}

/* Rewrites valid code that the grammar cannot read, keeping every place. Returns whether there was any. */
static bool mend(struct node *root, char *text)
{
	bool any = false;

	for (const struct node *node = root; node; node = node_following(node)) {
		char *after = text + node->end, *next = after + strspn(after, " \t\n");

		/* A line that begins with `[` after `() => {...}` is a new statement, and not an index. */
		if (node->kind == NODE_BLOCK && node_is(node->parent, "arrow_function") && *after == '\n' &&
		    *next == '[') {
			*after = ';';
			any = true;
		}
		/* The attributes of `export ... from "x" with {...}` become an assignment to nothing. */
		size_t word = text_starts_with(next, "with") ? 4 : text_starts_with(next, "assert") ? 6 : 0;
		if (node_is(node, "string") && word && next[word + strspn(next + word, " ")] == '{') {
			memcpy(next, ";[]=  ", word);
			any = true;
		}
	}
	return any;
}

static struct node *parse(struct unit *unit)
{
	struct node *root = tree_parse(unit, tree_sitter_javascript(), types, unit->text);
	char *mended = unit->error.message ? region_copy(unit->region, unit->text, unit->length) : NULL;

	if (!mended || !mend(root, mended))
		return root;
	unit->error.message = NULL;
	return tree_parse(unit, tree_sitter_javascript(), types, mended);
}

void javascript_analyse(struct unit *unit)
{
	static const struct dialect javascript = {
		.symbols = javascript_symbols,
		.index_is_member = true,
		.globals =
			"eval Function require module process globalThis global arguments setTimeout setInterval fetch WebAssembly Reflect Object",
		.common_words = "test ws ffi",
		.builtins =
			"*Error *Array *Stream *Event *Controller *Observer Weak* Abort* Text*coder URL* Message* ArrayBuffer SharedArrayBuffer Atomics BigInt Blob Boolean BroadcastChannel Buffer DataView Date DOMException EventTarget File FinalizationRegistry FormData Function Headers Infinity Intl Iterator JSON Map Math NaN Number Object Promise Proxy Reflect RegExp Request Response Set String Symbol WebAssembly WebSocket __dirname __filename arguments atob await btoa clearImmediate clearInterval clearTimeout console crypto ??codeURI* escape eval exports fetch global globalThis isFinite isNaN module navigator parseFloat parseInt performance process queueMicrotask require setImmediate setInterval setTimeout structuredClone undefined unescape",
		.declare = declare,
		.spell = append_unescaped,
		.unescape = unescape,
		.evaluate = evaluate,
		.member = member,
		.import = import,
	};
	size_t shebang = text_starts_with(unit->text, "#!") ? strcspn(unit->text, "\n") : 0;

	if (memmem(unit->text, shebang, "\u2028", 3) || memmem(unit->text, shebang, "\u2029", 3))
		unit_doubt(unit, 0, "the first line holds a line separator, where the interpreter ends it");
	flow_analyse(unit, &javascript, parse(unit));
}
