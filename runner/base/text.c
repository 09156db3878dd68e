#include "base/text.h"

#include <ctype.h>

#define LONGEST_WORD 64

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *text_replace(const char *text, const char *old, const char *with)
{
	struct buf replaced = { 0 };

	for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
		buf_printf(&replaced, "%.*s%s", (int)(found - text), text, with);
	buf_puts(&replaced, text);
	return buf_take(&replaced);
}

int text_index(const char *text, const char *const *choices, int fallback)
{
	for (int i = 0; choices[i]; i++)
		if (text_equal(text, choices[i]))
			return i;
	return fallback;
}

bool text_in(const char *text, const char *const *choices)
{
	return text_index(text, choices, -1) >= 0;
}

/* Control characters, line separators and the marks that change the direction of text. */
static bool moves_the_cursor(uint32_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* GitHub reads "::" after leading blanks; "##[", "##vso[" and "##teamcity[" count anywhere in a line. */
static bool opens_ci_command(const char *bytes, size_t length, bool line_start)
{
	size_t at = 2;

	if (length < 2 || bytes[0] != bytes[1])
		return false;
	if (bytes[0] != '#')
		return bytes[0] == ':' && line_start;
	while (at < length && at < 12 && islower((unsigned char)bytes[at]))
		at++;
	return at < length && bytes[at] == '[';
}

void text_append_inert(struct buf *out, const char *bytes, size_t length)
{
	bool line_start = true;

	for (size_t at = 0, size; at < length; at += size ? size : 1) {
		uint32_t c = 0;

		size = utf8_decode(bytes + at, length - at, &c);
		if (c == '\n' || c == '\t')
			buf_puts(out, c == '\n' ? "\\n" : "\\t");
		else if (size > 1 && moves_the_cursor(c))
			buf_printf(out, "\\u%04x", c);
		else if (moves_the_cursor(c) || opens_ci_command(bytes + at, length - at, line_start))
			buf_printf(out, "\\x%02x", (unsigned char)bytes[at]);
		else
			buf_append(out, bytes + at, size);
		line_start = line_start && (c == ' ' || c >= 0x80);
	}
}

void text_append_shell_word(struct buf *out, const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";

	if (*text && text[strspn(text, plain)] == '\0') {
		buf_puts(out, text);
		return;
	}
	buf_putc(out, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			buf_puts(out, "'\\'");
		buf_putc(out, *text);
	}
	buf_putc(out, '\'');
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Edit distance without regard to case, where swapping two neighbours is one edit. */
static size_t distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
			cost[i][j] = smaller(cost[i - 1][j - 1] + differ, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[rows][columns];
}

/* About one edit in three letters still counts as near, and so does the beginning of a longer word. */
const char *text_nearest(const char *word, const char *const *choices)
{
	const char *nearest = NULL;
	size_t best = strlen(word) / 3 + 2;

	for (; *choices; choices++) {
		size_t edits = strlen(word) > 2 && text_starts_with(*choices, word) ? 1 : distance(word, *choices);

		if (edits < best) {
			best = edits;
			nearest = *choices;
		}
	}
	return nearest;
}

int text_unknown(struct error *err, const char *what, const char *word, const char *const *choices)
{
	const char *nearest = text_nearest(word, choices);
	AUTO_BUF struct buf all = { 0 };

	if (nearest)
		return error_fail(err, "unknown %s '%.200s'; did you mean '%s'?", what, word, nearest);
	for (size_t i = 0; choices[i]; i++)
		buf_printf(&all, "%s%s", i ? ", " : "", choices[i]);
	return error_fail(err, "unknown %s '%.200s'; choose from: %s", what, word, buf_text(&all));
}
