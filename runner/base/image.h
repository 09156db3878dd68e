/* Tells the picture formats that a model's client can show by their first bytes. Nothing here fails. */
#pragma once

#include <stddef.h>

#define IMAGE_SIGNATURE_SIZE 16

/* The MIME type of a PNG, JPEG, GIF or WebP file; NULL for anything else. */
const char *image_type(const char *bytes, size_t length);
