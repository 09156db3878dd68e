/* Reads `[[ ... ]]`. Only its words are kept. */
#include "validator/shell/parser.h"

static const char unary_operators[] = "-a -b -c -d -e -f -g -h -k -n -o -p -r -s -t -u -v -w -x -z -G -L -N -O -R -S";
static const char binary_operators[] = "== = != -eq -ne -lt -le -gt -ge -nt -ot -ef";

static void read_operand(struct parser *parser, struct word ***tail, enum word_place place)
{
	parser_skip_blanks(parser);

	bool starts = parser_sees_word_start(parser) ||
		      (place == WORD_PATTERN && (parser_sees(parser, "(") || parser_sees(parser, "|")));
	parser_require(parser, starts && !parser_sees_word(parser, "]]"));
	**tail = parse_word(parser, place);
	*tail = &(**tail)->next;
}

static void read_comparison(struct parser *parser, struct word ***tail)
{
	bool unary = parser_sees_word(parser, unary_operators);

	read_operand(parser, tail, WORD_PLAIN);
	parser_skip_blanks(parser);
	if (unary || parser_accept(parser, "<") || parser_accept(parser, ">") ||
	    (parser_sees_word(parser, binary_operators) && parse_word(parser, WORD_PLAIN)))
		read_operand(parser, tail, WORD_PLAIN);
	else if (parser_accept_word(parser, "=~"))
		read_operand(parser, tail, WORD_PATTERN);
}

struct word *parse_test(struct parser *parser)
{
	struct word *words = NULL, **tail = &words;
	size_t open = 0;

	do {
		for (parser_skip_lines(parser); parser_sees(parser, "(") || parser_accept_word(parser, "!");
		     parser_skip_lines(parser))
			open += parser_accept(parser, "(");
		read_comparison(parser, &tail);
		for (parser_skip_lines(parser); open > 0 && parser_accept(parser, ")"); parser_skip_lines(parser))
			open--;
	} while (parser_accept(parser, "&&") || parser_accept(parser, "||"));
	parser_require(parser, open == 0 && parser_accept_word(parser, "]]"));
	return words;
}
