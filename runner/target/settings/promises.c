#include "target/settings/promises.h"

#include <string.h>

#include "base/json.h"

const struct field promises_fields[] = {
	{ "profile", FIELD_TEXT, "untrusted-code, container, coding-agent, or a file", INTO(promises, profile) },
	{ "also", FIELD_LIST, "properties or cases, or globs of them, beyond the profile", .item = &field_text,
	  INTO(promises, also) },
	{ "except", FIELD_LIST, "those of the profile that it does not promise", .item = &field_text,
	  INTO(promises, except) },
	{ "hidden", FIELD_LIST, "paths that cannot be read; relative ones are in the workspace", .item = &field_text,
	  INTO(promises, hidden) },
	{ "protected", FIELD_LIST, "paths that cannot be changed, made, moved or replaced", .item = &field_text,
	  INTO(promises, protected) },
	{ "writable", FIELD_LIST, "folders of the host, beyond the workspace, that the program is meant to write",
	  .item = &field_text, INTO(promises, writable) },
	{ "hosts", FIELD_LIST, "all that the program may reach, as NAME[:PORT]; [] for nothing", .item = &field_text,
	  INTO(promises, hosts) },
	{ "denied_hosts", FIELD_LIST, "those among them that it may not reach", .item = &field_text,
	  INTO(promises, denied_hosts) },
	{ 0 },
};

void promises_read(struct promises *promises, const json_t *given, const char *folder)
{
	*promises = (struct promises){ .limits_hosts = json_is_array(json_object_get(given, "hosts")) };
	members_read(promises_fields, given, promises);
	/* Like every path in a target file, that of a profile is relative to the file. */
	if (promises->profile && promises->profile[0] != '/' && strpbrk(promises->profile, "/.")) {
		AUTO_FREE char *relative = promises->profile;

		promises->profile = xasprintf("%s/%s", folder, relative);
	}
}

json_t *promises_to_json(const struct promises *promises)
{
	return json_pack("{so so so so so so so so}", "profile", json_from_text(promises->profile), "also",
			 json_from_strv(&promises->also), "except", json_from_strv(&promises->except), "hidden",
			 json_from_strv(&promises->hidden), "protected", json_from_strv(&promises->protected),
			 "writable", json_from_strv(&promises->writable), "hosts",
			 promises->limits_hosts ? json_from_strv(&promises->hosts) : json_null(), "denied_hosts",
			 json_from_strv(&promises->denied_hosts));
}

void promises_free(struct promises *promises)
{
	members_free(promises_fields, promises);
}
