#include <ctype.h>

#include "validator/shell/parser.h"

static const char closers[] = "then elif else fi do done esac }";
static const char openers[] = "if for select while until case { [[";
static const char declarers[] = "declare typeset local export readonly alias eval let";

static struct statement *parse_command(struct parser *parser);

static struct statement *start_statement(struct parser *parser, enum statement_kind kind)
{
	struct statement *statement = PARSER_NEW(parser, statement);

	parser_peek(parser);
	statement->kind = kind;
	statement->at = parser_place(parser);
	return statement;
}

/* Returns the new end of the list. */
static struct statement **add(struct statement **tail, struct statement *statement)
{
	*tail = statement;
	return &statement->next;
}

static void expect(struct parser *parser, const char *token)
{
	parser_skip_blanks(parser);
	parser_require(parser, parser_accept(parser, token));
}

static struct word *expect_any_word(struct parser *parser)
{
	parser_skip_blanks(parser);
	parser_require(parser, parser_sees_word_start(parser));
	return parse_word(parser, WORD_PLAIN);
}

static void count_branch(struct parser *parser)
{
	if (parser_measures(parser))
		quality_branch(&parser->unit->quality);
}

static struct statement *parse_body(struct parser *parser, const char *closer)
{
	struct statement *body = parse_sequence(parser);

	parser_require(parser, body->children);
	parser_require(parser, !closer || parser_accept_word(parser, closer));
	return body;
}

static void parse_if(struct parser *parser, struct statement *statement)
{
	struct statement **tail = &statement->children;

	statement->kind = STATEMENT_BRANCHES;
	do {
		count_branch(parser);
		tail = add(tail, parse_body(parser, "then"));
		tail = add(tail, parse_body(parser, NULL));
	} while (parser_accept_word(parser, "elif"));
	if (parser_accept_word(parser, "else"))
		add(tail, parse_body(parser, NULL));
	parser_require(parser, parser_accept_word(parser, "fi"));
}

static void parse_while(struct parser *parser, struct statement *statement)
{
	count_branch(parser);
	statement->kind = STATEMENT_WHILE;
	statement->children = parse_body(parser, "do");
	statement->children->next = parse_body(parser, "done");
}

static void parse_for(struct parser *parser, struct statement *statement)
{
	struct word **tail = &statement->words;

	count_branch(parser);
	statement->kind = STATEMENT_FOR;
	parser_skip_blanks(parser);
	statement->words = parse_arithmetic(parser);
	if (!statement->words) {
		statement->name = word_literal(parser->unit->region, expect_any_word(parser)) ?: "";
		parser_skip_lines(parser);
		if (parser_accept_word(parser, "in"))
			for (parser_skip_blanks(parser); parser_sees_word_start(parser); parser_skip_blanks(parser))
				tail = &(*tail = parse_word(parser, WORD_PLAIN))->next;
		else
			statement->words = shell_parse_template(parser->unit, "$@", statement->at);
	}
	parser_skip_blanks(parser);
	parser_accept(parser, ";");
	parser_skip_lines(parser);

	bool braced = parser_accept_word(parser, "{");
	parser_require(parser, braced || parser_accept_word(parser, "do"));
	statement->children = parse_body(parser, braced ? "}" : "done");
}

static void parse_case(struct parser *parser, struct statement *statement)
{
	struct statement *subject = start_statement(parser, STATEMENT_WORDS),
			 **tail = add(&statement->children, subject);
	struct word *last = subject->words = expect_any_word(parser);
	bool more = true;

	statement->kind = STATEMENT_BRANCHES;
	parser_skip_lines(parser);
	parser_require(parser, parser_accept_word(parser, "in"));
	for (parser_skip_lines(parser); more && parser_peek(parser) && !parser_sees_word(parser, "esac");
	     parser_skip_lines(parser)) {
		if (!parser_sees(parser, "*)"))
			count_branch(parser);
		parser_accept(parser, "(");
		do {
			last = last->next = expect_any_word(parser);
			parser_skip_blanks(parser);
		} while (parser_accept(parser, "|"));
		expect(parser, ")");
		tail = add(tail, parse_sequence(parser));
		more = parser_accept(parser, ";;&") || parser_accept(parser, ";;") || parser_accept(parser, ";&");
	}
	parser_require(parser, parser_accept_word(parser, "esac"));
}

