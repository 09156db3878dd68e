#include "base/json.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

#define LARGEST_FILE GIB
#define MOST_FILE_VALUES 20000000

const char *json_get_text(const json_t *object, const char *key, const char *fallback)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : fallback;
}

json_int_t json_get_int(const json_t *object, const char *key, json_int_t fallback)
{
	const json_t *value = json_object_get(object, key);

	return json_is_integer(value) ? json_integer_value(value) : fallback;
}

double json_get_number(const json_t *object, const char *key, double fallback)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : fallback;
}

bool json_get_bool(const json_t *object, const char *key, bool fallback)
{
	const json_t *value = json_object_get(object, key);

	return json_is_boolean(value) ? json_is_true(value) : fallback;
}

bool json_has_text(const json_t *array, const char *text)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (text_equal(json_string_value(json_array_get(array, i)), text))
			return true;
	return false;
}

json_t *json_from_bytes(const char *bytes, size_t length)
{
	AUTO_BUF struct buf text = { 0 };

	utf8_append_lossy(&text, bytes, length);
	return json_stringn_nocheck(buf_text(&text), text.length);
}

json_t *json_from_text(const char *text)
{
	return text ? json_from_bytes(text, strlen(text)) : json_null();
}

json_t *json_from_format(const char *format, ...)
{
	char text[4096];

	FORMAT_ARGUMENTS(text, format);
	return json_from_text(text);
}

json_t *json_from_measure(double value)
{
	return value >= 0 && value < 9e15 ? json_real((double)(int64_t)(value * 1e3 + 0.5) / 1e3) : json_null();
}

json_t *json_from_strv(const struct strv *list)
{
	json_t *array = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(array, json_from_text(list->items[i]));
	return array;
}

void json_to_strv(const json_t *array, struct strv *list)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			strv_add(list, json_string_value(json_array_get(array, i)));
}

void json_set_bytes(json_t *object, const char *key, const char *bytes, size_t length)
{
	json_object_set_new(object, key, json_from_bytes(bytes, length));
	if (utf8_valid(bytes, length))
		return;

	AUTO_FREE char *exact_key = xasprintf("%s_base64", key);
	AUTO_BUF struct buf exact = { 0 };
	base64_encode(&exact, bytes, length);
	json_object_set_new(object, exact_key, json_string(buf_text(&exact)));
}

void json_get_bytes(const json_t *object, const char *key, struct buf *out)
{
	AUTO_FREE char *exact_key = xasprintf("%s_base64", key);
	const json_t *exact = json_object_get(object, exact_key), *text = json_object_get(object, key);

	if (json_is_string(exact))
		base64_decode(out, json_string_value(exact), json_string_length(exact));
	else if (json_is_string(text))
		buf_append(out, json_string_value(text), json_string_length(text));
}

static int append_piece(const char *bytes, size_t length, void *out)
{
	buf_append(out, bytes, length);
	return 0;
}

void json_append(struct buf *out, const json_t *value, bool indented)
{
	size_t layout = indented ? JSON_INDENT(2) : JSON_COMPACT;

	json_dump_callback(value, append_piece, out, layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

void json_append_line(struct buf *out, const json_t *value)
{
	json_append(out, value, false);
	buf_putc(out, '\n');
}

int json_write_line(int fd, const json_t *value)
{
	AUTO_BUF struct buf line = { 0 };

	json_append_line(&line, value);
	return fd_write_all(fd, line.data, line.length);
}

int json_parse(const char *bytes, size_t length, const char *name, json_t **value, struct error *err)
{
	size_t mark = utf8_mark_length(bytes, length);
	json_error_t mistake;
	json_t *parsed = json_loadb(length ? bytes + mark : "", length - mark,
				    JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &mistake);

	if (!parsed)
		return error_fail(err, "%s:%d:%d: not valid JSON: %s", name, mistake.line, mistake.column,
				  mistake.text);
	*value = parsed;
	return 0;
}

/* Every value but the first follows a comma or an opening bracket. */
bool json_has_more_values(const char *bytes, size_t length, size_t most)
{
	bool quoted = false;
	size_t count = 0;

	for (size_t at = 0; length > most && at < length && count <= most; at++) {
		char byte = bytes[at];

		quoted ^= byte == '"';
		at += quoted && byte == '\\';
		count += !quoted && (byte == ',' || byte == '[' || byte == '{');
	}
	return count > most;
}

json_t *json_load_message(const char *bytes, size_t length)
{
	return json_has_more_values(bytes, length, JSON_MOST_MESSAGE_VALUES)
		       ? NULL
		       : json_loadb(bytes, length, JSON_ALLOW_NUL, NULL);
}

int json_read_file(const char *path, json_t **value, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, LARGEST_FILE, &text, err) < 0)
		return error_result(err);
	unicode_decode(&text);
	if (json_has_more_values(text.data, text.length, MOST_FILE_VALUES))
		return error_fail(err, "%s is over the limit of %d values", path, MOST_FILE_VALUES);
	return json_parse(text.data, text.length, path, value, err);
}

int json_write_file(const char *path, const json_t *value, struct error *err)
{
	AUTO_BUF struct buf text = { 0 };

	json_append(&text, value, true);
	buf_putc(&text, '\n');
	return file_replace(path, text.data, text.length, err);
}
