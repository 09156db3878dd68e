#include <ctype.h>

#include "validator/shell/builder.h"

struct builder builder_start(struct parser *parser)
{
	struct word *word = PARSER_NEW(parser, word);

	word->at = parser_place(parser);
	return (struct builder){ parser, word, &word->parts };
}

static struct part *link_part(struct builder *builder, enum part_kind kind, bool quoted)
{
	struct part *part = *builder->tail = PARSER_NEW(builder->parser, part);

	builder->tail = &part->next;
	part->kind = kind;
	part->quoted = quoted;
	return part;
}

static void flush_text(struct builder *builder)
{
	if (builder->has_text)
		link_part(builder, PART_TEXT, builder->quoted)->text =
			region_text(builder->parser->unit->region, &builder->text);
	builder->has_text = false;
	buf_truncate(&builder->text, 0);
}

void builder_add_text(struct builder *builder, const char *bytes, size_t length, bool quoted)
{
	if (quoted != builder->quoted)
		flush_text(builder);
	builder->quoted = quoted;
	builder->has_text = true;
	buf_append(&builder->text, bytes, length);
}

struct part *builder_add_part(struct builder *builder, enum part_kind kind, bool quoted)
{
	flush_text(builder);
	return link_part(builder, kind, quoted);
}

struct word *builder_finish(struct builder *builder)
{
	flush_text(builder);
	buf_free(&builder->text);
	return builder->word;
}

static void take_byte(struct builder *builder, bool quoted)
{
	builder_add_text(builder, builder->parser->text + builder->parser->at++, 1, quoted);
}

static void read_backslash(struct builder *builder, enum quoting quoting)
{
	struct parser *parser = builder->parser;
	bool escapes = parser->at + 1 < parser->end;

	if (escapes &&
	    (quoting == UNQUOTED || strchr(quoting == IN_TEMPLATE ? "$`\\" : "$`\\\"", parser->text[parser->at + 1])))
		parser->at++;
	else if (escapes)
		take_byte(builder, true);
	take_byte(builder, true);
}

/* In arithmetic and in "${x:-...}", single quotes hide a closing bracket but not a substitution. */
static void read_single_quotes(struct builder *builder, enum quoting quoting)
{
	struct parser *parser = builder->parser, inside = *parser;
	const char *start = parser->text + parser->at + 1, *end = memchr(start, '\'', parser->end - parser->at - 1);

	if (!end) {
		parser_fail_unclosed(parser, parser->at, '\'');
		return;
	}
	parser->at = (uint32_t)(end + 1 - parser->text);
	if (quoting == UNQUOTED) {
		builder_add_text(builder, start, (size_t)(end - start), true);
		return;
	}
	inside.end = parser->at;
	inside.late = true;
	inside.pending = NULL;
	flush_text(builder);
	for (*builder->tail = parse_template(&inside)->parts; *builder->tail;)
		builder->tail = &(*builder->tail)->next;
}

static void read_piece(struct builder *builder, enum quoting quoting, bool quotes_apply);

static void read_double_quotes(struct builder *builder)
{
	struct parser *parser = builder->parser;
	uint32_t start = parser->at++;

	if (parser_peek(parser) == '"')
		builder_add_text(builder, "", 0, true);
	while (parser_peek(parser) && parser_peek(parser) != '"')
		read_piece(builder, DOUBLE_QUOTED, false);
	if (!parser_accept(parser, "\""))
		parser_fail_unclosed(parser, start, '"');
}

/* One byte, quotation or expansion. */
static void read_piece(struct builder *builder, enum quoting quoting, bool quotes_apply)
{
	struct parser *parser = builder->parser;
	char next = parser_peek(parser);

	if (next == '\\')
		read_backslash(builder, quoting);
	else if (next == '$')
		read_dollar(builder, quoting, quotes_apply);
	else if (next == '`')
		read_backquotes(builder, quoting);
	else if (next == '\'' && quotes_apply)
		read_single_quotes(builder, quoting);
	else if (next == '"' && quotes_apply)
		read_double_quotes(builder);
	else if (quoting == UNQUOTED && (parser_sees(parser, "<(") || parser_sees(parser, ">(")))
		read_process(builder);
	else
		take_byte(builder, quoting != UNQUOTED);
}

