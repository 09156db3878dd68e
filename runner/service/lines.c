#include "service/lines.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* JSON begins with an ASCII character, so a zero among the first two bytes tells as much as a mark does. */
static void detect_encoding(struct lines *lines)
{
	const unsigned char *start = (const unsigned char *)buf_text(&lines->raw);

	if (lines->raw.length < 2)
		lines->encoding = lines->ended ? LINES_UTF8 : LINES_UNKNOWN;
	else if ((start[0] == 0xff && start[1] == 0xfe) || (start[0] == '{' && start[1] == 0))
		lines->encoding = LINES_UTF16_LE;
	else if ((start[0] == 0xfe && start[1] == 0xff) || (start[0] == 0 && start[1] == '{'))
		lines->encoding = LINES_UTF16_BE;
	else
		lines->encoding = LINES_UTF8;
}

static uint32_t unit_at(const struct lines *lines, size_t at)
{
	const unsigned char *pair = (const unsigned char *)lines->raw.data + at;

	return lines->encoding == LINES_UTF16_LE ? (uint32_t)pair[1] << 8 | pair[0] : (uint32_t)pair[0] << 8 | pair[1];
}

/* Returns how many bytes it used. Half a surrogate pair becomes a byte that makes its line invalid. */
static size_t decode_utf16(struct lines *lines)
{
	size_t at = 0;

	for (; at + 2 <= lines->raw.length; at += 2) {
		uint32_t unit = unit_at(lines, at);
		bool leading = unit >> 10 == 0x36;

		if (leading && at + 4 > lines->raw.length)
			break;
		if (leading && unit_at(lines, at + 2) >> 10 == 0x37) {
			at += 2;
			utf8_encode(&lines->text, 0x10000 + ((unit & 0x3ff) << 10 | (unit_at(lines, at) & 0x3ff)));
		} else if (unit >> 11 == 0x1b) {
			buf_putc(&lines->text, '\xff');
		} else {
			utf8_encode(&lines->text, unit);
		}
	}
	return at;
}

/* JSON has no bare CR in a string, so one can only be the end of a line. */
static void unify_line_ends(struct lines *lines, size_t from)
{
	struct buf *text = &lines->text;
	size_t kept = from;

	if (!lines->after_return && !memchr(buf_text(text) + from, '\r', text->length - from))
		return;
	for (size_t at = from; at < text->length; at++) {
		char byte = text->data[at];

		if (byte != '\n' || !lines->after_return)
			text->data[kept++] = (char)(byte == '\r' ? '\n' : byte);
		lines->after_return = byte == '\r';
	}
	buf_truncate(text, kept);
}

static void decode(struct lines *lines)
{
	size_t known = lines->text.length;

	if (lines->encoding == LINES_UNKNOWN)
		detect_encoding(lines);
	if (lines->encoding == LINES_UTF8) {
		buf_append(&lines->text, buf_text(&lines->raw), lines->raw.length);
		buf_truncate(&lines->raw, 0);
	} else if (lines->encoding != LINES_UNKNOWN) {
		buf_consume(&lines->raw, decode_utf16(lines));
	}
	unify_line_ends(lines, known);
}

/* Called only when no whole line is left. */
static void make_room(struct lines *lines)
{
	if (lines->given > 0)
		buf_consume(&lines->text, lines->given);
	lines->given = 0;
	if (lines->text.length > lines->longest) {
		lines->overflowed = true;
		buf_free(&lines->text);
	}
	lines->searched = lines->text.length;
}

static int read_more(struct lines *lines, double deadline_ms, struct error *err)
{
	struct pollfd watched[] = { { lines->fd, POLLIN }, { lines->stop_fd, POLLIN } };
	char chunk[16384] __attribute__((uninitialized));

	make_room(lines);

	int ready = poll(watched, COUNT_OF(watched), deadline_ms < 0 ? -1 : clock_timeout(deadline_ms));
	if (ready == 0)
		return LINE_LATE;
	if (ready > 0 && watched[1].revents)
		return LINE_END;

	ssize_t got = ready < 0 ? -1 : read(lines->fd, chunk, sizeof chunk);
	if (got < 0)
		return errno == EINTR || errno == EAGAIN ? LINE_READ : error_set(err, errno, "cannot read the input");
	lines->ended = got == 0;
	buf_append(&lines->raw, chunk, (size_t)got);
	decode(lines);
	if (lines->ended)
		buf_putc(&lines->text, '\n');
	return LINE_READ;
}

int lines_next(struct lines *lines, double deadline_ms, const char **line, size_t *length, struct error *err)
{
	for (;;) {
		const char *text = buf_text(&lines->text), *start = text + lines->given;
		const char *end = memchr(text + lines->searched, '\n', lines->text.length - lines->searched);

		if (!end) {
			int outcome = lines->ended ? LINE_END : read_more(lines, deadline_ms, err);

			if (outcome != LINE_READ)
				return outcome;
			continue;
		}
		lines->number++;
		lines->given = lines->searched = (size_t)(end + 1 - text);
		if (TAKE_VALUE(lines->overflowed, false) || (size_t)(end - start) > lines->longest)
			return LINE_TOO_LONG;
		if (text_starts_with(start, BYTE_ORDER_MARK))
			start += strlen(BYTE_ORDER_MARK);
		if (start + strspn(start, " \t") == end)
			continue;
		*line = start;
		*length = (size_t)(end - start);
		return LINE_READ;
	}
}

static const char *likely_cause(const char *line, size_t length, const json_error_t *mistake)
{
	const char *first = line + strspn(line, " \t");
	enum json_error_code code = json_error_code(mistake);

	if (text_starts_with(first, "```"))
		return "; remove the Markdown fence";
	if (*first == '#' || text_starts_with(first, "//"))
		return "; JSON has no comments";
	if (code == json_error_invalid_utf8)
		return "; save the file as UTF-8";
	if (memmem(line, length, "\u201c", strlen("\u201c")) && code == json_error_invalid_syntax)
		return "; curly quotes do not quote";
	if (*first != '{' || code == json_error_premature_end_of_input || code == json_error_end_of_input_expected)
		return "; each line must hold one whole object, with no comma after it";
	return "";
}

int lines_parse(const char *line, size_t length, json_t **value, struct error *err)
{
	json_error_t mistake;
	json_t *parsed = json_loadb(line, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &mistake);

	if (!parsed)
		return error_fail(err, "not valid JSON at column %d: %s%s", mistake.column, mistake.text,
				  likely_cause(line, length, &mistake));
	*value = parsed;
	return 0;
}

void lines_free(struct lines *lines)
{
	buf_free(&lines->raw);
	buf_free(&lines->text);
}
