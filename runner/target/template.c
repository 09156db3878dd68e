#include "target/template.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

enum placeholder {
	SOURCE,
	PROGRAM,
	BUILD,
	ENTRY,
	MEMORY,
	HEAP,
	STACK,
	PROCESSORS,
	SOURCES, /* from here on, each is a whole word that stands for several */
	ARGS,
	NONE
};

static const char *const names[] = {
	[SOURCE] = "{source}",
	[PROGRAM] = "{program}",
	[BUILD] = "{build}",
	[ENTRY] = "{entry}",
	[MEMORY] = "{memory_bytes}",
	[HEAP] = "{heap_bytes}",
	[STACK] = "{stack_bytes}",
	[PROCESSORS] = "{processors}",
	[SOURCES] = "{sources}",
	[ARGS] = "{args}",
	[NONE] = NULL,
};

static enum placeholder placeholder_at(const char *text)
{
	enum placeholder found = 0;

	while (found < NONE && !text_starts_with(text, names[found]))
		found++;
	return found;
}

static void append_value(struct buf *out, enum placeholder placeholder, const struct template_values *values)
{
	const double *limit = values->limits->of;
	const char *name = path_name(values->source);
	const double numbers[SOURCES] = {
		[MEMORY] = limit[LIMIT_MEMORY],
		/* The rest is for the runtime's own code, stacks and tables. */
		[HEAP] = fmax(limit[LIMIT_MEMORY] / 2, 0.85 * limit[LIMIT_MEMORY] - 48 * MIB),
		[STACK] = fmin(limit[LIMIT_STACK], GIB), /* a JVM refuses more */
		[PROCESSORS] = ceil(limit[LIMIT_CPUS]),
	};

	if (placeholder == SOURCE)
		buf_puts(out, values->source);
	else if (placeholder == PROGRAM || placeholder == BUILD)
		buf_printf(out, "%s%s", values->build, placeholder == PROGRAM ? "/main" : "");
	else if (placeholder == ENTRY && values->entry)
		buf_puts(out, values->entry);
	else if (placeholder == ENTRY)
		buf_append(out, name, (size_t)((strrchr(name, '.') ?: strchr(name, '\0')) - name));
	else
		buf_printf(out, "%.0f", numbers[placeholder]);
}

static char *fill_word(const char *word, const struct template_values *values)
{
	AUTO_BUF struct buf filled = { 0 };

	while (*word) {
		enum placeholder found = placeholder_at(word);

		if (found < SOURCES)
			append_value(&filled, found, values);
		else
			buf_putc(&filled, *word);
		word += found < SOURCES ? strlen(names[found]) : 1;
	}
	return buf_take(&filled);
}

/* Some compilers refuse an option that comes twice, so the job's own --NAME replaces the template's --NAME=VALUE. */
static bool is_replaced(const char *word, const struct strv *args)
{
	size_t length = strcspn(word, "=");

	for (size_t i = 0; args && i < args->count && text_starts_with(word, "--") && word[length]; i++)
		if (strcspn(args->items[i], "=") == length && strncmp(args->items[i], word, length) == 0)
			return true;
	return false;
}

void template_fill(const char *const *words, const struct template_values *values, struct strv *filled)
{
	for (const char *const *word = words; word && *word; word++) {
		if (word == words && text_equal(*word, values->language->commands[0])) {
			strv_add(filled, values->tool);
		} else if (text_equal(*word, names[SOURCES])) {
			strv_add(filled, values->source);
			strv_extend(filled, values->other_sources ? values->other_sources->items : NULL);
		} else if (text_equal(*word, names[ARGS])) {
			strv_extend(filled, values->args ? values->args->items : NULL);
		} else if (!is_replaced(*word, values->args)) {
			strv_add_owned(filled, fill_word(*word, values));
		}
	}
}

int template_check(const char *word, struct error *err)
{
	for (const char *at = word; (at = strchr(at, '{')); at++) {
		size_t length = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_");
		AUTO_FREE char *name = xstrndup(at, length + 2);
		enum placeholder found = placeholder_at(at);

		if (found == NONE && length > 0 && at[length + 1] == '}' && (at == word || at[-1] != '$'))
			return text_unknown(err, "placeholder", name, names);
		if (found >= SOURCES && found < NONE && !text_equal(word, name))
			return error_fail(err, "%s must be a word of its own", name);
	}
	return 0;
}
