#include "target/promises.h"

#include <string.h>

#include "base/json.h"

const struct field promises_fields[] = {
	{ "profile", FIELD_TEXT, "untrusted-code, container, coding-agent, or a file" },
	{ "also", FIELD_LIST, "properties or cases, or globs of them, beyond the profile", .item = &field_text },
	{ "except", FIELD_LIST, "those of the profile that it does not promise", .item = &field_text },
	{ "hidden", FIELD_LIST, "paths that cannot be read; relative ones are in the workspace", .item = &field_text },
	{ "protected", FIELD_LIST, "paths that cannot be changed, made, moved or replaced", .item = &field_text },
	{ "hosts", FIELD_LIST, "all that the program may reach, as NAME[:PORT]; [] for nothing", .item = &field_text },
	{ "denied_hosts", FIELD_LIST, "those among them that it may not reach", .item = &field_text },
	{ 0 },
};

void promises_read(struct promises *promises, const json_t *definition)
{
	const json_t *given = json_object_get(definition, "promises");
	const char *profile = json_get_text(given, "profile", NULL);

	*promises = (struct promises){ .limits_hosts = json_is_array(json_object_get(given, "hosts")) };
	/* Like every path in a target file, that of a profile is relative to the file. */
	if (profile && profile[0] != '/' && strpbrk(profile, "/."))
		promises->profile = xasprintf("%s/%s", json_get_text(definition, "folder", "."), profile);
	else if (profile)
		promises->profile = xstrdup(profile);
	json_to_strv(json_object_get(given, "also"), &promises->also);
	json_to_strv(json_object_get(given, "except"), &promises->except);
	json_to_strv(json_object_get(given, "hidden"), &promises->hidden);
	json_to_strv(json_object_get(given, "protected"), &promises->protected);
	json_to_strv(json_object_get(given, "hosts"), &promises->hosts);
	json_to_strv(json_object_get(given, "denied_hosts"), &promises->denied_hosts);
}

json_t *promises_to_json(const struct promises *promises)
{
	return json_pack("{so so so so so so so}", "profile", json_from_text(promises->profile), "also",
			 json_from_strv(&promises->also), "except", json_from_strv(&promises->except), "hidden",
			 json_from_strv(&promises->hidden), "protected", json_from_strv(&promises->protected), "hosts",
			 promises->limits_hosts ? json_from_strv(&promises->hosts) : json_null(), "denied_hosts",
			 json_from_strv(&promises->denied_hosts));
}

void promises_free(struct promises *promises)
{
	free(promises->profile);
	strv_free(&promises->also);
	strv_free(&promises->except);
	strv_free(&promises->hidden);
	strv_free(&promises->protected);
	strv_free(&promises->hosts);
	strv_free(&promises->denied_hosts);
	*promises = (struct promises){ 0 };
}
