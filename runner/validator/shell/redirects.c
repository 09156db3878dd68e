/* Reads redirections and here-documents. */
#include <ctype.h>

#include "validator/shell/builder.h"

/* The latest comes first. */
struct heredoc {
	struct heredoc *next;
	struct redirect *redirect;
	const char *delimiter;
	uint32_t at;
	bool quoted;
};

static void expect_heredoc(struct parser *parser, struct redirect *redirect, uint32_t start)
{
	struct heredoc *heredoc = PARSER_NEW(parser, heredoc);
	const char *spelled = region_copy(parser->unit->region, parser->text + start, parser->at - start);

	*heredoc = (struct heredoc){ parser->pending, redirect, word_literal(parser->unit->region, redirect->target),
				     redirect->target->at };
	for (const struct part *part = redirect->target->parts; part; part = part->next)
		heredoc->quoted = heredoc->quoted || part->quoted;
	/* The delimiter is never expanded. */
	if (!heredoc->delimiter && strpbrk(spelled, "'\"\\"))
		unit_doubt(parser->unit, parser_place(parser),
			   "the delimiter of a here-document mixes quotes and expansions");
	heredoc->delimiter = heredoc->delimiter ?: spelled;
	redirect->target = PARSER_NEW(parser, word);
	parser->pending = heredoc;
}

/* Reads `2` or `{name}`, which counts only if an operator follows at once. */
static int read_descriptor(struct parser *parser)
{
	uint32_t start = parser->at;
	int fd = -1;

	if (parser_accept(parser, "{")) {
		while (isalnum((unsigned char)parser_peek(parser)) || parser_peek(parser) == '_')
			parser->at++;
		fd = parser_accept(parser, "}") ? 10 : -1;
	}
	while (parser->text[start] != '{' && isdigit((unsigned char)parser_peek(parser)) && fd < 100000000)
		fd = (fd < 0 ? 0 : fd * 10) + parser->text[parser->at++] - '0';
	if (fd >= 0 && (parser_peek(parser) == '<' || parser_peek(parser) == '>'))
		return fd;
	parser->at = start;
	return -1;
}

struct redirect *parse_redirect(struct parser *parser)
{
	static const char *const operators[] = {
		"<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"
	};
	uint32_t start = parser->at;
	int fd = read_descriptor(parser);
	size_t i = parser_sees_word_start(parser) ? COUNT_OF(operators) : 0;

	while (i < COUNT_OF(operators) && !parser_accept(parser, operators[i]))
		i++;
	if (i == COUNT_OF(operators)) {
		parser->at = start;
		return NULL;
	}

	struct redirect *redirect = PARSER_NEW(parser, redirect);
	parser_skip_blanks(parser);
	parser_require(parser, parser_sees_word_start(parser));
	start = parser->at;
	*redirect = (struct redirect){ .op = operators[i], .fd = fd };
	/* `>&-` is whole, and what follows it is another word. */
	if (operators[i][1] == '&' && parser_accept(parser, "-")) {
		redirect->target = PARSER_NEW(parser, word);
		return redirect;
	}
	redirect->target = parse_word(parser, WORD_PLAIN);
	if (word_listed(redirect->op, "<< <<-"))
		expect_heredoc(parser, redirect, start);
	return redirect;
}

/* Takes a line, without its indentation if that is to go, and joined to the next after a backslash. */
static void read_line(struct parser *parser, const struct heredoc *heredoc, struct buf *line, struct parser *copy)
{
	bool escaped = false;

	buf_truncate(line, 0);
	while (heredoc->redirect->op[2] == '-' && parser->at < parser->end && parser->text[parser->at] == '\t')
		parser->at++;
	for (char byte = '\0'; byte != '\n'; parser->at++) {
		if (heredoc->quoted || escaped ? parser->at >= parser->end : !parser_peek(parser))
			return;
		byte = parser->text[parser->at];
		escaped = !escaped && byte == '\\';
		if (byte != '\n')
			buf_putc(line, byte);
		if (copy)
			parser_copy_byte(copy, parser, parser->at);
	}
}

/* Moves past the delimiter, and returns where the text ends. */
static uint32_t find_end(struct parser *parser, const struct heredoc *heredoc)
{
	size_t length = strlen(heredoc->delimiter);
	AUTO_BUF struct buf line = { 0 };

	while (parser->at < parser->end && !parser->failed) {
		uint32_t start = parser->at;

		read_line(parser, heredoc, &line, NULL);
		if (!text_starts_with(buf_text(&line), heredoc->delimiter))
			continue;
		if (line.length == length)
			return start;
		/* Within a substitution, Bash also takes a line such as `EOF)` as the end, and reads on in it. */
		if (parser->substitutions && strchr(buf_text(&line) + length, ')')) {
			const char *found = strstr(parser->text + start, heredoc->delimiter);

			parser->at = found && found + length < parser->text + parser->at
					     ? (uint32_t)(found + length - parser->text)
					     : parser->at;
			return start;
		}
	}
	if (!parser->late)
		unit_reject(parser->unit, heredoc->at,
			    "the script ends inside this here-document; it may have been cut off");
	return parser->at;
}

static void read_heredoc(struct parser *parser, const struct heredoc *heredoc)
{
	struct parser body = *parser;
	AUTO_BUF struct buf line = { 0 };

	body.end = find_end(parser, heredoc);

	struct parser copy = parser_for_copy(parser, body.end - body.at);
	while (body.at < body.end && !body.failed)
		read_line(&body, heredoc, &line, &copy);
	if (!heredoc->quoted) {
		heredoc->redirect->target = parse_template(&copy);
		return;
	}

	struct builder builder = builder_start(&copy);
	builder_add_text(&builder, copy.text, copy.end, true);
	heredoc->redirect->target = builder_finish(&builder);
}

void parse_heredocs(struct parser *parser)
{
	struct heredoc *due = NULL;

	while (parser->pending) {
		struct heredoc *heredoc = TAKE_VALUE(parser->pending, parser->pending->next);

		heredoc->next = due;
		due = heredoc;
	}
	for (; due; due = due->next)
		read_heredoc(parser, due);
}
