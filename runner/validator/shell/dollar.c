/* Reads expansions and substitutions. */
#include <ctype.h>

#include "validator/shell/builder.h"

static struct statement *read_substitution(struct parser *parser)
{
	/* A line break in here does not start the here-documents of the command around it. */
	struct heredoc *outer = TAKE(parser->pending);

	parser->substitutions++;

	struct statement *body = parse_sequence(parser);
	parser->substitutions--;
	if (parser->pending)
		unit_doubt(parser->unit, parser_place(parser),
			   "a here-document outlasts its substitution, which versions of Bash read differently");
	parser->pending = outer ?: parser->pending;
	parser_require(parser, parser_accept(parser, ")"));
	return body;
}

void read_process(struct builder *builder)
{
	struct part *part = builder_add_part(builder, PART_PROCESS, true);

	part->prefix = builder->parser->text[builder->parser->at++];
	parser_accept(builder->parser, "(");
	part->body = read_substitution(builder->parser);
}

/* Where the quote at this place is closed, past any that a backslash hides. If it is not, fails and returns 0. */
static uint32_t find_closing_quote(struct parser *parser)
{
	for (uint32_t at = parser->at + 1; at < parser->end; at += parser->text[at] == '\\' ? 2 : 1)
		if (parser->text[at] == parser->text[parser->at])
			return at;
	parser_fail_unclosed(parser, parser->at, parser->text[parser->at]);
	return 0;
}

void read_backquotes(struct builder *builder, enum quoting quoting)
{
	struct parser *parser = builder->parser;
	uint32_t end = find_closing_quote(parser);

	if (!end)
		return;

	struct parser inside = parser_for_copy(parser, end - parser->at);
	for (parser->at++; parser_peek(parser) && parser->at < end; parser->at++) {
		if (parser->text[parser->at] == '\\' &&
		    strchr(quoting == DOUBLE_QUOTED ? "$`\\\"" : "$`\\", parser->text[parser->at + 1]))
			parser->at++;
		parser_copy_byte(&inside, parser, parser->at);
	}
	parser->at = end + 1;
	builder_add_part(builder, PART_COMMAND, quoting != UNQUOTED)->body = parse_program(&inside);
}

/* `((a) | b)` is two subshells. It is arithmetic only if both parentheses close together. */
static bool closes_as_arithmetic(const struct parser *parser)
{
	uint32_t open = 0;
	char quote = '\0';

	for (uint32_t at = parser->at; at < parser->end; at++) {
		char byte = parser->text[at];

		if (byte == '\\' && quote != '\'')
			at++;
		else if (quote)
			quote = (char)(byte == quote ? '\0' : quote);
		else if (byte == '\'' || byte == '"' || byte == '`')
			quote = byte;
		else if (byte == '(')
			open++;
		else if (byte == ')' && open-- == 0)
			return parser->text[at + 1] == ')';
	}
	return true;
}

struct word *parse_arithmetic(struct parser *parser)
{
	uint32_t start = parser->at;

	if (!parser_accept(parser, "((") || !closes_as_arithmetic(parser)) {
		parser->at = start;
		return NULL;
	}

	struct word *word = parse_enclosed(parser, '(', ')', DOUBLE_QUOTED);
	parser_require(parser, parser_accept(parser, ")"));
	return word;
}

void escapes_decode(struct buf *out, const char *text, size_t length, const char *letters)
{
	for (const char *end = text + length; text < end; text++) {
		size_t zero = text_starts_with(text, "\\0") && text[2] >= '0' && text[2] <= '7' && strchr(letters, '0');
		size_t taken = *text == '\\' ? escape_decode(out, text + 1 + zero, letters) : 0;

		if (taken == 0)
			buf_putc(out, *text);
		text += taken + zero;
	}
}

static void read_ansi_quotes(struct builder *builder)
{
	struct parser *parser = builder->parser;
	AUTO_BUF struct buf text = { 0 };
	uint32_t end = find_closing_quote(parser);

	if (!end)
		return;
	escapes_decode(&text, parser->text + parser->at + 1, end - parser->at - 1, "abefnrtv\\'\"xuU");
	parser->at = end + 1;
	builder_add_text(builder, buf_text(&text), text.length, true);
}

