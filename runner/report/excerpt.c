#include "report/excerpt.h"

#include <ctype.h>

#include "base/text.h"

#define TABLE_OF_CHECKS "PROBE_CHECKS("
#define LONGEST_EXCERPTED 65536

static bool in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || !in_name(at[-1])) && !in_name(at[strlen(name)]))
			return true;
	return false;
}

/* A declaration, with its comment, begins at the margin after an empty line. */
static void split_declarations(const char *code, struct strv *declarations)
{
	const char *start = code;

	for (const char *at = code; (at = strstr(at, "\n\n")); at++)
		if (!isspace((unsigned char)at[2])) {
			strv_add_owned(declarations, xstrndup(start, (size_t)(at + 2 - start)));
			start = at + 2;
		}
	strv_add(declarations, start);
}

/* The name of the one static function that is defined here, or NULL. The caller frees it. */
static char *function_name(const char *declaration)
{
	const char *body = strstr(declaration, ")\n{\n"), *line = declaration;

	if (!text_starts_with(line, "static "))
		line = strstr(line, "\nstatic ");
	if (!body || !line || line > body || strstr(body + 1, ")\n{\n"))
		return NULL;

	const char *end = line + strcspn(line, "(;="), *start = end;
	while (start > line && in_name(start[-1]))
		start--;
	return *end == '(' && start < end ? xstrndup(start, (size_t)(end - start)) : NULL;
}

/* Goes backwards, since C defines a function before its callers. Returns NULL if there is no such check. */
static char *keep_check(const struct strv *declarations, const char *check)
{
	AUTO_FREE char *kept = xstrdup("");
	bool found = false;

	for (size_t i = declarations->count; i-- > 0;) {
		const char *declaration = declarations->items[i];
		AUTO_FREE char *name = function_name(declaration);

		found = found || text_equal(name, check);
		if (found && (name ? text_equal(name, check) || mentions(kept, name)
				   : !text_starts_with(declaration, "#include <"))) {
			AUTO_FREE char *later = kept;

			kept = xasprintf("%s%s", declaration, later);
		}
	}
	return found ? TAKE(kept) : NULL;
}

void excerpt_payload(struct buf *out, const json_t *input)
{
	const char *code = json_get_text(input, "code", "");
	const char *check = json_string_value(json_array_get(json_object_get(input, "args"), 0));
	AUTO_STRV struct strv declarations = { 0 };

	if (check && text_equal(json_get_text(input, "language", NULL), "c") && strlen(code) <= LONGEST_EXCERPTED &&
	    strstr(code, TABLE_OF_CHECKS))
		split_declarations(code, &declarations);

	AUTO_FREE char *kept = keep_check(&declarations, check);
	if (kept)
		buf_printf(out, "%s/* This case runs %s(). The file's other checks are left out here. */\n", kept,
			   check);
	else
		json_get_bytes(input, "code", out);
}
