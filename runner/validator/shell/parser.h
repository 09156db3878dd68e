/* What the files of the parser share. It descends by recursion, to a fixed depth at most. */
#pragma once

#include "validator/shell/syntax.h"

#define WORD_ENDS " \t\n;&|()<>"

struct parser {
	struct unit *unit;
	const char *text;
	uint32_t at, end;
	const uint32_t *places; /* where each byte is in the unit, if `text` is an altered copy */
	uint32_t pin;		/* or else where all of them are, if `text` is not the unit's */
	bool late;		/* Bash parses this text only when it runs it */
	bool tentative;		/* a mistake is not reported, since the text will be read again */
	bool failed;
	int depth;
	int substitutions; /* that are open around this place */
	struct heredoc *pending;
};

#define PARSER_NEW(parser, type) REGION_NEW((parser)->unit->region, struct type)

/* --- input.c --- */
/* The next byte, past any line continuations; NUL at the end and after a failure. */
char parser_peek(struct parser *parser);

bool parser_accept(struct parser *parser, const char *token);
bool parser_sees(struct parser *parser, const char *token);

/* The same for a whole word. parser_sees_word takes a list of them. */
bool parser_accept_word(struct parser *parser, const char *word);
bool parser_sees_word(struct parser *parser, const char *words);

/* Skips blanks and a comment; or those, line breaks and the here-documents that follow them. */
void parser_skip_blanks(struct parser *parser);
void parser_skip_lines(struct parser *parser);

uint32_t parser_place(const struct parser *parser);
bool parser_measures(const struct parser *parser);
void parser_fail(struct parser *parser, const char *message);
void parser_fail_unclosed(struct parser *parser, uint32_t start, char closer);

/* Unless that holds, fails at the next token, as an unexpected one. */
void parser_require(struct parser *parser, bool holds);

/* Returns false if that is too deep. Either way the caller lowers `depth` again. */
bool parser_descend(struct parser *parser);

/* A parser for late text that is copied out of this one's, by calls of parser_copy_byte. It has room for `size`. */
struct parser parser_for_copy(const struct parser *parser, uint32_t size);
void parser_copy_byte(struct parser *copy, const struct parser *from, uint32_t at);

/* --- words.c --- */
enum word_place {
	WORD_PLAIN,
	WORD_DECLARED, /* an argument of `declare` or the like, which may be an assignment */
	WORD_LEADING,  /* before the command's name; so may this, and its subscript may hold blanks */
	WORD_ELEMENT,  /* of an array */
	WORD_PATTERN,  /* a regular expression */
};

bool parser_sees_word_start(struct parser *parser);
struct word *parse_word(struct parser *parser, enum word_place place);

/* All that is left, as in a here-document. */
struct word *parse_template(struct parser *parser);

/* If `((...))` comes next, parses it. Otherwise returns NULL. */
struct word *parse_arithmetic(struct parser *parser);

/* --- redirects.c --- */
/* Returns NULL if none comes next. */
struct redirect *parse_redirect(struct parser *parser);

/* At the start of a line, reads the here-documents that are due. */
void parse_heredocs(struct parser *parser);

/* --- statements.c and test.c --- */
/* Stops before whatever cannot begin a command. */
struct statement *parse_sequence(struct parser *parser);

/* All that is left. */
struct statement *parse_program(struct parser *parser);

/* The words of `[[ ... ]]`, whose opening has been read. */
struct word *parse_test(struct parser *parser);
