#include "validator/messages.h"

#include "base/json.h"
#include "base/text.h"
#include "validator/source.h"

#define SHOWN_BEFORE 60
#define SHOWN_AFTER 80

struct page {
	struct buf *out;
	const char *path;
	bool colour;
	struct buf text;
	const char *line; /* the start of line `number` in `text` */
	json_int_t number;
};

static void append_inert(struct buf *out, const char *text)
{
	text_append_inert(out, text, strlen(text));
}

static void append_label(const struct page *page, const char *label)
{
	const char *shade = text_equal(label, "low")	  ? "36"
			    : text_equal(label, "medium") ? "33"
			    : text_equal(label, "safe")	  ? "32"
							  : "31";

	if (page->colour)
		buf_printf(page->out, "\033[1;%sm%s\033[0m", shade, label);
	else
		buf_puts(page->out, label);
}

static const char *find_line(struct page *page, json_int_t number)
{
	if (!page->line || number < page->number) {
		page->line = buf_text(&page->text);
		page->number = 1;
	}
	for (const char *end; page->number < number && (end = strchr(page->line, '\n')); page->number++)
		page->line = end + 1;
	return page->number == number ? page->line : "";
}

static const char *skip_characters(const char *text, json_int_t count)
{
	for (; count > 0 && *text && *text != '\n'; count--)
		while ((*++text & 0xc0) == 0x80)
			continue;
	return text;
}

/* Returns how many columns it takes, for characters of ordinary width. */
static int append_source(struct buf *out, const char *start, const char *end)
{
	AUTO_FREE char *piece = xstrndup(start, (size_t)(end - start));
	size_t from = out->length;
	int width = 0;

	for (char *tab = piece; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	append_inert(out, piece);
	for (; from < out->length; from++)
		width += (out->data[from] & 0xc0) != 0x80;
	return width;
}

static void append_excerpt(struct page *page, json_int_t line, json_int_t column)
{
	json_int_t hidden = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0;
	const char *start = skip_characters(find_line(page, line), hidden),
		   *caret = skip_characters(start, column - 1 - hidden);
	const char *end = skip_characters(caret, SHOWN_AFTER);
	AUTO_BUF struct buf before = { 0 };

	if (start == end)
		return;
	buf_printf(page->out, "%6lld | ", line);
	append_source(page->out, start, end);
	buf_printf(page->out, "\n       | %*s^\n", append_source(&before, start, caret), "");
}

static void append_remark(struct page *page, const json_t *remark, const char *label)
{
	json_int_t line = json_get_int(remark, "line", 1), column = json_get_int(remark, "column", 1);

	append_inert(page->out, page->path);
	buf_printf(page->out, ":%lld:%lld: ", line, column);
	append_label(page, label);
	buf_puts(page->out, ": ");
	append_inert(page->out, json_get_text(remark, "message", ""));
	if (json_object_get(remark, "rule"))
		buf_printf(page->out, " [%s, %s]", json_get_text(remark, "rule", ""), json_get_text(remark, "cwe", ""));
	buf_putc(page->out, '\n');
	append_excerpt(page, line, column);
	if (json_object_get(remark, "fix"))
		buf_printf(page->out, "       = %s\n", json_get_text(remark, "fix", ""));
}

static void append_verdict(const struct page *page, const json_t *result)
{
	const json_t *syntax = json_object_get(result, "syntax"), *quality = json_object_get(result, "quality");
	bool invalid = json_array_size(json_object_get(syntax, "errors")) > 0,
	     complete = json_get_bool(result, "complete", false);

	append_inert(page->out, page->path);
	buf_puts(page->out, ": ");
	append_label(page, invalid		       ? "invalid"
			   : !complete		       ? "not fully checked"
			   : validator_accepts(result) ? "safe"
						       : "unsafe");
	buf_printf(page->out, " (risk %s, ", json_get_text(result, "risk", ""));
	if (quality && !json_is_null(quality) && !invalid)
		buf_printf(page->out, "quality %lld, ", json_get_int(quality, "score", 0));
	if (json_get_int(result, "findings_omitted", 0) > 0)
		buf_printf(page->out, "%lld more findings, ", json_get_int(result, "findings_omitted", 0));
	buf_printf(page->out, "syntax checked by %s)", json_get_text(syntax, "checked_by", ""));
	if (!complete && !invalid) {
		buf_puts(page->out, ": ");
		append_inert(page->out, json_get_text(result, "reason", ""));
	}
	buf_putc(page->out, '\n');
}

void messages_append(struct buf *out, const struct code_file *file, bool colour)
{
	const json_t *errors = json_object_get(json_object_get(file->result, "syntax"), "errors"), *each;
	struct page page = { out, file->path, colour };
	struct error unused;
	size_t i;

	source_decode(file->language, buf_text(&file->bytes), file->bytes.length, &page.text, &unused);
	json_array_foreach (errors, i, each)
		append_remark(&page, each, "error");
	json_array_foreach (json_object_get(file->result, "findings"), i, each)
		append_remark(&page, each, json_get_text(each, "risk", ""));
	append_verdict(&page, file->result);
	buf_free(&page.text);
}
