#include "validator/messages.h"

#include "base/json.h"
#include "base/text.h"
#include "validator/source.h"

#define SHOWN_BEFORE 60
#define SHOWN_AFTER 80

struct listing {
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

static void append_label(const struct listing *listing, const char *label)
{
	const char *shade = text_equal(label, "low")	  ? "36"
			    : text_equal(label, "medium") ? "33"
			    : text_equal(label, "safe")	  ? "32"
							  : "31";

	if (listing->colour)
		buf_printf(listing->out, "\033[1;%sm%s\033[0m", shade, label);
	else
		buf_puts(listing->out, label);
}

static const char *find_line(struct listing *listing, json_int_t number)
{
	if (!listing->line || number < listing->number) {
		listing->line = buf_text(&listing->text);
		listing->number = 1;
	}
	for (const char *end; listing->number < number && (end = strchr(listing->line, '\n')); listing->number++)
		listing->line = end + 1;
	return listing->number == number ? listing->line : "";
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

static void append_excerpt(struct listing *listing, json_int_t line, json_int_t column)
{
	json_int_t hidden = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0;
	const char *start = skip_characters(find_line(listing, line), hidden),
		   *caret = skip_characters(start, column - 1 - hidden);
	const char *end = skip_characters(caret, SHOWN_AFTER);
	AUTO_BUF struct buf before = { 0 };

	if (start == end)
		return;
	buf_printf(listing->out, "%6lld | ", line);
	append_source(listing->out, start, end);
	buf_printf(listing->out, "\n       | %*s^\n", append_source(&before, start, caret), "");
}

static void append_diagnostic(struct listing *listing, const json_t *diagnostic, const char *label)
{
	json_int_t line = json_get_int(diagnostic, "line", 1), column = json_get_int(diagnostic, "column", 1);

	append_inert(listing->out, listing->path);
	buf_printf(listing->out, ":%lld:%lld: ", line, column);
	append_label(listing, label);
	buf_puts(listing->out, ": ");
	append_inert(listing->out, json_get_text(diagnostic, "message", ""));
	if (json_object_get(diagnostic, "rule"))
		buf_printf(listing->out, " [%s, %s]", json_get_text(diagnostic, "rule", ""),
			   json_get_text(diagnostic, "cwe", ""));
	buf_putc(listing->out, '\n');
	append_excerpt(listing, line, column);
	if (json_object_get(diagnostic, "fix"))
		buf_printf(listing->out, "       = %s\n", json_get_text(diagnostic, "fix", ""));
}

static void append_verdict(const struct listing *listing, const json_t *result, bool passes)
{
	const json_t *syntax = json_object_get(result, "syntax"), *quality = json_object_get(result, "quality");
	bool invalid = json_array_size(json_object_get(syntax, "errors")) > 0,
	     complete = json_get_bool(result, "complete", false);

	append_inert(listing->out, listing->path);
	buf_puts(listing->out, ": ");
	append_label(listing, invalid			  ? "invalid"
			      : !complete		  ? "not fully checked"
			      : passes			  ? "safe"
			      : validator_accepts(result) ? "rejected"
							  : "unsafe");
	buf_printf(listing->out, " (risk %s, ", json_get_text(result, "risk", ""));
	if (quality && !json_is_null(quality) && !invalid)
		buf_printf(listing->out, "quality %lld, ", json_get_int(quality, "score", 0));
	if (json_get_int(result, "findings_omitted", 0) > 0)
		buf_printf(listing->out, "%lld more findings, ", json_get_int(result, "findings_omitted", 0));
	buf_printf(listing->out, "syntax checked by %s)", json_get_text(syntax, "checked_by", ""));
	if (!complete && !invalid) {
		buf_puts(listing->out, ": ");
		append_inert(listing->out, json_get_text(result, "reason", ""));
	}
	buf_putc(listing->out, '\n');
}

void messages_append(struct buf *out, const struct code_file *file, bool colour, bool passes)
{
	const json_t *errors = json_object_get(json_object_get(file->result, "syntax"), "errors"), *each;
	struct listing listing = { out, file->path, colour };
	struct error unused;
	size_t i;

	source_decode(file->language, buf_text(&file->bytes), file->bytes.length, &listing.text, &unused);
	json_array_foreach (errors, i, each)
		append_diagnostic(&listing, each, "error");
	json_array_foreach (json_object_get(file->result, "findings"), i, each)
		append_diagnostic(&listing, each, json_get_text(each, "risk", ""));
	append_verdict(&listing, file->result, passes);
	buf_free(&listing.text);
}
