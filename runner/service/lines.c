#include "service/lines.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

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

	size_t known = lines->text.length;
	unicode_convert(&lines->form, &lines->raw, lines->ended, &lines->text);
	unify_line_ends(lines, known);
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
		start += utf8_mark_length(start, (size_t)(end - start));
		if (start + strspn(start, " \t") == end)
			continue;
		*line = start;
		*length = (size_t)(end - start);
		return LINE_READ;
	}
}

static const char *likely_cause(const char *line, const json_error_t *mistake)
{
	const char *first = line + strspn(line, " \t");
	enum json_error_code code = json_error_code(mistake);

	if (text_starts_with(first, "```"))
		return "; remove the Markdown fence";
	if (*first == '#' || text_starts_with(first, "//"))
		return "; JSON has no comments";
	if (code == json_error_invalid_utf8)
		return "; save the file as UTF-8";
	if (*first != '{' || code == json_error_premature_end_of_input || code == json_error_end_of_input_expected)
		return "; each line must hold one whole object, with no comma after it";
	return "";
}

int lines_parse(const char *line, size_t length, json_t **value, struct error *err)
{
	json_error_t mistake;

	if (json_has_more_values(line, length, JSON_MOST_MESSAGE_VALUES))
		return error_fail(err, "the line is over the limit of %d values", JSON_MOST_MESSAGE_VALUES);

	json_t *parsed = json_loadb(line, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &mistake);
	if (!parsed)
		return error_fail(err, "not valid JSON at column %d: %s%s", mistake.column, mistake.text,
				  likely_cause(line, &mistake));
	*value = parsed;
	return 0;
}

void lines_free(struct lines *lines)
{
	buf_free(&lines->raw);
	buf_free(&lines->text);
}
