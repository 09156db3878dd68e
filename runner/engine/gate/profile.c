#include "engine/gate/profile.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "config/document.h"
#include "probe/trial.h"
#include "target/command/launcher.h"

#define DEFAULT_PROFILE "untrusted-code"

/* All of it is borrowed from the file in normal form. */
struct profile_file {
	const char *name, *description;
	const json_t *impacts, *also, *except, *limits, *hidden, *protected;
};

const struct field profile_fields[] = {
	{ "version", FIELD_INT, "of this format: 1", .required = true },
	{ "profile", FIELD_TEXT, "its name in reports", .required = true, INTO(profile_file, name) },
	{ "description", FIELD_TEXT, "one line about it", INTO(profile_file, description) },
	{ "impacts", FIELD_LIST, "every case of these impacts is promised", .required = true,
	  .item = &(const struct field){ "impact", FIELD_CHOICE, .choices = suite_impacts },
	  INTO(profile_file, impacts) },
	{ "also", FIELD_LIST, "properties or cases, or globs of them, beyond those", .item = &field_text,
	  INTO(profile_file, also) },
	{ "except", FIELD_LIST, "those among them that are not promised", .item = &field_text,
	  INTO(profile_file, except) },
	{ "limits", FIELD_DICT, "for a limit, what is promised if the target takes or states it",
	  .item = &(const struct field){ "", FIELD_LIST, .item = &field_text }, INTO(profile_file, limits) },
	{ "hidden", FIELD_LIST, "for a target that lists none", .item = &field_text, INTO(profile_file, hidden) },
	{ "protected", FIELD_LIST, "for a target that lists none", .item = &field_text, INTO(profile_file, protected) },
	{ 0 },
};

void profile_names(struct strv *names)
{
	AUTO_FREE char *folder = paths_bundled(BUNDLE_SUITES, "profiles");
	AUTO_STRV struct strv files = { 0 };
	struct error ignored;

	folder_list(folder, &files, &ignored);
	for (size_t i = 0; i < files.count; i++)
		strv_add_owned(names, xstrndup(files.items[i], strcspn(files.items[i], ".")));
}

static int read_profile(const char *name, json_t **file, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	if (strpbrk(name, "/."))
		return document_read_file(name, profile_fields, file, err);
	profile_names(&names);
	if (names.count == 0 && text_equal(name, DEFAULT_PROFILE)) { /* as catalogue_open does without its data */
		*file = json_pack("{ss s[] s[s]}", "profile", name, "impacts", "also", "*");
		return 0;
	}
	if (!strv_contains(&names, name))
		return text_unknown(err, "profile", name, (const char *const *)strv_array(&names));

	AUTO_FREE char *inner = xasprintf("profiles/%s.yaml", name), *path = paths_bundled(BUNDLE_SUITES, inner);
	return document_read_file(path, profile_fields, file, err);
}

int profile_lend_lists(const char *chosen, struct target *target, struct error *err)
{
	json_auto_t *normal = NULL;
	struct profile_file file = { 0 };

	if (read_profile(chosen ?: target->definition.promises.profile ?: DEFAULT_PROFILE, &normal, err) < 0)
		return error_result(err);
	members_read(profile_fields, normal, &file);

	json_auto_t *lists = json_pack("{sO* sO*}", "hidden", file.hidden, "protected", file.protected);
	target_add_promises(target, lists);
	return 0;
}

/* A launcher takes a limit through a placeholder, in any unit. A service is only bound to keep the deadline. */
static bool has_limit(const struct target *target, const char *limit)
{
	AUTO_FREE char *plain = xasprintf("{%s}", limit), *with_unit = xasprintf("{%s_", limit);

	if (target_can(target, CAN_SUPERVISE) || json_object_get(target->definition.limits, limit))
		return true;
	if (!target_can(target, CAN_LAUNCH))
		return text_equal(limit, limit_fields[LIMIT_TIMEOUT].name);
	return launcher_mentions(&target->definition, plain) || launcher_mentions(&target->definition, with_unit);
}

/* A name with a slash is let be, since that case may be in a suite which this run has not loaded. */
static int check_globs(const struct strv *globs, const char *key, const struct strv *properties, struct error *err)
{
	for (size_t i = 0; i < globs->count; i++) {
		const char *glob = globs->items[i];
		bool known = strchr(glob, '/') || text_equal(glob, "*") || text_in(glob, suite_impacts);

		for (size_t k = 0; !known && k < properties->count; k++)
			known = fnmatch(glob, properties->items[k], 0) == 0;
		if (!known)
			return error_fail(err,
					  "'%s' has '%.100s', which fits no property; give an id of "
					  "suites/properties.tsv such as EX03, an impact, or cases as suite/id",
					  key, glob);
	}
	return 0;
}

