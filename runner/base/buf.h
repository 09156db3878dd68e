/*
 * A growable run of bytes, which owns them. A zeroed struct is empty. Once anything was added, `data` is followed by a
 * NUL. Growing cannot fail (see base/memory.h), but it may move `data`.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/memory.h"

struct buf {
	char *data;
	size_t length, capacity;
};

void buf_append(struct buf *buf, const void *bytes, size_t length);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2);
void buf_vprintf(struct buf *buf, const char *format, va_list args) __attribute__((format(printf, 2, 0)));

/* Adds `length` bytes for the caller to fill, and returns the first. */
char *buf_extend(struct buf *buf, size_t length) NEVER_NULL;

/* The contents as a C string; "" when empty. */
const char *buf_text(const struct buf *buf) NEVER_NULL;

/* Keeps the first `length` bytes. */
void buf_truncate(struct buf *buf, size_t length);

/* Drops the first `length` bytes. */
void buf_consume(struct buf *buf, size_t length);

/* Hands the contents to the caller, who frees them, and leaves the buffer empty. */
char *buf_take(struct buf *buf) NEVER_NULL;

void buf_free(struct buf *buf);

#define AUTO_BUF __attribute__((cleanup(buf_free)))
