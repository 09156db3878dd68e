/* `.env` files. Nothing in one is expanded or run: `$HOME` stays those five characters. */
#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/settings.h"

#define BLANKS " \t"

/* Over text whose lines all end in "\n", and which holds no NUL. */
struct dotenv_parser {
	const char *at;
	unsigned line;
};

static void normalise(struct buf *out, const char *bytes, size_t length)
{
	AUTO_BUF struct buf text = { 0 };

	buf_append(&text, bytes, length);
	unicode_decode(&text);
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] != '\r')
			buf_putc(out, text.data[i]);
		else if (text.data[i + 1] != '\n')
			buf_putc(out, '\n');
	}
	buf_putc(out, '\n');
}

static void skip_blanks(struct dotenv_parser *reader)
{
	reader->at += strspn(reader->at, BLANKS);
}

static int read_quoted(struct dotenv_parser *reader, struct buf *value, struct error *err)
{
	static const char escapes[] = "nrt\"\\$", meanings[] = "\n\r\t\"\\$";
	char quote = *reader->at++;
	unsigned lines = 0;

	for (; *reader->at != quote; reader->at++) {
		if (!*reader->at)
			return error_fail(err, "the quote is never closed");

		const char *escape = quote == '"' && *reader->at == '\\' ? strchr(escapes, reader->at[1]) : NULL;
		lines += *reader->at == '\n';
		buf_append(value, escape ? &meanings[escape - escapes] : reader->at, 1);
		reader->at += escape != NULL;
	}
	reader->at++;
	reader->line += lines;
	skip_blanks(reader);
	return strchr("#\n", *reader->at) ? 0 : error_fail(err, "there is more after the closing quote");
}

/* A `#` begins a comment only after a blank, so a key or a URL may hold one. */
static void read_bare(struct dotenv_parser *reader, struct buf *value)
{
	for (; *reader->at != '\n' && !(*reader->at == '#' && strchr(BLANKS, reader->at[-1])); reader->at++)
		buf_putc(value, *reader->at);
	while (value->length && strchr(BLANKS, value->data[value->length - 1]))
		buf_truncate(value, value->length - 1);
}

static int read_assignment(struct dotenv_parser *reader, json_t *values, struct error *err)
{
	AUTO_BUF struct buf name = { 0 }, value = { 0 };

	if (text_starts_with(reader->at, "export ") || text_starts_with(reader->at, "export\t"))
		reader->at += strlen("export");
	skip_blanks(reader);
	for (; isalnum((unsigned char)*reader->at) || strchr("_.-", *reader->at); reader->at++)
		buf_putc(&name, *reader->at);
	skip_blanks(reader);
	/* A bare name, as Docker and `export NAME` allow, sets nothing. */
	if (name.length && *reader->at == '\n')
		return 0;
	if (!name.length || !(*reader->at == '=' || text_starts_with(reader->at, ": ")))
		return error_fail(err, "expected NAME=VALUE");
	reader->at++;
	skip_blanks(reader);
	if (!strchr("\"'`", *reader->at))
		read_bare(reader, &value);
	else if (read_quoted(reader, &value, err) < 0)
		return error_result(err);
	json_object_set_new(values, name.data, json_stringn_nocheck(buf_text(&value), value.length));
	return 0;
}

int dotenv_parse(const char *bytes, size_t length, const char *name, json_t **values, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	json_auto_t *found = json_object();

	normalise(&text, bytes, length);
	if (strlen(text.data) != text.length)
		return error_fail(err, "%s is not text: it holds a NUL character", name);
	for (struct dotenv_parser reader = { text.data, 1 }; *reader.at; reader.line++) {
		skip_blanks(&reader);
		if (!strchr("#\n", *reader.at) && read_assignment(&reader, found, err) < 0)
			return error_wrap(err, "%s:%u", name, reader.line);
		reader.at += strcspn(reader.at, "\n") + 1;
	}
	*values = TAKE(found);
	return 0;
}