static bool parse_control(struct parser *parser, struct statement *statement)
{
	static const struct {
		const char *keyword;
		void (*parse)(struct parser *parser, struct statement *statement);
	} controls[] = {
		{ "if", parse_if },   { "while", parse_while }, { "until", parse_while },
		{ "for", parse_for }, { "select", parse_for },	{ "case", parse_case },
	};
	int nesting = parser_measures(parser);

	for (size_t i = 0; i < COUNT_OF(controls); i++) {
		if (!parser_accept_word(parser, controls[i].keyword))
			continue;
		statement->name = controls[i].parse == parse_while ? controls[i].keyword : NULL;
		quality_nest(&parser->unit->quality, nesting);
		controls[i].parse(parser, statement);
		quality_nest(&parser->unit->quality, -nesting);
		return true;
	}
	return false;
}

static bool sees_compound(struct parser *parser)
{
	return parser_peek(parser) == '(' || parser_sees_word(parser, openers);
}

static struct statement *parse_compound(struct parser *parser)
{
	struct statement *statement = start_statement(parser, STATEMENT_WORDS);

	if (parser_accept_word(parser, "{")) {
		statement = parse_body(parser, "}");
	} else if (parser_accept_word(parser, "[[")) {
		statement->words = parse_test(parser);
	} else if (!parse_control(parser, statement) && !(statement->words = parse_arithmetic(parser))) {
		expect(parser, "(");
		statement->kind = STATEMENT_SUBSHELL;
		statement->children = parse_body(parser, NULL);
		expect(parser, ")");
	}
	parser_skip_blanks(parser);
	for (struct redirect **tail = &statement->redirects; (*tail = parse_redirect(parser)); tail = &(*tail)->next)
		parser_skip_blanks(parser);
	return statement;
}

static void parse_function_body(struct parser *parser, struct statement *function, const struct word *name)
{
	bool measures = parser_measures(parser);

	function->kind = STATEMENT_FUNCTION;
	function->name = word_literal(parser->unit->region, name) ?: "";
	function->words = NULL;
	parser_skip_lines(parser);
	if (measures)
		quality_enter_function(&parser->unit->quality, function->at, true, false);
	function->children = parse_compound(parser);
	if (measures)
		quality_leave_function(&parser->unit->quality, parser->at);
}

static struct statement *parse_function(struct parser *parser)
{
	struct statement *function = start_statement(parser, STATEMENT_FUNCTION);

	parser_accept(parser, "function");

	struct word *name = expect_any_word(parser);
	parser_skip_blanks(parser);

	uint32_t start = parser->at;
	bool opens = parser_accept(parser, "(");
	parser_skip_blanks(parser);
	if (!opens || !parser_accept(parser, ")"))
		parser->at = start;
	parse_function_body(parser, function, name);
	return function;
}

static struct statement *parse_simple(struct parser *parser)
{
	struct statement *statement = start_statement(parser, STATEMENT_SIMPLE);
	struct redirect **redirects = &statement->redirects;
	struct word **words = &statement->words;
	enum word_place place = WORD_LEADING;

	for (;; parser_skip_blanks(parser)) {
		if ((*redirects = parse_redirect(parser))) {
			redirects = &(*redirects)->next;
			continue;
		}
		if (!parser_sees_word_start(parser))
			break;

		bool declares = place == WORD_LEADING && parser_sees_word(parser, declarers);
		*words = parse_word(parser, place);
		if (place == WORD_LEADING && !(*words)->assigns)
			place = declares ? WORD_DECLARED : WORD_PLAIN;
		words = &(*words)->next;
	}

	struct word *first = statement->words;
	parser_require(parser, first || statement->redirects);
	if (first && !first->next && !first->assigns && !statement->redirects && parser_accept(parser, "(")) {
		expect(parser, ")");
		parse_function_body(parser, statement, first);
	}
	return statement;
}

static struct statement *parse_coprocess(struct parser *parser)
{
	struct statement *statement = start_statement(parser, STATEMENT_SUBSHELL);

	parser_skip_blanks(parser);

	uint32_t start = parser->at;
	while (!sees_compound(parser) && parser->at == start && isalpha((unsigned char)parser_peek(parser))) {
		while (isalnum((unsigned char)parser_peek(parser)) || parser_peek(parser) == '_')
			parser->at++;
		parser_skip_blanks(parser);
	}
	if (!sees_compound(parser))
		parser->at = start;
	statement->children = parse_command(parser);
	return statement;
}

static struct statement *parse_command(struct parser *parser)
{
	struct statement *statement;

