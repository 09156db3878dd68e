#include "base/encoding.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>

void base64_encode(struct buf *out, const void *bytes, size_t length)
{
	base64_encode_raw(buf_extend(out, BASE64_ENCODE_RAW_LENGTH(length)), length, bytes);
}

/* The padding is kept from nettle, which would refuse too little or too much of it. */
bool base64_decode(struct buf *out, const char *text, size_t length)
{
	const char *padding = memchr(text, '=', length) ?: text + length;
	size_t digits = (size_t)(padding - text), start = out->length, made = 0;
	uint8_t *room = (uint8_t *)buf_extend(out, BASE64_DECODE_LENGTH(digits));
	struct base64_decode_ctx state;

	base64_decode_init(&state);
	bool valid = base64_decode_update(&state, &made, room, digits, text) && state.bits < 6;
	buf_truncate(out, start + made);
	for (; padding < text + length; padding++)
		valid = valid && *padding && strchr("= \t\r\n", *padding);
	return valid;
}

void sha256_hex(const void *bytes, size_t length, char hex[SHA256_HEX_SIZE])
{
	uint8_t digest[SHA256_DIGEST_SIZE];
	struct sha256_ctx state;

	sha256_init(&state);
	sha256_update(&state, length, bytes);
	sha256_digest(&state, sizeof digest, digest);
	base16_encode_update(hex, sizeof digest, digest);
	hex[SHA256_HEX_SIZE - 1] = '\0';
}

int random_hex(char *text, size_t size, struct error *err)
{
	if (getrandom(text, size, 0) != (ssize_t)size)
		return error_set(err, errno, "cannot get random bytes");
	for (size_t i = 0; i + 1 < size; i++)
		text[i] = "0123456789abcdef"[text[i] & 15];
	text[size - 1] = '\0';
	return 0;
}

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
