#include "base/buf.h"

#include <stdio.h>
#include <string.h>

static void reserve(struct buf *buf, size_t more)
{
	size_t needed = buf->length + more + 1;

	if (buf->data && needed <= buf->capacity)
		return;
	buf->capacity = needed > buf->capacity * 2 ? needed + 63 : buf->capacity * 2;
	buf->data = xreallocarray(buf->data, buf->capacity, 1);
}

char *buf_extend(struct buf *buf, size_t length)
{
	reserve(buf, length);
	buf->length += length;
	buf->data[buf->length] = '\0';
	return buf->data + buf->length - length;
}

void buf_append(struct buf *buf, const void *bytes, size_t length)
{
	char *room = buf_extend(buf, length);

	if (length > 0)
		memcpy(room, bytes, length);
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_append(buf, text, strlen(text));
}

void buf_putc(struct buf *buf, char byte)
{
	buf_append(buf, &byte, 1);
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	va_list again;

	va_copy(again, args);
	int length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (length >= 0)
		vsnprintf(buf_extend(buf, (size_t)length), (size_t)length + 1, format, args);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}

const char *buf_text(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

void buf_truncate(struct buf *buf, size_t length)
{
	if (length >= buf->length)
		return;
	buf->length = length;
	buf->data[length] = '\0';
}

void buf_consume(struct buf *buf, size_t length)
{
	if (length >= buf->length) {
		buf_truncate(buf, 0);
		return;
	}
	buf->length -= length;
	memmove(buf->data, buf->data + length, buf->length + 1);
}

char *buf_take(struct buf *buf)
{
	char *data = buf->data ? buf->data : xstrdup("");

	*buf = (struct buf){ 0 };
	return data;
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){ 0 };
}
