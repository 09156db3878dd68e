#include "validator/partial.h"

#include <fnmatch.h>
#include <sys/param.h>

#include "base/unicode.h"

bool word_listed(const char *word, const char *list)
{
	size_t length = strlen(word);

	if (length == 0 || strchr(word, ' '))
		return false;
	for (const char *at = list; (at = strstr(at, word)); at++)
		if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
			return true;
	return false;
}

bool word_matches(const char *word, const char *patterns)
{
	char pattern[64];

	while (*patterns) {
		size_t length = strcspn(patterns, " ");

		if (length < sizeof pattern && (*patterns == *word || strchr("*?[", *patterns))) {
			*(char *)mempcpy(pattern, patterns, length) = '\0';
			if (fnmatch(pattern, word, 0) == 0)
				return true;
		}
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}

static size_t decode_number(struct buf *out, const char *digits, size_t most, int base)
{
	size_t count = MIN(most, strspn(digits, base == 8 ? "01234567" : "0123456789abcdefABCDEF"));
	AUTO_FREE char *number = xstrndup(digits, count);
	unsigned long code_point = strtoul(number, NULL, base);

	if (count == 0)
		return 0;
	if (code_point == 0 || code_point > 0x10ffff || (code_point >= 0xd800 && code_point < 0xe000))
		buf_puts(out, HOLE);
	else
		utf8_encode(out, (uint32_t)code_point);
	return count;
}

size_t escape_decode(struct buf *out, const char *text, const char *letters)
{
	static const char names[] = "abefnrtv\\'\"", meanings[] = "\a\b\033\f\n\r\t\v\\'\"";
	size_t count;

	if (*text >= '0' && *text <= '7')
		return decode_number(out, text, 3, 8);
	if (!*text || !strchr(letters, *text))
		return 0;
	if (strchr(names, *text)) {
		buf_putc(out, meanings[strchr(names, *text) - names]);
		return 1;
	}
	if (text[0] == 'u' && text[1] == '{') {
		count = decode_number(out, text + 2, SIZE_MAX, 16);
		return count && text[count + 2] == '}' ? count + 3 : 0;
	}
	count = decode_number(out, text + 1, *text == 'x' ? 2 : *text == 'u' ? 4 : 8, 16);
	return count ? count + 1 : 0;
}
