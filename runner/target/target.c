#include "target/target.h"

#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "target/kind.h"
#include "target/settings/target_file.h"

#define PRESET_SUFFIX ".yaml"

static const struct {
	const struct target_kind *kind;
	bool by_name; /* the others need a file */
} kinds[] = {
	{ &target_native, true }, { &target_pool, true },    { &target_forked, true },	    { &target_local, true },
	{ &target_e2b, true },	  { &target_daytona, true }, { &target_codesandbox, true }, { &target_modal, true },
	{ &target_command },	  { &target_adapter },
};

static const struct target_kind *kind_named(const char *name, bool by_name)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if ((kinds[i].by_name || !by_name) && text_equal(name, kinds[i].kind->name))
			return kinds[i].kind;
	return NULL;
}

bool target_is_self_contained(const char *name)
{
	const struct target_kind *kind = kind_named(name, true);

	return kind && kind->capabilities & CAN_USE_HOST_TOOLS;
}

void target_names(struct strv *names)
{
	AUTO_FREE char *folder = paths_bundled(BUNDLE_PRESETS, NULL);
	AUTO_STRV struct strv files = { 0 };
	struct error ignored;

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].by_name)
			strv_add(names, kinds[i].kind->name);
	folder_list(folder, &files, &ignored);
	for (size_t i = 0; i < files.count; i++)
		if (text_ends_with(files.items[i], PRESET_SUFFIX))
			strv_add_owned(names, xstrndup(files.items[i], strlen(files.items[i]) - strlen(PRESET_SUFFIX)));
}

/*
 * A built-in name comes first, then a preset, then a file. A word that cannot be a path gets a suggestion, since it is
 * more likely a misspelt name than a missing file.
 */
static int define(const char *name, json_t **definition, struct error *err)
{
	AUTO_STRV struct strv names = { 0 };

	if (kind_named(name, true)) {
		*definition = json_pack("{ss ss}", "name", name, "kind", name);
		return 0;
	}
	target_names(&names);
	if (strv_contains(&names, name)) {
		AUTO_FREE char *file = xasprintf("%s" PRESET_SUFFIX, name);
		AUTO_FREE char *path = paths_bundled(BUNDLE_PRESETS, file);

		return target_file_read(path, definition, err);
	}
	if (!strpbrk(name, "/.") && access(name, F_OK) < 0)
		return text_unknown(err, "target", name, (const char *const *)strv_array(&names));
	if (target_file_read(name, definition, err) < 0)
		return error_result(err);
	json_set_text(*definition, "file", name);
	return 0;
}

int target_open(const char *name, const char *wrap, struct target **target, struct error *err)
{
	json_auto_t *definition = NULL;

	if (name && wrap)
		return error_fail(err, "give either --target or --wrap");
	if ((wrap ? target_file_from_wrap(wrap, &definition, err)
		  : define(name ?: target_native.name, &definition, err)) < 0)
		return error_result(err);
	return target_reopen(definition, target, err);
}

/* Reads the definition anew, after a change to its source. */
static void read_source(struct target *target)
{
	struct target_definition *definition = &target->definition;

	definition_free(definition);
	definition_read(definition, target->source);
	target->name = definition->name ?: target->kind->name;
	target->summary = definition->description ?: target->kind->summary;
	target->placement = text_index(definition->placement, placement_names, (int)target->kind->placement);
	definition->placement = placement_names[target->placement];
}

int target_reopen(const json_t *description, struct target **opened, struct error *err)
{
	const struct target_kind *kind = kind_named(json_get_text(description, "kind", NULL), false);

	if (!kind)
		return error_fail(err, "unknown kind of target '%s'", json_get_text(description, "kind", ""));

	AUTO_TARGET struct target *target = xcalloc(1, sizeof *target);
	*target = (struct target){ kind, .capabilities = kind->capabilities, .source = json_deep_copy(description) };
	read_source(target);
	if (target_can(target, CAN_LAUNCH) && target->placement == PLACEMENT_ARENA)
		target->capabilities |= CAN_NEST;
	if (kind->open && kind->open(target, err) < 0) {
		target->kind = NULL; /* there is nothing for it to close */
		return error_result(err);
	}
	*opened = TAKE(target);
	return 0;
}

