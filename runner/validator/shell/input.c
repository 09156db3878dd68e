#include <stdio.h>

#include "validator/shell/parser.h"

#define DEEPEST 250

char parser_peek(struct parser *parser)
{
	while (parser->at + 1 < parser->end && parser->text[parser->at] == '\\' && parser->text[parser->at + 1] == '\n')
		parser->at += 2;
	return (char)(parser->failed || parser->at >= parser->end ? '\0' : parser->text[parser->at]);
}

bool parser_accept(struct parser *parser, const char *token)
{
	uint32_t start = parser->at;

	for (; *token; token++, parser->at++) {
		if (parser_peek(parser) != *token) {
			parser->at = start;
			return false;
		}
	}
	return true;
}

bool parser_sees(struct parser *parser, const char *token)
{
	uint32_t start = parser->at;
	bool seen = parser_accept(parser, token);

	parser->at = start;
	return seen;
}

bool parser_sees_word(struct parser *parser, const char *words)
{
	uint32_t start = parser->at;
	char word[12] = { 0 };

	for (size_t i = 0; i + 1 < sizeof word && !strchr(WORD_ENDS, parser_peek(parser)); i++)
		word[i] = parser->text[parser->at++];

	bool goes_on = parser_sees(parser, "<(") || parser_sees(parser, ">(");
	parser->at = start;
	return !goes_on && word_listed(word, words);
}

bool parser_accept_word(struct parser *parser, const char *word)
{
	return parser_sees_word(parser, word) && parser_accept(parser, word);
}

bool parser_measures(const struct parser *parser)
{
	return parser->text == parser->unit->text;
}

void parser_skip_blanks(struct parser *parser)
{
	while (parser_peek(parser) == ' ' || parser_peek(parser) == '\t')
		parser->at++;
	if (parser_peek(parser) != '#')
		return;

	uint32_t start = parser->at;
	while (parser->at < parser->end && parser->text[parser->at] != '\n')
		parser->at++;
	if (parser_measures(parser))
		quality_comment(&parser->unit->quality, start, parser->at);
}

void parser_skip_lines(struct parser *parser)
{
	for (parser_skip_blanks(parser); parser_accept(parser, "\n"); parser_skip_blanks(parser))
		parse_heredocs(parser);
}

static uint32_t place_of(const struct parser *parser, uint32_t at)
{
	if (parser->places)
		return parser->places[at < parser->end || at == 0 ? at : parser->end - 1];
	return parser_measures(parser) ? at : parser->pin;
}

uint32_t parser_place(const struct parser *parser)
{
	return place_of(parser, parser->at);
}

void parser_fail(struct parser *parser, const char *message)
{
	if (parser->failed)
		return;
	/* What fills the holes may well mend it, and then we cannot tell what runs. */
	if (parser->late && !is_known(parser->text) && !parser->tentative)
		unit_report(parser->unit, RULE_DYNAMIC_EVAL, parser_place(parser), "the shell");
	else if (parser->late && !parser->tentative)
		unit_doubt(parser->unit, parser_place(parser),
			   region_join(parser->unit->region,
				       "code that is parsed only when it runs has a mistake: ", message, ""));
	else if (!parser->late)
		unit_error(parser->unit, parser_place(parser), message);
	parser->failed = true;
}

void parser_require(struct parser *parser, bool holds)
{
	if (holds)
		return;

	char next = parser_peek(parser), message[96];
	const char *token = next == '\n' ? "newline" : parser->text + parser->at;
	snprintf(message, sizeof message, "syntax error near unexpected token `%.*s'",
		 (int)(strcspn(token, WORD_ENDS) ?: 1), token);
	parser_fail(parser, next ? message : "syntax error: unexpected end of file");
}

void parser_fail_unclosed(struct parser *parser, uint32_t start, char closer)
{
	parser->at = parser->failed ? parser->at : start;
	parser_fail(parser,
		    region_format(parser->unit->region, "unexpected EOF while looking for matching `%c'", closer));
}

bool parser_descend(struct parser *parser)
{
	if (++parser->depth > DEEPEST && !parser->failed) {
		unit_abandon(parser->unit, parser_place(parser), "the code is nested too deeply to follow");
		parser->failed = true;
	}
	return !parser->failed;
}

struct parser parser_for_copy(const struct parser *parser, uint32_t size)
{
	struct region *region = parser->unit->region;

	return (struct parser){ .unit = parser->unit,
				.text = region_alloc(region, size + 1),
				.late = true,
				.depth = parser->depth,
				.places = region_alloc(region, (size + 1) * sizeof(uint32_t)) };
}

void parser_copy_byte(struct parser *copy, const struct parser *from, uint32_t at)
{
	((uint32_t *)copy->places)[copy->end] = place_of(from, at);
	((char *)copy->text)[copy->end++] = from->text[at];
}