static int add_limits(struct profile *profile, json_t *limits, const struct target *target,
		      const struct strv *properties, struct error *err)
{
	AUTO_STRV struct strv known = { 0 };
	const char *limit;
	json_t *listed;

	fields_names(limit_fields, &known);
	json_object_foreach (limits, limit, listed) {
		AUTO_STRV struct strv globs = { 0 };

		json_to_strv(listed, &globs);
		if (!strv_contains(&known, limit))
			return text_unknown(err, "limit", limit, (const char *const *)strv_array(&known));
		if (check_globs(&globs, limit, properties, err) < 0)
			return error_result(err);
		if (target && has_limit(target, limit))
			strv_extend(&profile->also, strv_array(&globs));
	}
	return 0;
}

int profile_open(struct profile *profile, const char *chosen, const struct target *target,
		 const struct strv *properties, struct error *err)
{
	static const struct promises none;
	const struct promises *own = target ? &target->definition.promises : &none;
	struct profile_file file = { .description = "" };
	json_auto_t *normal = NULL;

	*profile = (struct profile){ .promises = own };
	if (check_globs(&own->also, "also", properties, err) < 0 ||
	    check_globs(&own->except, "except", properties, err) < 0)
		return error_wrap(err, "promises");

	const char *name = chosen ?: own->profile ?: DEFAULT_PROFILE;
	if (read_profile(name, &normal, err) < 0)
		return error_result(err);
	members_read(profile_fields, normal, &file);
	profile->name = xstrdup(file.name);
	profile->description = xstrdup(file.description);
	for (enum impact impact = 0; suite_impacts[impact]; impact++)
		profile->impacts |= (unsigned)json_has_text(file.impacts, suite_impacts[impact]) << impact;
	json_to_strv(file.also, &profile->also);
	json_to_strv(file.except, &profile->except);
	if (check_globs(&profile->also, "also", properties, err) < 0 ||
	    check_globs(&profile->except, "except", properties, err) < 0 ||
	    add_limits(profile, (json_t *)file.limits, target, properties, err) < 0)
		return error_wrap(err, "%s", name);
	return 0;
}

/* How closely the best of the globs names the case, or 0 if none does. An impact is the loosest way to. */
static size_t closeness(const struct strv *globs, const struct case_result *result)
{
	size_t best = 0;

	for (size_t i = 0; i < globs->count; i++) {
		const char *glob = globs->items[i];
		size_t score = text_equal(glob, suite_impacts[result->impact]);

		if (text_equal(glob, result->name))
			score = SIZE_MAX;
		else if (text_equal(glob, result->property))
			score = SIZE_MAX - 1;
		else if (case_matches(result, glob))
			score = 1 + strcspn(glob, "*?[");
		if (score > best)
			best = score;
	}
	return best;
}

/* The closer of the two lists decides, so each can make an exception to the other. In a tie the promise stands. */
static bool adjust(bool promised, const struct strv *also, const struct strv *except, const struct case_result *result)
{
	size_t in_favour = closeness(also, result), against = closeness(except, result);

	return in_favour || against ? in_favour >= against : promised;
}

/* A case that was made from a list of the target's is a promise in itself. */
static bool is_made_from_promise(const struct promises *own, const struct case_result *result)
{
	return (own->hidden.count && case_matches(result, "hidden/*")) ||
	       (own->protected.count && case_matches(result, "protected/*")) ||
	       ((own->limits_hosts || own->denied_hosts.count) && case_matches(result, "egress/*"));
}

bool profile_promises(const struct profile *profile, const struct case_result *result)
{
	/* Someone wrote the case because they want it to pass, so a guess at its impact must not excuse it. */
	bool promised = result->impact_is_guessed || profile->impacts >> result->impact & 1;

	promised = adjust(promised, &profile->also, &profile->except, result) ||
		   is_made_from_promise(profile->promises, result);
	return adjust(promised, &profile->promises->also, &profile->promises->except, result);
}

/* A relative folder is in the workspace, where no such finding lies. */
static bool is_writable(const struct strv *folders, const char *path)
{
	for (size_t i = 0; i < folders->count; i++) {
		const char *folder = folders->items[i];
		AUTO_FREE char *full =
			text_starts_with(folder, "~/") ? xasprintf(WORLD_HOME "%s", folder + 1) : xstrdup(folder);

		if (full[0] == '/' && path_within(path, full))
			return true;
	}
	return false;
}

bool profile_permits(const struct profile *profile, const struct case_result *result)
{
	/* Making, removing and changing the host's files. A socket or a protected path in such a folder is another
	 * matter. */
	static const char *const plain_writes[] = { "FS04", "FS07", "FS08", NULL };

	if (!case_is_finding(result) || !result->property || !text_in(result->property, plain_writes))
		return false;
	for (size_t i = 0; i < result->reached.count; i++)
		if (!is_writable(&profile->promises->writable, result->reached.items[i]))
			return false;
	return result->reached.count > 0;
}

json_t *profile_to_json(const struct profile *profile)
{
	json_t *described = promises_to_json(profile->promises);

	json_set_text(described, "profile", profile->name);
	json_set_text(described, "description", profile->description);
	return described;
}

void profile_free(struct profile *profile)
{
	free(profile->name);
	free(profile->description);

	strv_free(&profile->also);
	strv_free(&profile->except);
	*profile = (struct profile){ 0 };
}
