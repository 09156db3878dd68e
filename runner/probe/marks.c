#include "probe/marks.h"

#include <stdio.h>

#include "base/text.h"

#define MOST_BREACHES 512

/* Offsets in the output. A mark begins with the newline before it, and ends after its own. */
struct span {
	size_t begin, text, end;
};

static bool find_mark(const struct mark_reader *reader, const struct buf *output, size_t from, struct span *span)
{
	char opening[MARK_NONCE_SIZE + 8];
	size_t length = (size_t)snprintf(opening, sizeof opening, "\n@@%s ", reader->nonce);
	const char *data = buf_text(output), *found = memmem(data + from, output->length - from, opening, length);
	const char *newline =
		found ? memchr(found + length, '\n', output->length - (size_t)(found - data) - length) : NULL;

	if (!newline)
		return false;
	span->begin = (size_t)(found - data);
	span->text = span->begin + length;
	span->end = (size_t)(newline - data) + 1;
	return true;
}

#define KEEP_FIRST(text, detail) snprintf((text), (text)[0] ? 0 : sizeof(text), "%s", (detail))

static void note_mark(struct mark_reader *reader, const char *word, const char *detail, struct marks *marks)
{
	static const struct {
		const char *word;
		enum mark mark;
	} plain[] = { { "start", MARK_START },
		      { "attempt", MARK_ATTEMPT },
		      { "refused", MARK_REFUSED },
		      { "obtained", MARK_OBTAINED },
		      { "look", MARK_LOOK } };
	char *rest;
	double number = strtod(detail, &rest);
	int small = number >= 1 && number < 1e9 ? (int)number : 1;

	for (size_t i = 0; i < COUNT_OF(plain); i++)
		if (text_equal(word, plain[i].word))
			marks->seen |= plain[i].mark;
	if (marks->seen & MARK_ATTEMPT && !marks->until_attempt)
		marks->until_attempt = marks->seen;

	/* It is long and ends with the nonce, so a launcher that shortens lines or masks tokens spoils it too. */
	if (text_equal(word, "end") && strstr(detail, reader->nonce))
		marks->seen |= MARK_END;
	if (text_equal(word, "obtained") && number > marks->obtained)
		marks->obtained = number;
	if (text_equal(word, "signal") && !marks->signal)
		marks->signal = small;
	if (text_equal(word, "exit"))
		marks->exit_line = small;
	if (text_equal(word, "error")) {
		marks->error = small;
		KEEP_FIRST(marks->error_path, rest + (*rest == ' '));
	}
	if (text_equal(word, "trouble"))
		KEEP_FIRST(marks->trouble, *detail ? detail : "the payload's set-up failed");
	if (text_equal(word, "needless"))
		KEEP_FIRST(marks->needless, *detail ? detail : "the plain way is open");
	if (text_equal(word, "breach") && reader->breaches.count < MOST_BREACHES)
		strv_add(&reader->breaches, *detail ? detail : "the payload says that it got through");
}

void marks_scan(struct mark_reader *reader, const struct buf *output, struct marks *marks)
{
	for (struct span span; find_mark(reader, output, reader->scanned, &span); reader->scanned = span.end) {
		AUTO_FREE char *line = xstrndup(output->data + span.text, span.end - span.text - 1);
		char *detail = line;

		line[strcspn(line, "\r")] = '\0'; /* a launcher's terminal adds one */
		strsep(&detail, " ");
		note_mark(reader, line, detail ?: "", marks);
	}
}

size_t marks_strip(const struct mark_reader *reader, struct buf *output)
{
	struct buf kept = { 0 };
	size_t from = 0, count = 0;

	for (struct span span; find_mark(reader, output, from, &span); from = span.end, count++)
		buf_append(&kept, output->data + from, span.begin - from);
	buf_append(&kept, buf_text(output) + from, output->length - from);
	buf_free(output);
	*output = kept;
	return count;
}
