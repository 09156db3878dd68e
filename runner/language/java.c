#include "language/java.h"

#include <ctype.h>

#include "base/text.h"

static bool is_name_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte == '.' || (unsigned char)byte >= 0x80;
}

static const char *past(const char *at, const char *closing, bool has_escapes)
{
	for (; *at && !text_starts_with(at, closing); at++)
		at += has_escapes && at[0] == '\\' && at[1];
	return *at ? at + strlen(closing) : at;
}

/* The next name, with its dots, or else one character; NULL at the end. Comments and literals are passed over. */
static char *next_token(const char **text)
{
	static const struct {
		const char *opening, *closing;
		bool has_escapes;
	} skipped[] = {
		{ "//", "\n" }, { "/*", "*/" }, { "\"\"\"", "\"\"\"", true }, { "\"", "\"", true }, { "'", "'", true }
	};

	for (size_t kind = 0; kind < COUNT_OF(skipped);) {
		*text += strspn(*text, " \t\r\n\f");
		if (!text_starts_with(*text, skipped[kind].opening)) {
			kind++;
			continue;
		}
		*text = past(*text + strlen(skipped[kind].opening), skipped[kind].closing, skipped[kind].has_escapes);
		kind = 0;
	}

	const char *start = *text;
	if (!*start)
		return NULL;
	for (++*text; is_name_byte(*start) && is_name_byte(**text);)
		++*text;
	return xstrndup(start, (size_t)(*text - start));
}

static void replace(char **text, const char *with)
{
	free(*text);
	*text = xstrdup(with);
}

void java_read_names(const struct buf *code, struct source_names *names)
{
	static const char *const declares_type[] = { "class", "interface", "enum", "record", NULL };
	AUTO_FREE char *package = NULL, *type = NULL, *with_main = NULL, *previous = xstrdup("");
	const char *text = buf_text(code);
	bool is_public = false;
	long depth = 0;

	for (char *token; (token = next_token(&text)); free(previous), previous = token) {
		depth += (*token == '{') - (*token == '}');
		if (depth == 0 && text_equal(previous, "package"))
			replace(&package, token);
		if (depth == 0 && text_in(previous, declares_type) && is_name_byte(*token)) {
			replace(&type, token);
			if (is_public && !names->stem)
				names->stem = xstrdup(token);
		}
		is_public = depth == 0 && (is_public || text_equal(token, "public"));
		/* If several classes have a main, the public one wins, and otherwise the first. */
		if (depth == 1 && type && text_equal(previous, "void") && text_equal(token, "main") &&
		    (!with_main || text_equal(type, names->stem)))
			replace(&with_main, type);
	}

	const char *entry = with_main ?: "Main"; /* which one of the job's files may then hold */
	names->entry = xasprintf("%s%s%s", package ?: "", package ? "." : "", entry);
	names->stem = names->stem ?: xstrdup(entry);
}
