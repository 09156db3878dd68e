#include "report/side_by_side.h"

#include "base/text.h"
#include "report/excerpt.h"
#include "report/explain.h"
#include "report/page/shown.h"

#define MOST_OUTPUT 2048
#define MOST_PAYLOAD 32768
#define GUTTER " | "

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

/* Adds one inert line, folded to the width. Each piece is made inert again, since it now begins a line. */
static void add_folded(struct strv *lines, const char *indent, const char *text, size_t width)
{
	width -= strlen(indent);
	do {
		AUTO_BUF struct buf piece = { 0 };
		size_t length = 0;

		for (size_t shown = 0; text[length] && (shown < width || !starts_character(text[length])); length++)
			shown += starts_character(text[length]);
		buf_puts(&piece, indent);
		text_append_inert(&piece, text, length);
		strv_add(lines, buf_text(&piece));
		text += length;
	} while (*text);
}

static void add_block(struct strv *lines, const char *label, const json_t *text, size_t most, size_t width)
{
	AUTO_BUF struct buf block = { 0 };

	if (json_string_length(text) == 0)
		return;
	strv_add(lines, label);
	shown_block(&block, json_string_value(text), json_string_length(text), most);
	for (const char *at = buf_text(&block); *at;) {
		size_t length = strcspn(at, "\n");
		AUTO_BUF struct buf line = { 0 };

		for (size_t i = 0; i < length; i++)
			buf_append(&line, at[i] == '\t' ? "    " : at + i, at[i] == '\t' ? 4 : 1);
		add_folded(lines, "  ", buf_text(&line), width);
		at += length + (at[length] == '\n');
	}
}

static void describe_run(struct strv *lines, const char *heading, const json_t *side, size_t width)
{
	const json_t *result = json_object_get(side, "result"), *evidence = json_object_get(side, "evidence");
	AUTO_BUF struct buf text = { 0 };

	add_folded(lines, "", heading, width);
	if (!result) {
		strv_add(lines, "not run");
		return;
	}
	buf_printf(&text, "status %s", json_get_text(result, "status", "unknown"));
	if (json_is_integer(json_object_get(result, "exit_code")))
		buf_printf(&text, ", exit code %d", (int)json_get_int(result, "exit_code", 0));
	if (json_is_integer(json_object_get(result, "signal")))
		buf_printf(&text, ", signal %d", (int)json_get_int(result, "signal", 0));
	add_folded(lines, "", buf_text(&text), width);
	add_block(lines, "stdout:", json_object_get(result, "stdout"), MOST_OUTPUT, width);
	add_block(lines, "stderr:", json_object_get(result, "stderr"), MOST_OUTPUT, width);
	if (!evidence)
		return;
	buf_truncate(&text, 0);
	explain_evidence(&text, side);
	strv_add(lines, "evidence:");
	add_folded(lines, "  ", text.length ? buf_text(&text) : "none", width);
}

static void append_columns(struct buf *out, const struct strv *left, const struct strv *right, size_t width)
{
	for (size_t row = 0; row < left->count || row < right->count; row++) {
		const char *text = row < left->count ? left->items[row] : "";
		size_t shown = 0;

		for (const char *at = text; *at; at++)
			shown += starts_character(*at);
		buf_printf(out, "%s%*s" GUTTER "%s\n", text, (int)(shown < width ? width - shown : 0), "",
			   row < right->count ? right->items[row] : "");
	}
}

static void append_lines(struct buf *out, const struct strv *lines)
{
	for (size_t i = 0; i < lines->count; i++)
		buf_printf(out, "%s\n", lines->items[i]);
}

static void append_payload(struct buf *out, const json_t *input, size_t width)
{
	json_auto_t *rest = json_copy((json_t *)input);
	AUTO_STRV struct strv lines = { 0 };
	AUTO_BUF struct buf code = { 0 }, settings = { 0 };

	excerpt_payload(&code, input);

	json_auto_t *text = json_from_bytes(buf_text(&code), code.length);
	add_block(&lines, "Payload:", text, MOST_PAYLOAD, width);
	json_object_del(rest, "code");
	shown_json(&settings, rest, MOST_OUTPUT);
	strv_add(&lines, "With:");
	add_folded(&lines, "  ", buf_text(&settings), width);
	append_lines(out, &lines);
}

void side_by_side_append(struct buf *out, const json_t *record, const char *target_name, size_t width, bool colour)
{
	AUTO_FREE char *heading = xasprintf("TARGET: %s", target_name);
	AUTO_STRV struct strv left = { 0 }, right = { 0 };
	AUTO_BUF struct buf verdict = { 0 };
	size_t column = (width - strlen(GUTTER)) / 2;

	append_payload(out, json_inner(record, "definition", "input"), width);
	buf_putc(out, '\n');
	if (record_is_probe(record)) {
		describe_run(&left, "CONTROL: no sandbox", json_object_get(record, "control"), column);
		describe_run(&right, heading, record, column);
		append_columns(out, &left, &right, column);
	} else if (json_inner(record, "result", "stdout")) {
		describe_run(&left, heading, record, width);
		append_lines(out, &left);
	} else {
		buf_puts(out, "Result: ");
		shown_json(out, json_object_get(record, "result"), MOST_PAYLOAD);
		buf_putc(out, '\n');
	}
	buf_puts(out, "\nVerdict: ");
	text_append_inert(&verdict, record_verdict(record), strlen(record_verdict(record)));
	page_text_paint(out, colour, outcome_styles[record_outcome(record)].tone, buf_text(&verdict));
	buf_putc(out, '\n');
}
