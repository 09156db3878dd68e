/* A growable run of bytes. A zeroed struct is empty; `data` is always followed by a NUL once anything was added. */
#pragma once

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