json_t *target_describe(const struct target *target)
{
	json_t *description = json_deep_copy(target->source);

	json_set_text(description, "placement", target->definition.placement);
	definition_write(&target->definition, description);
	return description;
}

int target_copy(const struct target *target, struct target **copy, struct error *err)
{
	json_auto_t *description = target_describe(target);

	return target_reopen(description, copy, err);
}

void target_add_promises(struct target *target, json_t *lists)
{
	if (json_object_size(lists) == 0)
		return;
	definition_write(&target->definition, target->source);
	json_object_update_missing_new(target->source, json_pack("{s{}}", "promises"));
	json_object_update_missing(json_object_get(target->source, "promises"), lists);
	read_source(target);
}

bool target_has_user_caller(const struct target *target)
{
	return text_equal(target->definition.caller, "user");
}

bool target_is_among(const struct target *target, const json_t *names)
{
	return json_has_text(names, target->name) || json_has_text(names, target->kind->name);
}

/* A sandbox that waits was started before any policy was known. A forked one can still be given a proxy. */
defence_set target_defences(const struct target *target)
{
	defence_set all = target_can(target, CAN_SUPERVISE) ? DEFENCE_BIT(DEFENCE_COUNT) - 1 : 0;

	if (!target_can(target, CAN_KEEP_WARM))
		return all;
	return all & ~PATH_POLICY_DEFENCES & ~(target_can(target, CAN_FORK) ? 0 : HOST_POLICY_DEFENCES);
}

int target_weaken(struct target *target, const struct strv *names, struct error *err)
{
	defence_set checked;

	if (names->count > 0 && !target_can(target, CAN_WEAKEN))
		return error_fail(err, "--without applies only to sandproof's own sandbox, not to '%s'", target->name);
	if (defence_set_parse(names, &checked, err) < 0)
		return error_result(err);
	strv_free(&target->definition.without);
	strv_extend(&target->definition.without, names->items);
	return 0;
}

int target_use_image(struct target *target, const char *archive, struct error *err)
{
	AUTO_FREE char *folder = getcwd(NULL, 0);

	if (!archive)
		return 0;
	definition_write(&target->definition, target->source);
	if (target_file_add_image(target->source, archive, folder ?: "/", err) < 0)
		return error_wrap(err, "--image");
	read_source(target);
	target->capabilities |= CAN_NEST;
	return 0;
}

int target_keep_warm(struct target *target, const struct job *usual, const struct strv *language_names,
		     const struct strv *preload, struct error *err)
{
	target->keeps_warm = true;
	return target->kind->pool->keep(target, usual, language_names, preload, err);
}

int target_await_warm(struct target *target, int cancel_fd, struct error *err)
{
	return target->keeps_warm ? target->kind->pool->await(target, cancel_fd, err) : 0;
}

bool target_tidy(struct target *target, bool refill)
{
	return target->keeps_warm && target->kind->pool->tidy(target, refill);
}

void target_rest(struct target *target, int wake_fd)
{
	if (target->keeps_warm)
		target->kind->pool->rest(target, wake_fd);
	else
		fd_readable(wake_fd, -1);
}

size_t target_ready(const struct target *target)
{
	return target->keeps_warm ? target->kind->pool->ready(target) : 0;
}

const char *target_fork_obstacle(const struct target *target, const struct job *usual)
{
	return target_can(target, CAN_FORK) ? target->kind->pool->fork_obstacle(usual) : NULL;
}

void target_close(struct target **target)
{
	if (!*target)
		return;
	if ((*target)->kind && (*target)->kind->close)
		(*target)->kind->close(*target);
	definition_free(&(*target)->definition);
	json_decref((*target)->source);
	free(TAKE(*target));
}
