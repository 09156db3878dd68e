#include "validator/source.h"

#include <ctype.h>
#include <iconv.h>

#include "validator/partial.h"
#include "validator/validator.h"

/*
 * Python's name, then iconv's, if they differ. Only encodings in which both read ASCII as itself are here: in one such
 * as UTF-7 a comment can hold a line break.
 */
static const char *const encodings[][2] = {
	{ "latin-1 latin1 latin l1 latin-1-* iso-latin-1* iso-8859-1-* 8859", "ISO-8859-1" },
	{ "latin-9 latin9", "ISO-8859-15" },
	{ "latin-2 latin2", "ISO-8859-2" },
	{ "shift-jis shiftjis sjis cp932", "CP932" },
	{ "mac-roman macroman", "MACINTOSH" },
	{ "ascii us-ascii iso-8859-[1-9] iso-8859-1[0-6] iso8859-[1-9] iso8859-1[0-6] cp125[0-7] windows-125[0-7] cp437 "
	  "cp85[0-2] cp866 cp874 koi8-[ru] euc-jp euc-kr cp949 gb2312 gbk cp936 gb18030 big5 cp950 tis-620" },
};

int source_check(const struct language *language, const char *bytes, size_t length, struct error *err)
{
	if (!language_if_validated(language))
		return error_fail(err, "the validator does not read %s", language->title);
	if (length > (size_t)VALIDATOR_LARGEST_CODE)
		return error_fail(err, "it is too large: the limit is %s", units_size(VALIDATOR_LARGEST_CODE).text);

	const char *nul = memchr(bytes, '\0', length);
	if (!nul)
		return 0;
	/* A shell script may carry an archive after its first line, and a JavaScript string may hold a NUL. */
	bool early = !memchr(bytes, '\n', (size_t)(nul - bytes));
	bool is_text = text_equal(language->name, "bash")
			       ? !early
			       : text_equal(language->name, "javascript") && utf8_valid(bytes, length) &&
					 *bytes != 0x7f && *bytes;
	if (!is_text && unicode_form_of(bytes, length) > UNICODE_UTF8)
		return error_fail(err, "it is in UTF-16, which the interpreter takes for binary; save it as UTF-8");
	return is_text ? 0 : error_fail(err, "it is a binary file, not source code");
}

/* The name in a `coding:` comment on one of the first two lines, in lower case with hyphens; or "". */
static void declared_encoding(const char *text, char *name, size_t size)
{
	*name = '\0';
	for (int line = 0; line < 2; line++) {
		text += strspn(text, " \t\f");

		const char *end = strchrnul(text, '\n');
		if (*text != '#' && text != end)
			return;
		for (const char *at = text; (at = memmem(at, (size_t)(end - at), "coding", 6));) {
			size_t length = 0;

			at += 6;
			if (*at != ':' && *at != '=')
				continue;
			at += 1 + strspn(at + 1, " \t");
			for (; length + 1 < size && *at && (isalnum((unsigned char)*at) || strchr("-_.", *at)); at++)
				name[length++] = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
			name[length] = '\0';
			if (length > 0)
				return;
		}
		text = end + (*end != '\0');
	}
}

static bool convert(const char *encoding, const struct buf *bytes, struct buf *text)
{
	/* The commonest needs no module of the C library, which a static build does not have. */
	if (text_equal(encoding, "ISO-8859-1")) {
		for (size_t i = 0; i < bytes->length; i++)
			utf8_encode(text, (unsigned char)bytes->data[i]);
		return true;
	}

	iconv_t converter = iconv_open("UTF-8", encoding);

	if ((intptr_t)converter == -1)
		return false;

	size_t in_left = bytes->length, out_left = bytes->length * 4;
	AUTO_FREE char *converted = xmalloc(out_left);
	char *in = bytes->data, *out = converted;
	bool whole = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;

	iconv_close(converter);
	if (whole)
		utf8_append_lossy(text, converted, (size_t)(out - converted));
	return whole;
}

static int decode_python(const struct buf *bytes, struct buf *text, struct error *err)
{
	char name[48];

	declared_encoding(buf_text(bytes), name, sizeof name);
	for (size_t i = 0; i < COUNT_OF(encodings); i++)
		if (word_matches(name, encodings[i][0]) && convert(encodings[i][1] ?: name, bytes, text))
			return 0;
	utf8_append_lossy(text, buf_text(bytes), bytes->length);
	if (*name && !word_matches(name, "utf-8 utf-8-* utf8 u8"))
		return error_fail(err, "it cannot be read in its declared encoding, %s", name);
	if (!utf8_valid(buf_text(bytes), bytes->length))
		return error_fail(err, "it is not UTF-8, and declares no other encoding");
	return 0;
}

int source_decode(const struct language *language, const char *bytes, size_t length, struct buf *text,
		  struct error *err)
{
	AUTO_BUF struct buf lines = { 0 };
	bool bash = text_equal(language->name, "bash");
	size_t kept = 0;

	/* To Bash, a byte-order mark and a carriage return are parts of words, and a NUL is not there. */
	size_t mark = bash ? 0 : utf8_mark_length(bytes, length);
	buf_append(&lines, bytes + mark, length - mark);
	for (size_t i = 0; i < lines.length; i++) {
		char byte = lines.data[i];

		if (bash ? byte == '\0' : byte == '\r' && lines.data[i + 1] == '\n')
			continue;
		lines.data[kept++] = (char)(byte == '\0' ? '\1' : byte == '\r' && !bash ? '\n' : byte);
	}
	buf_truncate(&lines, kept);
	if (text_equal(language->name, "python"))
		return decode_python(&lines, text, err);
	utf8_append_lossy(text, buf_text(&lines), lines.length);
	return 0;
}