static bool is_special_name(char byte)
{
	return byte && strchr("@*#?-$!", byte);
}

static const char *read_name(struct parser *parser, bool braced)
{
	AUTO_BUF struct buf name = { 0 };
	char next = parser_peek(parser);

	if (is_special_name(next) || (!braced && isdigit((unsigned char)next)))
		buf_putc(&name, parser->text[parser->at++]);
	else
		while (isalnum((unsigned char)(next = parser_peek(parser))) || next == '_')
			buf_putc(&name, parser->text[parser->at++]);
	return region_text(parser->unit->region, &name);
}

/* Bash finds the closing brace first, so a subscript cannot run past one. */
static bool subscript_closes(const struct parser *parser)
{
	uint32_t braces = 0;

	for (const char *at = parser->text + parser->at; at < parser->text + parser->end; at++) {
		if (*at == ']' && braces == 0)
			return true;
		if (*at == '}' && braces-- == 0)
			return false;
		braces += at[0] == '$' && at[1] == '{';
	}
	return false;
}

static void read_braced(struct parser *parser, struct part *part, enum quoting quoting)
{
	static const char *const operators[] = { ":-", ":=", ":+", ":?", "##", "%%", "//", "^^", ",,", "-",
						 "=",  "+",  "?",  "#",	 "%",  "/",  "^",  ",",	 ":",  "@" };

	if (strchr(" \t\n|", parser_peek(parser)) && parser_peek(parser))
		unit_doubt(parser->unit, parser_place(parser),
			   "newer versions of Bash run the text of `${ ...; }` as commands");
	if ((parser_peek(parser) == '#' || parser_peek(parser) == '!') && !parser_sees(parser, "#}") &&
	    !parser_sees(parser, "!}"))
		part->prefix = parser->text[parser->at++];
	part->text = parser_sees(parser, "$(") || parser_sees(parser, "${") || parser_sees(parser, "$'")
			     ? ""
			     : read_name(parser, true);
	if (parser_peek(parser) == '[' && subscript_closes(parser) && parser_accept(parser, "["))
		part->index = parse_enclosed(parser, '[', ']', DOUBLE_QUOTED);
	for (size_t i = 0; i < COUNT_OF(operators) && !*part->op; i++)
		if (parser_accept(parser, operators[i]))
			memcpy(part->op, operators[i], strlen(operators[i]));

	bool is_pattern = *part->op && strchr("#%/^,", *part->op);
	part->operand = parse_enclosed(parser, '\0', '}',
				       text_equal(part->op, ":") ? DOUBLE_QUOTED
				       : is_pattern		 ? UNQUOTED
								 : quoting);
}

static void read_expansion(struct builder *builder, enum quoting quoting)
{
	struct parser *parser = builder->parser;
	struct part *part = builder_add_part(builder, PART_ARITHMETIC, quoting != UNQUOTED);

	if (parser_accept(parser, "[")) {
		part->operand = parse_enclosed(parser, '[', ']', DOUBLE_QUOTED);
	} else if (parser_accept(parser, "{")) {
		part->kind = PART_PARAMETER;
		read_braced(parser, part, quoting);
	} else if (parser_peek(parser) != '(') {
		part->kind = PART_PARAMETER;
		part->text = read_name(parser, false);
	} else if (!(part->operand = parse_arithmetic(parser))) {
		parser_accept(parser, "(");
		part->kind = PART_COMMAND;
		part->body = read_substitution(parser);
	}
}

void read_dollar(struct builder *builder, enum quoting quoting, bool quotes_apply)
{
	struct parser *parser = builder->parser;

	parser->at++;

	char next = parser_peek(parser);
	if (next == '\'' && quotes_apply) {
		read_ansi_quotes(builder);
	} else if (next == '"' && quotes_apply) {
		return;
	} else if (next && (strchr("({[_", next) || is_special_name(next) || isalnum((unsigned char)next))) {
		if (parser_descend(parser))
			read_expansion(builder, quoting);
		parser->depth--;
	} else {
		builder_add_text(builder, "$", 1, quoting != UNQUOTED);
	}
}
