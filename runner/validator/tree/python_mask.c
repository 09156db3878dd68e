#include "validator/tree/python_mask.h"

#include <ctype.h>

/* The interpreter's own limits. */
#define MOST_OPEN 200
#define MOST_INDENTS 100

enum context_kind {
	IN_BRACKETS,
	IN_STRING,
	IN_FIELD,  /* the expression in an f-string's braces */
	IN_FORMAT, /* what follows its colon */
};

struct context {
	enum context_kind kind;
	uint32_t start;
	char closer;
	bool triple, raw, formatted;
};

struct indent {
	uint32_t columns, characters;
};

struct masker {
	struct unit *unit;
	const char *text;
	char *mask;
	uint32_t at;
	struct context open[MOST_OPEN];
	int open_count;
	struct indent indents[MOST_INDENTS];
	int indent_count;
	char last; /* of the statement so far */
	bool stopped;
};

static void cover(struct masker *masker, uint32_t count, char filler)
{
	for (; count > 0 && masker->at < masker->unit->length; count--)
		masker->mask[masker->at++] = filler;
}

static void push(struct masker *masker, struct context context)
{
	context.start = masker->at;
	masker->at += context.triple ? 3 : 1;
	if (masker->open_count < MOST_OPEN) {
		masker->open[masker->open_count++] = context;
		return;
	}
	unit_error(masker->unit, context.start, "too many nested parentheses");
	masker->stopped = true;
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

static void open_string(struct masker *masker)
{
	const char *quote = masker->text + masker->at;
	char prefix[4] = { 0 };
	uint32_t length = 0;

	while (length < 3 && length < masker->at && is_word_byte(*(quote - length - 1)))
		length++;
	for (uint32_t i = 0; i < length; i++)
		prefix[i] = (char)tolower((unsigned char)*(quote - length + i));
	if (!word_listed(prefix, "r u b f t br rb fr rf tr rt"))
		*prefix = '\0';
	push(masker, (struct context){ IN_STRING, .closer = *quote, .triple = quote[1] == *quote && quote[2] == *quote,
				       .raw = strchr(prefix, 'r'), .formatted = strpbrk(prefix, "ft") });
}

static void step_string(struct masker *masker, const struct context *string)
{
	const char *here = masker->text + masker->at;

	if (*here == string->closer && (!string->triple || (here[1] == *here && here[2] == *here))) {
		masker->at += string->triple ? 3 : 1;
		masker->open_count--;
		masker->last = *here;
	} else if (*here == '\n' && !string->triple) {
		unit_error(masker->unit, string->start, "unterminated string literal");
		masker->open_count--;
	} else if (*here == '\\' && string->formatted && !string->raw && text_starts_with(here, "\\N{")) {
		cover(masker, (uint32_t)strcspn(here, "}\n'\"") + 1, '_');
	} else if (*here == '\\') {
		cover(masker, string->formatted && (here[1] == '{' || here[1] == '}') ? 1 : 2, '_');
	} else if (string->formatted && *here == '{' && here[1] != '{') {
		push(masker, (struct context){ IN_FIELD, .closer = '}' });
	} else {
		cover(masker, string->formatted && *here == '{' ? 2 : 1, '_');
	}
}

static void check_indent(struct masker *masker, struct indent indent)
{
	const struct indent *current = &masker->indents[masker->indent_count];
	bool deeper = indent.columns > current->columns;

	if (deeper != (masker->last == ':'))
		unit_error(masker->unit, masker->at, deeper ? "unexpected indent" : "expected an indented block");
	if (deeper && masker->indent_count + 1 == MOST_INDENTS) {
		unit_error(masker->unit, masker->at, "too many levels of indentation");
		masker->stopped = true;
		return;
	}
	while (indent.columns < current->columns)
		current = &masker->indents[--masker->indent_count];
	if (!deeper && indent.columns != current->columns)
		unit_error(masker->unit, masker->at, "unindent does not match any outer indentation level");
	else if (deeper ? indent.characters <= current->characters : indent.characters != current->characters)
		unit_error(masker->unit, masker->at, "inconsistent use of tabs and spaces in indentation");
	if (deeper)
		masker->indents[++masker->indent_count] = indent;
}

/* Valid indentation means the same whether a tab is eight columns or one, so each becomes a space. */
static void start_line(struct masker *masker)
{
	struct indent indent = { 0 };
	char byte;

	for (; (byte = masker->text[masker->at]) && strchr(" \t\f", byte);
	     cover(masker, 1, byte == '\f' ? '\f' : ' ')) {
		indent.columns = byte == '\f' ? 0 : byte == '\t' ? indent.columns / 8 * 8 + 8 : indent.columns + 1;
		indent.characters = byte == '\f' ? 0 : indent.characters + 1;
	}
	if (byte == '\\')
		unit_doubt(masker->unit, masker->at,
			   "a statement begins with a backslash, which leaves its indentation in doubt");
	else if (byte && byte != '\n' && byte != '#')
		check_indent(masker, indent);
}

static void close_bracket(struct masker *masker, const struct context *inner)
{
	if (inner && inner->closer == masker->text[masker->at])
		masker->open_count--;
	else
		unit_error(masker->unit, masker->at, "this closing bracket matches no opening one");
	masker->at++;
}

static void step_format(struct masker *masker, const struct context *format)
{
	if (masker->text[masker->at] == '{')
		push(masker, (struct context){ IN_FIELD, .closer = '}' });
	else if (masker->text[masker->at] == '}')
		close_bracket(masker, format);
	else
		cover(masker, 1, '_');
}

/* The word that ends at `*at`, but for blanks; `*at` moves to its start. */
static const char *word_before(const struct masker *masker, uint32_t *at)
{
	while (*at > 0 && masker->mask[*at - 1] == ' ')
		--*at;

	uint32_t end = *at;
	while (*at > 0 && is_word_byte(masker->mask[*at - 1]))
		--*at;
	return region_copy(masker->unit->region, masker->mask + *at, end - *at);
}

/* Rewrites an operator where the grammar lacks a form that the language has. */
static void mend(struct masker *masker, const struct context *inner)
{
	char *here = masker->mask + masker->at;
	uint32_t at = *here == '=' && inner ? inner->start : masker->at;
	const char *word = word_before(masker, &at);

	/* In `a = *[1], 2` it takes only a name after the star. It takes anything after a tilde. */
	if (*here == '*' && strchr("[({\"'-", here[1 + strspn(here + 1, " ")]) &&
	    (*word ? word_listed(word, "return yield in") : at == 0 || strchr("=,[;\n", masker->mask[at - 1])))
		*here = '~';
	/* The default in `def f[T = int]` becomes another parameter. */
	if (*here == '=' && inner && word_listed(word_before(masker, &at), "def class type"))
		*here = ',';
}

static void step_code(struct masker *masker, struct context *inner)
{
	const char *here = masker->text + masker->at;

	if (*here == '#') {
		uint32_t length = (uint32_t)strcspn(here, "\n");

		quality_comment(&masker->unit->quality, masker->at, masker->at + length);
		cover(masker, length, ' ');
		return;
	}
	if (*here == '\n' && !inner) {
		masker->at++;
		start_line(masker);
		return;
	}
	if (*here == ' ' || *here == '\t' || *here == '\f' || *here == '\n' || (*here == '\\' && here[1] == '\n')) {
		cover(masker, *here == '\\' ? 2 : 1, ' ');
		return;
	}
	masker->last = *here;
	if (*here == '\'' || *here == '"') {
		open_string(masker);
	} else if (*here == '(' || *here == '[' || *here == '{') {
		push(masker, (struct context){ IN_BRACKETS, .closer = (char)(*here == '(' ? ')' : *here + 2) });
	} else if (*here == ')' || *here == ']' || *here == '}') {
		close_bracket(masker, inner);
	} else {
		if (text_starts_with(here, "```"))
			unit_reject(masker->unit, masker->at, FENCE_MESSAGE);
		if (*here == '`')
			unit_error(masker->unit, masker->at, "invalid syntax");
		if (inner ? inner->closer == ']' && strchr("*=", *here) : *here == '*')
			mend(masker, inner);
		if (*here == ':' && inner && inner->kind == IN_FIELD)
			inner->kind = IN_FORMAT;
		masker->at++;
	}
}

char *python_mask(struct unit *unit)
{
	struct masker masker = { .unit = unit,
				 .text = unit->text,
				 .mask = region_copy(unit->region, unit->text, unit->length) };

	start_line(&masker);
	while (masker.at < unit->length && !masker.stopped) {
		struct context *inner = masker.open_count ? &masker.open[masker.open_count - 1] : NULL;

		if (inner && inner->kind == IN_STRING)
			step_string(&masker, inner);
		else if (inner && inner->kind == IN_FORMAT)
			step_format(&masker, inner);
		else
			step_code(&masker, inner);
	}
	if (masker.open_count > 0 && !masker.stopped) {
		const struct context *inner = &masker.open[masker.open_count - 1];

		unit_error(unit, inner->start,
			   inner->kind == IN_STRING ? "unterminated string literal" : "this bracket was never closed");
	} else if (masker.last == ':') {
		unit_error(unit, unit->length, "expected an indented block");
	}
	cover(&masker, unit->length, ' ');
	return masker.mask;
}
