#include "base/unicode.h"

#include "base/text.h"

/* Where the high byte of each UTF-16 unit is, going by the mark or else by the first character; -1 for UTF-8. */
static int utf16_high_byte(const unsigned char *bytes, size_t length)
{
	if (length < 2)
		return -1;
	if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
		return 1;
	return (bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]) ? 0 : -1;
}

/* What is not valid UTF-16 becomes invalid UTF-8, for the caller to report. */
static void utf16_to_utf8(const unsigned char *bytes, size_t length, int high, struct buf *out)
{
	for (size_t at = 0; at + 1 < length; at += 2) {
		uint32_t unit = (uint32_t)bytes[at + high] << 8 | bytes[at + 1 - high];

		if (unit >> 10 == 0x36 && at + 3 < length && bytes[at + 2 + high] >> 2 == 0x37) {
			at += 2;
			unit = 0x10000 + ((unit & 0x3ff) << 10 | (bytes[at + high] & 3U) << 8 | bytes[at + 1 - high]);
		}
		utf8_encode(out, unit);
	}
	if (length % 2)
		buf_putc(out, '\xff');
}

/* Files that were joined keep a mark at the start of each part. */
static void drop_byte_order_marks(struct buf *text)
{
	size_t kept = 0;

	for (size_t at = 0; at < text->length; at++) {
		if (text->data[at] == '\xef' && (kept == 0 || text->data[kept - 1] == '\n') &&
		    text_starts_with(text->data + at, "\ufeff"))
			at += 2;
		else
			text->data[kept++] = text->data[at];
	}
	buf_truncate(text, kept);
}

void unicode_decode(const char *bytes, size_t length, struct buf *text)
{
	int high = utf16_high_byte((const unsigned char *)bytes, length);

	if (high >= 0)
		utf16_to_utf8((const unsigned char *)bytes, length, high, text);
	else
		buf_append(text, bytes, length);
	drop_byte_order_marks(text);
}
