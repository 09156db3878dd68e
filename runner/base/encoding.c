#include "base/encoding.h"

#include <ctype.h>
#include <nettle/sha2.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char hex_digits[] = "0123456789abcdef";

void base64_encode(struct buf *out, const void *bytes, size_t length)
{
	const unsigned char *in = bytes;

	for (size_t at = 0; at < length; at += 3) {
		size_t have = length - at < 3 ? length - at : 3;
		char quad[4] = { '=', '=', '=', '=' };
		uint32_t group = 0;

		for (size_t i = 0; i < have; i++)
			group |= (uint32_t)in[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= have; i++)
			quad[i] = base64_digits[(group >> (18 - 6 * i)) & 63];
		buf_append(out, quad, sizeof quad);
	}
}

bool base64_decode(struct buf *out, const char *text, size_t length)
{
	uint32_t group = 0;
	int bits = 0;
	bool padded = false;

	for (size_t at = 0; at < length; at++) {
		padded = padded || text[at] == '=';
		if (text[at] == '=' || isspace((unsigned char)text[at]))
			continue;
		const char *digit = text[at] ? strchr(base64_digits, text[at]) : NULL;
		if (!digit || padded)
			return false;
		group = group << 6 | (uint32_t)(digit - base64_digits);
		bits += 6;
		if (bits >= 8) {
			bits -= 8;
			buf_putc(out, (char)(group >> bits));
		}
	}
	return bits != 6;
}

void sha256_hex(const void *bytes, size_t length, char hex[SHA256_HEX_SIZE])
{
	uint8_t digest[SHA256_DIGEST_SIZE];
	struct sha256_ctx state;

	sha256_init(&state);
	sha256_update(&state, length, bytes);
	sha256_digest(&state, sizeof digest, digest);
	for (size_t i = 0; i < sizeof digest; i++) {
		hex[2 * i] = hex_digits[digest[i] >> 4];
		hex[2 * i + 1] = hex_digits[digest[i] & 15];
	}
	hex[SHA256_HEX_SIZE - 1] = '\0';
}

int random_hex(char *text, size_t size, struct error *err)
{
	if (getrandom(text, size, 0) != (ssize_t)size)
		return error_set(err, errno, "cannot get random bytes");
	for (size_t i = 0; i + 1 < size; i++)
		text[i] = hex_digits[text[i] & 15];
	text[size - 1] = '\0';
	return 0;
}
