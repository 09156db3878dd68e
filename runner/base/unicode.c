#include "base/unicode.h"

#include <endian.h>
#include <string.h>
#include <unistr.h>
#include <utf8proc.h>

#define MARK "\ufeff"
#define NOT_UTF8 '\xff'

size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point)
{
	utf8proc_int32_t read;
	utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, &read);

	if (size <= 0)
		return 0;
	*code_point = (uint32_t)read;
	return (size_t)size;
}

void utf8_encode(struct buf *out, uint32_t code_point)
{
	utf8proc_uint8_t bytes[4];

	buf_append(out, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)code_point, bytes));
}

static size_t valid_prefix(const char *bytes, size_t length)
{
	const char *invalid = length ? (const char *)u8_check((const uint8_t *)bytes, length) : NULL;

	return invalid ? (size_t)(invalid - bytes) : length;
}

bool utf8_valid(const char *bytes, size_t length)
{
	return valid_prefix(bytes, length) == length;
}

void utf8_append_lossy(struct buf *out, const char *bytes, size_t length)
{
	for (size_t at = 0; at < length; at++) {
		size_t good = valid_prefix(bytes + at, length - at);

		buf_append(out, bytes + at, good);
		at += good;
		if (at < length)
			buf_puts(out, "\ufffd");
	}
}

size_t utf8_mark_length(const char *bytes, size_t length)
{
	return length >= strlen(MARK) && memcmp(bytes, MARK, strlen(MARK)) == 0 ? strlen(MARK) : 0;
}

/* As in section 5.2 of YAML 1.2: a text with no mark begins with an ASCII character, half of which is zero. */
enum unicode_form unicode_form_of(const char *bytes, size_t length)
{
	if (length < 2)
		return UNICODE_UNKNOWN;
	if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))
		return UNICODE_UTF16_LE;
	return memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]) ? UNICODE_UTF16_BE : UNICODE_UTF8;
}

/* Returns how many bytes it used. iconv would load a module for this, which a static executable cannot. */
static size_t convert_utf16(const struct buf *raw, enum unicode_form form, struct buf *text)
{
	size_t at = 0;

	while (at + 2 <= raw->length) {
		size_t count = at + 4 <= raw->length ? 2 : 1;
		uint16_t units[2];
		ucs4_t code_point;

		memcpy(units, raw->data + at, 2 * count);
		for (size_t i = 0; i < count; i++)
			units[i] = form == UNICODE_UTF16_LE ? le16toh(units[i]) : be16toh(units[i]);

		int used = u16_mbtoucr(&code_point, units, count);
		if (used == -2) /* the rest of the character is yet to come */
			break;
		if (used < 0)
			buf_putc(text, NOT_UTF8);
		else
			utf8_encode(text, code_point);
		at += used == 2 ? 4 : 2;
	}
	return at;
}

void unicode_convert(enum unicode_form *form, struct buf *raw, bool ended, struct buf *text)
{
	*form = *form ?: unicode_form_of(raw->data, raw->length);
	if (*form == UNICODE_UTF16_LE || *form == UNICODE_UTF16_BE) {
		buf_consume(raw, convert_utf16(raw, *form, text));
		if (ended && raw->length)
			buf_putc(text, NOT_UTF8);
	} else if (*form == UNICODE_UTF8 || ended) {
		buf_append(text, raw->data, raw->length);
		buf_truncate(raw, 0);
	}
}

void unicode_decode(struct buf *file)
{
	enum unicode_form form = unicode_form_of(file->data, file->length);
	size_t kept = 0;

	if (form != UNICODE_UTF8) {
		AUTO_BUF struct buf raw = TAKE_VALUE(*file, (struct buf){ 0 });

		unicode_convert(&form, &raw, true, file);
	}
	/* Files that were joined keep a mark at the start of each part. */
	for (size_t at = 0; at < file->length; at++) {
		size_t mark =
			kept && file->data[kept - 1] != '\n' ? 0 : utf8_mark_length(file->data + at, file->length - at);

		if (mark)
			at += mark - 1;
		else
			file->data[kept++] = file->data[at];
	}
	buf_truncate(file, kept);
}
