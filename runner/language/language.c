#include "language/language.h"

#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

const struct language languages[] = {
	{
		.name = "python",
		.aliases = WORDS("py", "python3"),
		.extensions = WORDS(".py", ".pyw"),
		.commands = WORDS("python3", "python"),
		.variable = "SANDPROOF_PYTHON",
		.syntax_check =
			WORDS("-I", "-c", "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"),
		.locate = WORDS("-I", "-S", "-c", "import sys; print(sys.executable)"),
	},
	{
		.name = "javascript",
		.aliases = WORDS("js", "node", "nodejs"),
		.extensions = WORDS(".js", ".mjs", ".cjs"),
		.commands = WORDS("node", "nodejs"),
		.variable = "SANDPROOF_NODE",
		.syntax_check = WORDS("--check"),
		.locate = WORDS("-p", "process.execPath"),
		.reserved_bytes = 96 * MIB,
	},
	{
		.name = "bash",
		.aliases = WORDS("sh", "shell"),
		.extensions = WORDS(".sh", ".bash"),
		.commands = WORDS("bash"),
		.variable = "SANDPROOF_BASH",
		.syntax_check = WORDS("-O", "extglob", "-n"),
		.locate = WORDS("-c", "echo \"$BASH\""),
	},
	{ 0 },
};

static bool listed(const char *word, const char *const *words)
{
	for (; *words; words++)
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
			if (!text_starts_with(name, *known))
				continue;
			const char *version = name + strlen(*known);
			if (version[strspn(version, "0123456789.")] == '\0')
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

int language_find(const char *name, const struct language **language, struct error *err)
{
	const char *names[COUNT_OF(languages)];

	*language = language_named(name);
	if (*language)
		return 0;
	for (size_t i = 0; i < COUNT_OF(languages); i++)
		names[i] = languages[i].name;
	text_unknown(err, "language", name, names);
	return error_result(err);
}
