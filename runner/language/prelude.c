#include "language/prelude.h"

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

int prelude_load(const struct language *language, struct buf *prelude, struct error *err)
{
	if (!language->prelude)
		return error_fail(err, "probes cannot be written in %s", language->title);

	AUTO_FREE char *path = paths_bundled(BUNDLE_PAYLOADS, language->prelude);
	return file_read(path, MIB, prelude, err);
}

int prelude_wrap(const struct language *language, const struct buf *prelude, const struct buf *code, const char *nonce,
		 const json_t *settings, struct buf *out, struct error *err)
{
	if (language->prelude_style == PRELUDE_BLOCK)
		return wrap_program(code, nonce, settings, out, err);
	buf_append(out, prelude->data, prelude->length);
	(language->prelude_style == PRELUDE_JSON ? call_with_json : call_with_words)(nonce, settings, code, out);
	return 0;
}
