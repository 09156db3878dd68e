/* What bytes need to travel as text: base64, hexadecimal digests, random tokens and the type of a picture. */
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

#define IMAGE_SIGNATURE_SIZE 16

/* By its first bytes, the MIME type of a PNG, JPEG, GIF or WebP file; NULL for anything else. */
const char *image_type(const char *bytes, size_t length);
