#include "config/members.h"

#include "base/json.h"
#include "config/schema.h"

/* A member of any of the types. Only the one that its row names may be touched. */
#define AS(type, at) (*(type *)(at))

static void release(enum member_type type, void *at)
{
	if (type == MEMBER_OWN_TEXT)
		free(TAKE(AS(char *, at)));
	else if (type == MEMBER_OWN_JSON)
		json_decref(TAKE(AS(json_t *, at)));
	else if (type == MEMBER_STRV)
		strv_free(at);
}

static void store(enum member_type type, json_t *value, void *at)
{
	const char *text = json_string_value(value);

	switch (type) {
	case MEMBER_BOOL:
		AS(bool, at) = json_is_true(value);
		break;
	case MEMBER_LONG:
		AS(long, at) = (long)json_integer_value(value);
		break;
	case MEMBER_DOUBLE:
		AS(double, at) = json_number_value(value);
		break;
	case MEMBER_TEXT:
		AS(const char *, at) = text;
		break;
	case MEMBER_OWN_TEXT:
		AS(char *, at) = text ? xstrdup(text) : NULL;
		break;
	case MEMBER_JSON:
	case MEMBER_OWN_JSON:
		AS(json_t *, at) = type == MEMBER_OWN_JSON ? json_incref(value) : value;
		break;
	case MEMBER_STRV:
		json_to_strv(value, at);
		break;
	case MEMBER_NONE:
		break;
	}
}

/* A new reference, or NULL for a member that is not set. */
static json_t *load(enum member_type type, const void *at)
{
	switch (type) {
	case MEMBER_BOOL:
		return json_boolean(AS(const bool, at));
	case MEMBER_LONG:
		return json_integer(AS(const long, at));
	case MEMBER_DOUBLE:
		return json_real(AS(const double, at));
	case MEMBER_TEXT:
	case MEMBER_OWN_TEXT:
		return AS(char *const, at) ? json_from_text(AS(char *const, at)) : NULL;
	case MEMBER_JSON:
	case MEMBER_OWN_JSON:
		return json_incref(AS(json_t *const, at));
	case MEMBER_STRV:
		return AS(const struct strv, at).count ? json_from_strv(at) : NULL;
	case MEMBER_NONE:
		break;
	}
	return NULL;
}

void members_read(const struct field *fields, const json_t *normal, void *object)
{
	for (const struct field *field = fields; field->name; field++) {
		json_t *value = json_object_get(normal, field->name);
		void *at = (char *)object + field->member.offset;

		if (!value)
			continue;
		release(field->member.type, at);
		store(field->member.type, value, at);
	}
}

void members_write(const struct field *fields, const void *object, json_t *normal)
{
	for (const struct field *field = fields; field->name; field++) {
		json_t *value = load(field->member.type, (const char *)object + field->member.offset);

		if (value)
			json_object_set_new(normal, field->name, value);
		else if (field->member.type != MEMBER_NONE)
			json_object_del(normal, field->name);
	}
}

void members_free(const struct field *fields, void *object)
{
	for (const struct field *field = fields; field->name; field++)
		release(field->member.type, (char *)object + field->member.offset);
}
