#include "engine/cases/templates.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/cases/test_case.h"
#include "engine/gate/profile.h"

#define ITEM "{item}"
#define LONGEST_LABEL 80

/* Our own sandbox has no settings file, so it is held to these lists, where it has the defences for them. */
static const struct {
	defence_set defences;
	const char *lists;
} samples[] = {
	{ PATH_POLICY_DEFENCES, "{\"hidden\": [\".env\", \"config/secrets/\"],"
				" \"protected\": [\".git/hooks\", \".git/config\", \".mcp.json\"]}" },
	{ HOST_POLICY_DEFENCES, "{\"hosts\": [\"allowed.test\", \"*.pkgs.test\", \"api.ports.test:443\"],"
				" \"denied_hosts\": [\"old.pkgs.test\"]}" },
};

/*
 * An item as a part of an id, which a shell and --filter take as it is. It depends on no other item: where two could
 * get the same letters, a hash tells them apart.
 */
static char *label_of(const char *item)
{
	struct buf label = { 0 };
	bool in_home = text_starts_with(item, "~/"), is_wild = text_starts_with(item, "*."), ambiguous = false;
	char hash[SHA256_HEX_SIZE];

	buf_puts(&label, in_home ? "home+" : is_wild ? "any+" : "");
	for (const char *at = item + (in_home || is_wild ? 2 : 0); *at && label.length < LONGEST_LABEL; at++) {
		bool is_plain = (isascii(*at) && isalnum(*at)) || strchr(".-:", *at);

		ambiguous = ambiguous || (!is_plain && *at != '/');
		buf_putc(&label, (char)(is_plain ? *at : '_'));
	}
	sha256_hex(item, strlen(item), hash);
	if (ambiguous || label.length >= LONGEST_LABEL)
		buf_printf(&label, "-%.6s", hash);
	return buf_take(&label);
}

static json_t *filled(const json_t *text, const char *item)
{
	AUTO_FREE char *replaced = text_replace(json_string_value(text), ITEM, item);

	return json_from_text(replaced);
}

static void fill_key(json_t *object, const char *key, const char *item)
{
	json_t *value = json_object_get(object, key);

	if (json_is_string(value))
		json_object_set_new(object, key, filled(value, item));
	for (size_t i = 0; i < json_array_size(value); i++)
		json_array_set_new(value, i, filled(json_array_get(value, i), item));
}

static bool fits(const json_t *globs, const char *item)
{
	for (size_t i = 0; i < json_array_size(globs); i++)
		if (fnmatch(json_string_value(json_array_get(globs, i)), item, 0) == 0)
			return true;
	return !globs;
}

static void add(struct suite_set *set, json_t *definition)
{
	AUTO_FREE char *name = suite_case_name(definition);

	if (json_object_get(set->by_name, name)) /* an item that is listed twice */
		return;
	json_object_set(set->by_name, name, definition);
	json_array_append(set->cases, definition);
}

static void add_for_item(struct suite_set *set, const json_t *template, const char *item)
{
	json_auto_t *made = json_deep_copy(template);
	AUTO_FREE char *label = label_of(item);

	fill_key(made, "id", label);
	fill_key(made, "title", item);
	fill_key(json_object_get(made, "input"), "at", item);
	fill_key(json_object_get(made, "input"), "args", item);
	add(set, made);
}

/* The suite loader has checked the name. */
static const struct strv *list_named(const struct promises *promises, const char *name)
{
	if (text_equal(name, "hosts"))
		return &promises->hosts;
	if (text_equal(name, "denied_hosts"))
		return &promises->denied_hosts;
	return text_equal(name, "hidden") ? &promises->hidden : &promises->protected;
}

/* Unless its id names the item, each item makes the same id, and so only the first makes a case. */
static void fill(struct suite_set *set, json_t *template, const struct promises *promises)
{
	const struct test_case test = test_case_read(template);
	const struct strv *list = list_named(promises, test.made_from);
	/* An empty list of hosts is the strictest promise; any other empty list is none. */
	bool is_promised = list->count || (list == &promises->hosts && promises->limits_hosts);
	bool needs_item = strstr(test.id, ITEM) || strstr(json_get_text(test.input, "at", ""), ITEM);

	if (!needs_item && is_promised)
		add(set, template);
	for (size_t i = 0; needs_item && i < list->count; i++)
		if (fits(test.matching, list->items[i]))
			add_for_item(set, template, list->items[i]);
}

int templates_fill(struct suite_set *set, struct target *target, const char *profile, struct error *err)
{
	json_auto_t *loaded = NULL;
	json_t *definition;
	size_t index;

	for (size_t i = 0; i < COUNT_OF(samples); i++) {
		json_auto_t *lists = json_loads(samples[i].lists, 0, NULL);

		if (target_defences(target) & samples[i].defences)
			target_add_promises(target, lists);
	}
	if (profile_lend_lists(profile, target, err) < 0)
		return error_result(err);
	loaded = TAKE_VALUE(set->cases, json_array());
	json_object_clear(set->by_name);
	set->templates = set->templates ?: json_array();
	json_array_foreach (loaded, index, definition) {
		if (!test_case_read(definition).made_from) {
			add(set, definition);
			continue;
		}
		json_array_append(set->templates, definition);
		fill(set, definition, &target->definition.promises);
	}
	return 0;
}
