#include "report/page/shown.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

static size_t kept_length(const char *bytes, size_t length, size_t most)
{
	if (length <= most)
		return length;
	while (most > 0 && (bytes[most] & 0xc0) == 0x80)
		most--;
	return most;
}

static void say_left_out(struct buf *out, size_t count)
{
	if (count > 0)
		buf_printf(out, "... (%zu more byte%s)", count, plural(count));
}

void shown_line(struct buf *out, const char *bytes, size_t length, size_t most)
{
	size_t kept = kept_length(bytes, length, most);

	text_append_inert(out, bytes, kept);
	say_left_out(out, length - kept);
}

void shown_block(struct buf *out, const char *bytes, size_t length, size_t most)
{
	size_t kept = kept_length(bytes, length, most), start = 0;

	for (size_t at = 0; at < kept; at++) {
		if (bytes[at] != '\n' && bytes[at] != '\t')
			continue;
		text_append_inert(out, bytes + start, at - start);
		buf_putc(out, bytes[at]);
		start = at + 1;
	}
	if (start < kept)
		text_append_inert(out, bytes + start, kept - start);
	say_left_out(out, length - kept);
}

void shown_json(struct buf *out, const json_t *value, size_t most)
{
	AUTO_BUF struct buf text = { 0 };

	if (value)
		json_append(&text, value, false);
	else
		buf_puts(&text, "nothing");
	shown_line(out, buf_text(&text), text.length, most);
}

void shown_value(struct buf *out, const json_t *value, size_t most)
{
	if (json_is_string(value))
		shown_line(out, json_string_value(value), json_string_length(value), most);
	else
		shown_json(out, value, most);
}

void shown_list(struct buf *out, const json_t *texts, const char *separator)
{
	for (size_t i = 0; i < json_array_size(texts); i++) {
		buf_puts(out, i ? separator : "");
		shown_value(out, json_array_get(texts, i), SIZE_MAX);
	}
}

void shown_some(struct buf *out, const json_t *texts, size_t most)
{
	size_t count = json_array_size(texts);

	for (size_t i = 0; i < count && i < most; i++) {
		buf_puts(out, i ? ", " : "");
		shown_value(out, json_array_get(texts, i), SIZE_MAX);
	}
	if (count > most)
		buf_printf(out, " and %zu more", count - most);
}

struct quantity shown_figure(double value, const char *unit)
{
	struct quantity shown;

	if (text_equal(unit, "ms"))
		return units_duration(value / 1e3);
	if (text_equal(unit, "bytes") && fabs(value) < 1e18)
		return units_size((int64_t)value);
	snprintf(shown.text, sizeof shown.text, fabs(value) < 1000 ? "%.3g%s%s" : "%.0f%s%s", value,
		 unit && *unit ? " " : "", unit ?: "");
	return shown;
}

struct quantity shown_share(double part, double whole)
{
	struct quantity shown = { "-" };

	if (whole > 0)
		snprintf(shown.text, sizeof shown.text, "%.1f%%", floor(part * 1000 / whole) / 10);
	return shown;
}
