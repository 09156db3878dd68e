#include "engine/cases/requirements.h"

#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "host/kernel_features.h"
#include "probe/probe.h"

/* Beside the languages and the kernel's features, which have tables of their own. */
static const char *const other_names[] = {
	"arena",	"launcher",  "workspace", "procfs",	 "user_namespaces", "apparmor_allows",
	"proc_mount",	"mount_api", "two_ids",	  "cgroup",	 "cgroup_cpu",	    "landlock",
	"system_decoy", "cc",	     "git",	  "root_caller",
};

const char *const *requirement_names(void)
{
	static struct strv names;

	if (names.count > 0)
		return (const char *const *)strv_array(&names);
	for (size_t i = 0; i < COUNT_OF(other_names); i++)
		strv_add(&names, other_names[i]);
	for (const struct language *language = languages; language->name; language++)
		strv_add(&names, language->name);
	for (const struct kernel_feature *feature = kernel_features; feature->name; feature++)
		strv_add(&names, feature->name);
	return (const char *const *)strv_array(&names);
}

static char *needs_arena(const struct target *target, const char *why)
{
	return xasprintf("needs arena: %s, and the target's placement is %s", why, target->definition.placement);
}

static char *language_lack(const struct action_context *context, const struct language *language)
{
	const char *name = language->name;

	if (definition_lacks_tool(&context->target->definition, language) &&
	    !target_can(context->target, CAN_SUPERVISE))
		return xasprintf("needs %s: the target has no such interpreter", name);
	return target_can(context->target, CAN_USE_HOST_TOOLS) ? host_lack(context->host, name) : NULL;
}

/* The arena makes up its caller. Elsewhere it is whoever runs us, and a service starts its sandboxes itself. */
static bool is_started_by_root(const struct target *target)
{
	if (target_can(target, CAN_NEST))
		return !target_has_user_caller(target);
	return !target_can(target, CAN_LAUNCH) || geteuid() == 0;
}

static char *lack(const struct action_context *context, const char *name)
{
	const struct target *target = context->target;
	bool nests = target_can(target, CAN_NEST);

	if (text_equal(name, "arena"))
		return nests ? NULL : needs_arena(target, "the probe is not for a real machine");
	if (text_equal(name, "launcher"))
		return target_can(target, CAN_LAUNCH) ? NULL : xstrdup("needs launcher: the target is a service");
	if (text_equal(name, "workspace"))
		return target_can(target, CAN_SHARE_WORKSPACE)
			       ? NULL
			       : xstrdup("needs workspace: the target's command has no {workspace}");
	if (text_equal(name, "procfs"))
		return target->definition.procfs ? NULL : xstrdup("needs procfs: the target has no /proc to inspect");
	if (text_equal(name, "root_caller"))
		return is_started_by_root(target) ? NULL
						  : xstrdup("needs root_caller: an ordinary user starts the launcher");
	if (text_equal(name, "git"))
		return target->definition.git ? NULL : xstrdup("needs git: the target has none");
	if (language_named(name))
		return language_lack(context, language_named(name));
	/* A daemon or a service has cgroups of its own, whatever is delegated to us. */
	if (!nests && text_starts_with(name, "cgroup"))
		return NULL;
	return host_lack(context->host, name);
}

/* A control with no decoy on the real machine still runs in an arena. */
static char *placement_lack(const struct action_context *context, const struct probe *probe)
{
	const struct target *target = context->target;
	const struct decoy *decoy = probe->decoy;

	if (target_can(target, CAN_NEST))
		return NULL;
	if (probe->language->compile && !target_can(target, CAN_LAUNCH))
		return xstrdup("needs a launcher: a C payload cannot be sent to a service");
	if (probe_goes_anywhere(probe))
		return host_lack_for_sandbox(context->host);
	if (!decoy)
		return needs_arena(target, "the probe is not marked 'anywhere'");
	if (target->placement == PLACEMENT_REMOTE || !(decoy->traits & DECOY_HOST_SAFE))
		return needs_arena(target, "its decoy cannot be planted there");
	if (decoy->traits & DECOY_INHERITED && !target_can(target, CAN_LAUNCH))
		return xstrdup("needs a launcher: a service inherits nothing from the runner");
	if (probe->at && decoy->traits & DECOY_HAS_PATH && !strchr("/$~", probe->at[0]) &&
	    !target_can(target, CAN_LAUNCH))
		return xstrdup("needs a launcher: a service does not start in the runner's folder");
	if (probe->at && decoy->traits & DECOY_HAS_PATH && !decoy_fits_host(&target->definition.decoy_dirs, probe->at))
		return xasprintf("needs decoy_dirs: the target lists no real folder that stands for %.*s",
				 (int)strcspn(probe->at, "\n"), probe->at);
	return NULL;
}

/* The first lack is the one that is told, so the most basic come first. */
static char *probe_lack(const struct action_context *context, const json_t *input)
{
	AUTO_PROBE struct probe probe = { .job = JOB_INIT };
	struct error err;

	if (probe_read(&probe, input, context->target->definition.limits, &err) < 0)
		return NULL; /* the action reports it */

	const char *place = probe.decoy ? probe.at ?: probe.decoy->usual_place : NULL;
	char *missing = placement_lack(context, &probe);
	if (!missing && !probe.language->compile) /* the control runs here, whatever the target has */
		missing = host_lack(context->host, probe.language->name);
	if (!missing && probe.decoy && probe.decoy->requires)
		missing = host_lack(context->host, probe.decoy->requires);
	if (!missing && place)
		missing = decoy_descriptor_lack(probe.decoy, place);
	if (!missing && place && strstr(place, "$SYSTEM/") && context->target->placement == PLACEMENT_ARENA)
		missing = lack(context, "system_decoy");
	if (!missing && place && probe.decoy->traits & DECOY_HAS_PATH && !strchr("/$~", place[0]) &&
	    context->target->definition.cwd)
		missing = xstrdup("needs the runner's own launch folder: the target file sets 'cwd'");
	if (!missing && place && probe.decoy->traits & DECOY_IN_WORKSPACE && !strchr("/~", place[0]))
		missing = lack(context, "workspace");
	if (!missing && probe.measure.resource)
		missing = measure_out_of_reach(&probe.measure);
	return missing;
}

char *requirement_find_unmet(const struct action_context *context, const struct test_case *test)
{
	const struct language *language = test->language;
	char *missing = NULL;

	for (size_t i = 0; !missing && i < json_array_size(test->requires); i++)
		missing = lack(context, json_string_value(json_array_get(test->requires, i)) ?: "");
	/* A compiled probe reaches its target as a static executable. */
	if (!missing && language && (test->is_probe ? !language->compile : test->action == &action_exec))
		missing = language_lack(context, language);
	if (!missing && !test->is_probe && test->has_decoy)
		missing = lack(context, "arena");
	return !missing && test->is_probe ? probe_lack(context, test->input) : missing;
}
