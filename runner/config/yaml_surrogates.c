/*
 * JSON is meant to be YAML too, and json.dumps is a common way to write a suite. But its escape for an emoji is a pair
 * of UTF-16 surrogates. Only between double quotes is that an escape: in a block of code it must stay as written.
 */
#include <ctype.h>
#include <stdio.h>
#include <unistr.h>
#include <yaml.h>

#include "base/text.h"
#include "config/yaml.h"

#define PAIR_LENGTH (sizeof "\\ud83d\\ude00" - 1)
#define JOINED_LENGTH (sizeof "\\U0001f600" - 1)

static uint16_t escaped_unit(const char *text)
{
	char digits[5] = "";

	if (!text_starts_with(text, "\\u"))
		return 0;
	for (size_t i = 0; i < 4 && isxdigit((unsigned char)text[2 + i]); i++)
		digits[i] = text[2 + i];
	return (uint16_t)strtoul(digits, NULL, 16);
}

/* The character that a pair of escapes here stands for, or 0. */
static ucs4_t escaped_pair(const char *text, const char *end)
{
	ucs4_t joined;

	if (*text != '\\' || (size_t)(end - text) < PAIR_LENGTH)
		return 0;

	const uint16_t units[] = { escaped_unit(text), escaped_unit(text + PAIR_LENGTH / 2) };
	return u16_mbtoucr(&joined, units, 2) == 2 ? joined : 0;
}

/* The scalar gets shorter, so blanks follow it, and all that comes later keeps its column. */
static void join_in_scalar(char *at, char *end)
{
	char *kept = at;

	while (at < end) {
		ucs4_t joined = escaped_pair(at, end);
		size_t step = joined ? PAIR_LENGTH : *at == '\\' ? 2 : 1;

		if (joined)
			snprintf(kept, PAIR_LENGTH, "\\U%08x", joined);
		else
			memmove(kept, at, step);
		kept += joined ? JOINED_LENGTH : step;
		at += step;
	}
	memset(kept, ' ', (size_t)(end - kept));
}

/* libyaml counts characters. `*index` is the number of those before `at`. */
static char *advance_to(char *at, size_t *index, size_t wanted)
{
	for (; *index < wanted && *at; ++*index)
		do
			at++;
		while ((*at & 0xc0) == 0x80);
	return at;
}

/* The quoted scalars are found by scanning a copy, in which each pair is an ordinary escape of the same length. */
void yaml_join_surrogates(struct buf *text)
{
	const char *end = buf_text(text) + text->length;
	AUTO_BUF struct buf copy = { 0 };
	yaml_parser_t scanner;
	yaml_token_t token;
	char *at = text->data;
	size_t index = 0;

	for (const char *next = buf_text(text); (next = memchr(next, '\\', (size_t)(end - next))); next++) {
		if (!escaped_pair(next, end))
			continue;
		if (!copy.length)
			buf_append(&copy, text->data, text->length);
		copy.data[next - at + 2] = copy.data[next - at + 2 + PAIR_LENGTH / 2] = '0';
	}
	if (!copy.length || !yaml_parser_initialize(&scanner))
		return;
	yaml_parser_set_encoding(&scanner, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&scanner, (const unsigned char *)copy.data, copy.length);
	/* Each token costs libyaml time for every open bracket, and a file that deep is refused anyway. */
	while (scanner.flow_level <= YAML_MOST_DEPTH && yaml_parser_scan(&scanner, &token) &&
	       token.type != YAML_NO_TOKEN) {
		if (token.type == YAML_SCALAR_TOKEN && token.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
			char *start = advance_to(at, &index, token.start_mark.index);

			at = advance_to(start, &index, token.end_mark.index);
			join_in_scalar(start, at);
		}
		yaml_token_delete(&token);
	}
	yaml_parser_delete(&scanner);
}
