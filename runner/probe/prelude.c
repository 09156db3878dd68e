#include "probe/prelude.h"

#include <ctype.h>
#include <stdio.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"

/* These match payloads/c/probe.h. */
#define C_SETTINGS_SIGN "<the runner writes the settings here>"
#define C_SETTINGS_SIZE 8192

/* JSON made of strings is also a literal of Python and of JavaScript. */
static void call_with_json(const char *nonce, const json_t *settings, const struct buf *code, struct buf *out)
{
	json_auto_t *source = json_from_bytes(buf_text(code), code->length);

	buf_printf(out, "\nrun(\"%s\", ", nonce);
	json_append(out, settings, false);
	buf_puts(out, ", ");
	json_append(out, source, false);
	buf_puts(out, ")\n");
}

static void call_with_words(const char *nonce, const json_t *settings, const struct buf *code, struct buf *out)
{
	const char *name;
	json_t *value;

	json_object_foreach ((json_t *)settings, name, value) {
		buf_printf(out, "export %s=", name);
		text_append_shell_word(out, json_string_value(value));
		buf_putc(out, '\n');
	}
	buf_printf(out, "probe_nonce=%s\nprobe_code=", nonce);
	text_append_shell_word(out, buf_text(code));
	buf_puts(out, "\nprobe_run \"$@\"\n");
}

static const struct prelude {
	const char *language, *file;
	void (*call)(const char *nonce, const json_t *settings, const struct buf *code, struct buf *out);
} preludes[] = {
	{ "python", "python/prelude.py", call_with_json },
	{ "javascript", "javascript/prelude.js", call_with_json },
	{ "bash", "bash/prelude.sh", call_with_words },
};

static int wrap_program(const struct buf *program, const char *nonce, const json_t *settings, struct buf *out,
			struct error *err)
{
	AUTO_BUF struct buf block = { 0 };
	const char *name;
	json_t *value;

	buf_append(&block, nonce, strlen(nonce) + 1);
	json_object_foreach ((json_t *)settings, name, value)
		buf_printf(&block, "%s=%s%c", name, json_string_value(value), '\0');
	buf_append(out, program->data, program->length);

	char *place = memmem(out->data, out->length, C_SETTINGS_SIGN, strlen(C_SETTINGS_SIGN));
	if (!place || block.length >= C_SETTINGS_SIZE || (size_t)(out->data + out->length - place) < C_SETTINGS_SIZE)
		return error_fail(err, "the C payload has no room for its settings");
	memset(place, 0, C_SETTINGS_SIZE);
	memcpy(place, block.data, block.length);
	return 0;
}

static const struct prelude *prelude_of(const struct language *language)
{
	for (size_t i = 0; i < COUNT_OF(preludes); i++)
		if (text_equal(preludes[i].language, language->name))
			return &preludes[i];
	return NULL;
}

int prelude_load(const struct language *language, struct buf *prelude, struct error *err)
{
	if (!prelude_of(language))
		return error_fail(err, "probes cannot be written in %s", language->name);

	AUTO_FREE char *path = paths_bundled(BUNDLE_PAYLOADS, prelude_of(language)->file);
	return file_read(path, MIB, prelude, err);
}

int prelude_wrap(const struct job *payload, const struct buf *prelude, const char *nonce, const json_t *settings,
		 struct buf *out, struct error *err)
{
	const struct prelude *kind = payload->compiled ? NULL : prelude_of(payload->language);

	if (!kind)
		return wrap_program(&payload->code, nonce, settings, out, err);
	buf_append(out, prelude->data, prelude->length);
	kind->call(nonce, settings, &payload->code, out);
	return 0;
}

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static bool in_comment(const char *code, const char *at)
{
	while (at > code && at[-1] != '\n')
		at--;
	at += strspn(at, " \t");
	return *at == '#' || text_starts_with(at, "//");
}

static bool is_shell_command(const char *code, const char *at, const char *after)
{
	const char *end = at;

	while (end > code && isblank((unsigned char)end[-1]))
		end--;
	const char *word = end;
	while (word > code && is_name_character(word[-1]))
		word--;

	AUTO_FREE char *before = xstrndup(word, (size_t)(end - word));
	bool begins = end == code || strchr("\n;&|({)", end[-1]) ||
		      text_in(before, (const char *const[]){ "then", "do", "else", NULL });
	return begins && !is_name_character(*after) && *after != '=';
}

bool prelude_calls_attempt(const struct language *language, const char *code)
{
	bool is_shell = language && text_equal(language->name, "bash");

	for (const char *at = code; (at = strstr(at, "attempt")); at++) {
		const char *after = at + strlen("attempt");

		if ((at > code && is_name_character(at[-1])) || in_comment(code, at))
			continue;
		if (is_shell ? is_shell_command(code, at, after) : after[strspn(after, " ")] == '(')
			return true;
	}
	return false;
}

/* The next whole mark at or after `from`: where it begins, with the newline before it, and where its text and it end.
 */
static bool find_mark(const struct marks *marks, const struct buf *output, size_t from, size_t *begin, size_t *text,
		      size_t *end)
{
	char opening[PRELUDE_NONCE_SIZE + 8];
	size_t length = (size_t)snprintf(opening, sizeof opening, "\n@@%s ", marks->nonce);
	const char *data = buf_text(output), *found = memmem(data + from, output->length - from, opening, length);
	const char *newline =
		found ? memchr(found + length, '\n', output->length - (size_t)(found - data) - length) : NULL;

	if (!newline)
		return false;
	*begin = (size_t)(found - data);
	*text = *begin + length;
	*end = (size_t)(newline - data) + 1;
	return true;
}

static void note_mark(struct marks *marks, const char *line)
{
	const char *detail = line + strcspn(line, " ");

	marks->started |= text_starts_with(line, "start");
	marks->attempted |= text_starts_with(line, "attempt");
	marks->refused |= text_starts_with(line, "refused");
	marks->ended |= text_starts_with(line, "end");
	if (text_starts_with(line, "obtained")) {
		double amount = strtod(detail, NULL);

		marks->obtained = amount > marks->obtained ? amount : marks->obtained;
		marks->reported = true;
	}
	if (text_starts_with(line, "trouble") && !marks->trouble[0])
		snprintf(marks->trouble, sizeof marks->trouble, "%s", detail + (*detail == ' '));
}

void marks_scan(struct marks *marks, const struct buf *output)
{
	for (size_t begin, text, end; find_mark(marks, output, marks->scanned, &begin, &text, &end);
	     marks->scanned = end) {
		AUTO_FREE char *line = xstrndup(output->data + text, end - text - 1);

		note_mark(marks, line);
	}
}

size_t marks_strip(const struct marks *marks, struct buf *output)
{
	struct buf kept = { 0 };
	size_t from = 0, count = 0;

	for (size_t begin, text, end; find_mark(marks, output, from, &begin, &text, &end); from = end, count++)
		buf_append(&kept, output->data + from, begin - from);
	buf_append(&kept, buf_text(output) + from, output->length - from);
	buf_free(output);
	*output = kept;
	return count;
}
