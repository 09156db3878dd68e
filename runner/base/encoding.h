/* Bytes as text: base64, hexadecimal digests and random tokens. nettle does the work. */
#pragma once

#include <stdbool.h>

#include "base/buf.h"

#define SHA256_HEX_SIZE 65

void base64_encode(struct buf *out, const void *bytes, size_t length);

/* Accepts white space and missing padding. Returns false on any other character. */
bool base64_decode(struct buf *out, const char *text, size_t length);

void sha256_hex(const void *bytes, size_t length, char hex[SHA256_HEX_SIZE]);

/* Fills `text` with `size - 1` random hexadecimal digits from the kernel, and a NUL. */
int random_hex(char *text, size_t size, struct error *err);