static void read_enclosed(struct builder *builder, char opener, char closer, enum quoting quoting)
{
	struct parser *parser = builder->parser;
	uint32_t start = parser->at, open = 0;

	for (char next; (next = parser_peek(parser)) && (next != closer || open > 0);) {
		open += (next == opener) - (next == closer);
		read_piece(builder, quoting, true);
	}
	if (!parser_accept(parser, (char[]){ closer, '\0' }))
		parser_fail_unclosed(parser, start, closer);
}

struct word *parse_enclosed(struct parser *parser, char opener, char closer, enum quoting quoting)
{
	struct builder builder = builder_start(parser);

	read_enclosed(&builder, opener, closer, quoting);
	return builder_finish(&builder);
}

struct word *parse_template(struct parser *parser)
{
	struct builder builder = builder_start(parser);

	while (parser_peek(parser))
		read_piece(&builder, IN_TEMPLATE, false);
	return builder_finish(&builder);
}

bool parser_sees_word_start(struct parser *parser)
{
	return !strchr(WORD_ENDS, parser_peek(parser)) || parser_sees(parser, "<(") || parser_sees(parser, ">(");
}

static void read_group(struct builder *builder, char opener, char closer)
{
	take_byte(builder, false);
	read_enclosed(builder, opener, closer, UNQUOTED);
	builder_add_text(builder, &closer, 1, false);
}

static void read_elements(struct parser *parser, struct word *array)
{
	struct word **tail = &array->elements;

	array->is_array = true;
	for (parser_skip_lines(parser); parser_sees_word_start(parser); parser_skip_lines(parser)) {
		*tail = parse_word(parser, WORD_ELEMENT);
		tail = &(*tail)->next;
	}
	parser_require(parser, parser_accept(parser, ")"));
}

/* Reads the start of a word. If that is `name=` or the like, the word becomes the value. */
static void read_assignment(struct builder *builder, enum word_place place)
{
	struct parser *parser = builder->parser;
	struct word *word = builder->word;

	if (!isalpha((unsigned char)parser_peek(parser)) && parser_peek(parser) != '_')
		return;
	while (isalnum((unsigned char)parser_peek(parser)) || parser_peek(parser) == '_')
		take_byte(builder, false);

	const char *name = region_text(parser->unit->region, &builder->text);
	bool indexed = place == WORD_LEADING && parser_peek(parser) == '[';
	if (indexed)
		read_group(builder, '[', ']');
	word->appends = parser_accept(parser, "+=");
	if (!word->appends && !parser_accept(parser, "="))
		return;
	flush_text(builder);
	word->assigns = name;
	if (indexed) {
		word->index = PARSER_NEW(parser, word);
		word->index->parts = word->parts;
	}
	word->parts = NULL;
	builder->tail = &word->parts;
	if (parser_accept(parser, "("))
		read_elements(parser, word);
}

static bool opens_pattern_group(const struct builder *builder)
{
	const struct parser *parser = builder->parser;
	bool follows_text = builder->has_text && !builder->quoted && builder->text.length > 0;

	/* `$*(` and `$?(` open one too. */
	return (follows_text || (!builder->has_text && builder->word->parts)) &&
	       strchr("?*+@!",
		      follows_text ? builder->text.data[builder->text.length - 1] : parser->text[parser->at - 1]);
}

struct word *parse_word(struct parser *parser, enum word_place place)
{
	struct builder builder = builder_start(parser);

	if (place == WORD_LEADING || place == WORD_DECLARED)
		read_assignment(&builder, place);
	if (place == WORD_ELEMENT && parser_peek(parser) == '[')
		read_group(&builder, '[', ']');
	for (char next; (next = parser_peek(parser));) {
		if (next == '(' && (place == WORD_PATTERN || opens_pattern_group(&builder)))
			read_group(&builder, '(', ')');
		else if (parser_sees_word_start(parser) || (next == '|' && place == WORD_PATTERN))
			read_piece(&builder, UNQUOTED, true);
		else
			break;
	}
	return builder_finish(&builder);
}

const char *word_literal(struct region *region, const struct word *word)
{
	AUTO_BUF struct buf text = { 0 };

	if (!word || word->assigns)
		return NULL;
	for (const struct part *part = word->parts; part; part = part->next) {
		if (part->kind != PART_TEXT)
			return NULL;
		buf_puts(&text, part->text);
	}
	return region_text(region, &text);
}