	if (!parser->late && (parser_sees(parser, "```") || parser_sees(parser, "~~~")))
		unit_reject(parser->unit, parser_place(parser), FENCE_MESSAGE);
	parser_require(parser, !parser_sees_word(parser, closers) && !parser_sees_word(parser, "in ]] !"));
	if (!parser_descend(parser))
		statement = start_statement(parser, STATEMENT_WORDS);
	else if (sees_compound(parser))
		statement = parse_compound(parser);
	else if (parser_sees_word(parser, "function"))
		statement = parse_function(parser);
	else if (parser_accept_word(parser, "coproc"))
		statement = parse_coprocess(parser);
	else
		statement = parse_simple(parser);
	parser->depth--;
	return statement;
}

/* `!(x)` counts as a negated subshell, which it is unless `extglob` is on. */
static bool skip_modifiers(struct parser *parser)
{
	bool any = false;

	for (;; any = true, parser_skip_blanks(parser)) {
		if (parser_accept_word(parser, "!"))
			continue;
		if (!parser_accept_word(parser, "time"))
			return any;
		parser_skip_blanks(parser);
		parser_accept_word(parser, "-p");
		parser_skip_blanks(parser);
		parser_accept_word(parser, "--");
	}
}

static struct statement *group(struct parser *parser, enum statement_kind kind, struct statement *first)
{
	if (!first->next)
		return first;

	struct statement *group = start_statement(parser, kind);
	group->children = first;
	return group;
}

static struct statement *parse_pipeline(struct parser *parser)
{
	if (skip_modifiers(parser) && strchr(";\n", parser_peek(parser)))
		return start_statement(parser, STATEMENT_WORDS);

	struct statement *first = parse_command(parser), *last = first;
	while (!parser_sees(parser, "||") && (parser_accept(parser, "|&") || parser_accept(parser, "|"))) {
		parser_skip_lines(parser);
		last = last->next = parse_command(parser);
	}
	return group(parser, STATEMENT_PIPELINE, first);
}

static struct statement *parse_and_or(struct parser *parser)
{
	struct statement *first = parse_pipeline(parser), *last = first;

	for (bool or ; (or = parser_accept(parser, "||")) || parser_accept(parser, "&&");) {
		parser->unit->quality.has_error_handling |= or ;
		count_branch(parser);
		parser_skip_lines(parser);
		last = last->next = parse_pipeline(parser);
	}
	return group(parser, STATEMENT_BRANCHES, first);
}

static bool sees_case_end(struct parser *parser)
{
	return parser_sees(parser, ";;") || parser_sees(parser, ";&");
}

struct statement *parse_sequence(struct parser *parser)
{
	struct statement *sequence = start_statement(parser, STATEMENT_SEQUENCE), **tail = &sequence->children;

	for (;;) {
		parser_skip_lines(parser);
		if (strchr(")", parser_peek(parser)) || sees_case_end(parser) || parser_sees_word(parser, closers))
			return sequence;

		struct statement *statement = parse_and_or(parser);
		tail = add(tail, statement);
		statement->background = parser_accept(parser, "&");
		if (!statement->background && parser_peek(parser) != '\n' &&
		    (sees_case_end(parser) || !parser_accept(parser, ";")))
			return sequence;
	}
}

struct statement *parse_program(struct parser *parser)
{
	struct statement *program = parse_sequence(parser);

	parser_require(parser, !parser_peek(parser));
	parse_heredocs(parser);
	return program;
}

struct statement *shell_parse(struct unit *unit)
{
	return parse_program(&(struct parser){ .unit = unit, .text = unit->text, .end = unit->length });
}

static struct parser late_parser(struct unit *unit, const char *text, uint32_t at)
{
	return (struct parser){ .unit = unit, .text = text, .end = (uint32_t)strlen(text), .pin = at, .late = true };
}

struct statement *shell_parse_code(struct unit *unit, const char *text, uint32_t at)
{
	struct parser parser = late_parser(unit, text, at);

	parser.tentative = !is_known(text);

	struct statement *program = parse_program(&parser);
	if (!parser.failed || !parser.tentative)
		return program;

	/* Scripts quote a value in pieces, and a hole may hold the closing quote. Without quotes, all of it is code. */
	parser = late_parser(unit, region_replace(unit->region, text, "'", HOLE_LOCAL, SIZE_MAX), at);
	return parse_program(&parser);
}

struct word *shell_parse_template(struct unit *unit, const char *text, uint32_t at)
{
	struct parser parser = late_parser(unit, text, at);

	return parse_template(&parser);
}
