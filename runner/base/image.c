#include "base/image.h"

#include <string.h>

#include "base/memory.h"

#define SIGNATURE(text) text, sizeof(text) - 1

const char *image_type(const char *bytes, size_t length)
{
	static const struct {
		const char *type;
		size_t offset;
		const char *signature;
		size_t length;
	} formats[] = {
		{ "image/png", 0, SIGNATURE("\x89PNG\r\n\x1a\n\0\0\0\rIHDR") },
		{ "image/jpeg", 0, SIGNATURE("\xff\xd8\xff") },
		{ "image/gif", 0, SIGNATURE("GIF87a") },
		{ "image/gif", 0, SIGNATURE("GIF89a") },
		{ "image/webp", 8, SIGNATURE("WEBPVP8") },
	};

	for (size_t i = 0; length >= IMAGE_SIGNATURE_SIZE && i < COUNT_OF(formats); i++)
		if (memcmp(bytes + formats[i].offset, formats[i].signature, formats[i].length) == 0)
			return formats[i].type;
	return NULL;
}
