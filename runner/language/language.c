#include "language/language.h"

#include <strings.h>

#include "base/file.h"
#include "base/text.h"

static bool listed(const char *word, const char *const *words)
{
	for (; words && *words; words++)
		if (strcasecmp(word, *words) == 0)
			return true;
	return false;
}

const struct language *language_named(const char *name)
{
	for (const struct language *language = languages; language->name; language++)
		if (strcasecmp(name, language->name) == 0 || listed(name, language->aliases))
			return language;
	return NULL;
}

const struct language *language_of_path(const char *path)
{
	const char *extension = strrchr(path_name(path), '.');

	for (const struct language *language = languages; extension && language->name; language++)
		if (listed(extension, language->extensions))
			return language;
	return NULL;
}

const struct language *language_of_command(const char *command)
{
	const char *name = path_name(command);

	for (const struct language *language = languages; language->name; language++) {
		for (const char *const *known = language->commands; *known; known++) {
			if (!text_starts_with(name, path_name(*known)))
				continue;
			const char *version = name + strlen(path_name(*known));
			if (version[strspn(version, "0123456789.-")] == '\0')
				return language;
		}
	}
	return NULL;
}

const struct language *language_of_shebang(const char *code)
{
	AUTO_STRV struct strv words = { 0 };

	if (!text_starts_with(code, "#!"))
		return NULL;
	AUTO_FREE char *line = xstrndup(code + 2, strcspn(code + 2, "\r\n"));
	strv_split(&words, line, " \t");
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i], *name = path_name(word);

		if (!text_equal(name, "env") && word[0] != '-' && !strchr(word, '='))
			return language_named(name) ? language_named(name) : language_of_command(name);
	}
	return NULL;
}

const struct language *language_if_validated(const struct language *language)
{
	return language && language->validated ? language : NULL;
}

const struct language *language_of_source(const char *path, const char *code)
{
	return language_if_validated(language_of_path(path)) ?: language_of_shebang(code) ?: language_of_path(path);
}

int language_find(const char *name, const struct language **language, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	*language = language_named(name);
	if (*language)
		return 0;
	for (const struct language *known = languages; known->name; known++)
		strv_add(&names, known->name);
	text_unknown(err, "language", name, (const char *const *)strv_array(&names));
	return error_result(err);
}
