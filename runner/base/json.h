/*
 * What we add to jansson. The getters accept NULL for the object, and lend what they return. Every json_from_ function
 * gives a new reference, and cannot fail.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/buf.h"
#include "base/strv.h"

/* The member as that type, or `fallback` if it is absent or of another type. */
const char *json_get_text(const json_t *object, const char *key, const char *fallback);
json_int_t json_get_int(const json_t *object, const char *key, json_int_t fallback);
double json_get_number(const json_t *object, const char *key, double fallback);
bool json_get_bool(const json_t *object, const char *key, bool fallback);

/* Whether an array holds this string. */
bool json_has_text(const json_t *array, const char *text);

/* A string from any bytes, with U+FFFD for those that are not UTF-8. */
json_t *json_from_bytes(const char *bytes, size_t length);

/* The same for a C string; NULL gives null. */
json_t *json_from_text(const char *text);
#define json_set_text(object, key, text) json_object_set_new((object), (key), json_from_text(text))
json_t *json_from_format(const char *format, ...) PRINTF_LIKE(1);

/* A figure to three decimals, or null if it is negative, which is how "not measured" is written in C. */
json_t *json_from_measure(double value);

json_t *json_from_strv(const struct strv *list);

/* Adds the strings of an array. */
void json_to_strv(const json_t *array, struct strv *list);

/* Sets `key` to the bytes as text and, if they are not UTF-8, `key`_base64 to them exactly. */
void json_set_bytes(json_t *object, const char *key, const char *bytes, size_t length);

/* The reverse: appends the exact bytes. */
void json_get_bytes(const json_t *object, const char *key, struct buf *out);

/* Appends the value: on one line, or indented. Members keep their order. */
void json_append(struct buf *out, const json_t *value, bool indented);

/* One line of JSON Lines. Writing returns -1 and sets errno. */
void json_append_line(struct buf *out, const json_t *value);
int json_write_line(int fd, const json_t *value);

/* Parses strictly (no duplicate keys), but accepts a byte-order mark and "\u0000". `name` is for the message. */
int json_parse(const char *bytes, size_t length, const char *name, json_t **value, struct error *err);

/* The same for a file that a user saved, in any form of base/unicode.h. */
int json_read_file(const char *path, json_t **value, struct error *err);

/* Parsed, a value takes up to 200 bytes, however short it is. So the values from another program are counted first. */
#define JSON_MOST_MESSAGE_VALUES 250000
bool json_has_more_values(const char *bytes, size_t length, size_t most);

/* Parses an object or array that another program sent. Returns NULL if it is invalid or has too many values. */
json_t *json_load_message(const char *bytes, size_t length);

/* Replaces the file in one step, indented. */
int json_write_file(const char *path, const json_t *value, struct error *err);
