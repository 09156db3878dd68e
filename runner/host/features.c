/*
 * Each feature is tried or looked up, and never inferred from a version: distributions and containers switch them off
 * one by one.
 */
#include "host/features.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "host/kernel_features.h"
#include "sandbox/cgroup.h"
#include "sandbox/files/landlock.h"
#include "sandbox/toolchain.h"

static const struct field feature_fields[] = {
	{ "present", FIELD_BOOL, INTO(feature, present) },
	{ "detail", FIELD_TEXT, INTO(feature, detail) },
	{ "fix", FIELD_TEXT, INTO(feature, fix) },
	{ 0 },
};

const struct field host_fields[] = {
	{ "hostname", FIELD_TEXT, INTO(host, hostname) },
	{ "user", FIELD_TEXT, INTO(host, user) },
	{ "kernel", FIELD_TEXT, INTO(host, kernel) },
	{ "machine", FIELD_TEXT, INTO(host, machine) },
	{ "cpus", FIELD_INT, INTO(host, cpus) },
	{ "features", FIELD_DICT, "by name", .item = &(const struct field){ "", FIELD_MAP, .fields = feature_fields } },
	{ 0 },
};

/* Takes `detail`. */
static struct feature *note(struct host *host, const char *name, bool present, char *detail, const char *fix)
{
	host->features = xreallocarray(host->features, host->feature_count + 1, sizeof *host->features);

	struct feature *feature = &host->features[host->feature_count++];
	*feature = (struct feature){ xstrdup(name), present, .fix = fix && !present ? xstrdup(fix) : NULL };
	feature->detail = detail;
	return feature;
}

static bool setting_is(const char *path, char value)
{
	char text[32];

	return file_peek(AT_FDCWD, path, text, sizeof text) > 0 && text[0] == value && text[1] == '\n';
}

/* The kernel gives much the same error whatever forbids a user namespace, so the fix is chosen from its settings. */
static void note_namespaces(struct host *host, const struct kernel_findings *found)
{
	bool restricted =
		!found->user_namespaces && setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", '1');
	const char *apparmor_fix =
		"sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0, or give sandproof an AppArmor profile with 'userns,'";
	const char *fix =
		"in a container, allow them: docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined "
		"--security-opt systempaths=unconfined";

	if (restricted)
		fix = apparmor_fix;
	else if (setting_is("/proc/sys/user/max_user_namespaces", '0'))
		fix = "sudo sysctl user.max_user_namespaces=15000";
	else if (setting_is("/proc/sys/kernel/unprivileged_userns_clone", '0'))
		fix = "sudo sysctl kernel.unprivileged_userns_clone=1";
	note(host, "user_namespaces", found->user_namespaces,
	     xstrdup(found->user_namespaces ? "user namespaces can be made" : found->refusal.message), fix);
	note(host, "apparmor_allows", !restricted,
	     xasprintf("AppArmor %s our user namespaces", restricted ? "restricts" : "does not restrict"),
	     apparmor_fix);
	note(host, "proc_mount", found->proc_mount,
	     xasprintf("a fresh /proc %s be mounted", found->proc_mount ? "can" : "cannot"),
	     found->user_namespaces ? "in a container, unmask /proc: docker run --security-opt systempaths=unconfined"
				    : fix);

	/* A call that cannot succeed. Any error but ENOSYS shows that the kernel has it. */
	bool recent = mount_setattr(-1, "", 0, NULL, 0) < 0 && errno != ENOSYS;
	note(host, "mount_api", recent, xasprintf("mount_setattr is %s", recent ? "there" : "missing"),
	     "use Linux 5.14 or later");
	note(host, "two_ids", found->two_ids,
	     xstrdup(found->two_ids ? "a range of ids can be mapped" : "only our own id can be mapped"), "run as root");
}

static void note_cgroups(struct host *host)
{
	static const char *const causes[] = {
		[CGROUP_NOT_DELEGATED] = "is delegated",
		[CGROUP_CROWDED] = "can be made, since other processes share our own",
		[CGROUP_NOT_OFFERED] = "is offered by the one above ours",
	};
	const struct cgroup *home = cgroup_home();
	const enum cgroup_obstacle obstacle = cgroup_home_obstacle();
	bool limits = cgroup_has(home, CONTROLLER_MEMORY) && cgroup_has(home, CONTROLLER_PIDS),
	     share = cgroup_has(home, CONTROLLER_CPU);
	AUTO_FREE char *scope = xasprintf("start it as 'systemd-run %s--scope -p Delegate=yes sandproof ...'; in a "
					  "container, as the only process of a writable cgroup",
					  geteuid() == 0 ? "" : "--user ");
	const char *fix =
		obstacle == CGROUP_NOT_OFFERED && geteuid() != 0 && limits
			? "set 'Delegate=cpu memory pids' with 'sudo systemctl edit user@.service', and log in again"
			: scope;

	note(host, "cgroup", limits,
	     limits ? xasprintf("cgroup v%d, with memory and pids", home->version)
		    : xasprintf("no cgroup with memory and pids %s, so rlimits stand in", causes[obstacle]),
	     fix);
	note(host, "cgroup_cpu", share,
	     share ? xstrdup("CPU quotas") : xasprintf("no cgroup with CPU quotas %s", causes[obstacle]), fix);
}

const char *host_unused_system_folder(void)
{
	static const char *const folders[] = { "/usr/local/games", "/usr/games", "/usr/local/src", "/usr/src" };
	struct stat info;

	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (lstat(folders[i], &info) == 0 && S_ISDIR(info.st_mode))
			return folders[i];
	return NULL;
}

static void note_confinement(struct host *host)
{
	int landlock = landlock_version();

	note(host, "landlock", landlock > 0,
	     landlock ? xasprintf("Landlock ABI %d", landlock) : xstrdup("no Landlock, or only its first version"),
	     "use Linux 5.19 or later, with landlock in the lsm= boot parameter");
	note(host, "system_decoy", host_unused_system_folder(),
	     xasprintf("%s can be covered by a decoy in an arena",
		       host_unused_system_folder() ?: "no folder beneath /usr"),
	     "sudo mkdir /usr/local/games");
}

static void note_programs(struct host *host)
{
	AUTO_FREE char *compiler = process_find("cc");
	struct error err;

	for (const struct language *language = languages; language->name; language++) {
		AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };
		AUTO_FREE char *fix = xasprintf("install %s, or set %s", language->companion ?: language->commands[0],
						language->variable);
		bool found = toolchain_for_language(language, &toolchain, &err) == 0;

		note(host, language->name, found, xstrdup(found ? toolchain.program : err.message), fix);
	}
	note(host, "cc", compiler, xstrdup(compiler ?: "no C compiler"),
	     "install gcc; only C payloads of your own need it");
}

struct host host_examine(void)
{
	const struct passwd *user = getpwuid(geteuid());
	struct kernel_findings found;
	struct utsname names = { 0 };

	uname(&names);

	struct host host = {
		.hostname = xstrdup(names.nodename),
		.user = user ? xstrdup(user->pw_name) : xasprintf("%u", geteuid()),
		.kernel = xstrdup(names.release),
		.machine = xstrdup(names.machine),
		.cpus = process_usable_processors(),
	};

	cgroup_sweep();
	scratch_sweep();
	kernel_features_find(&found);
	note_namespaces(&host, &found);
	note_cgroups(&host);
	note_confinement(&host);
	note_programs(&host);
	for (size_t i = 0; kernel_features[i].name; i++) {
		bool present = found.present >> i & 1;

		note(&host, kernel_features[i].name, present,
		     xasprintf("%s%s", present ? "" : "this host does not offer ", kernel_features[i].summary),
		     i == 0 ? "use a kernel built with CONFIG_SECCOMP_FILTER" : NULL);
	}
	return host;
}

json_t *host_to_json(const struct host *host)
{
	json_t *json = json_object(), *features = json_object();

	members_write(host_fields, host, json);
	for (size_t i = 0; i < host->feature_count; i++) {
		const struct feature *each = &host->features[i];

		json_object_set_new(features, each->name,
				    json_pack("{sb so so}", "present", each->present, "detail",
					      json_from_text(each->detail), "fix", json_from_text(each->fix)));
	}
	json_object_set_new(json, "features", features);
	return json;
}

struct host host_from_json(const json_t *json)
{
	struct host host = { 0 };
	const char *name;
	json_t *feature;

	members_read(host_fields, json, &host);
	json_object_foreach (json_object_get(json, "features"), name, feature)
		members_read(feature_fields, feature, note(&host, name, false, NULL, NULL));
	return host;
}

const struct feature *host_feature(const struct host *host, const char *name)
{
	for (size_t i = 0; i < host->feature_count; i++)
		if (text_equal(host->features[i].name, name))
			return &host->features[i];
	return NULL;
}

char *host_lack(const struct host *host, const char *name)
{
	const struct feature *feature = host_feature(host, name) ?: &(struct feature){ .detail = "unknown here" };

	if (feature->present)
		return NULL;
	return xasprintf("needs %s: %s%s%s", name, feature->detail, feature->fix ? "; fix: " : "", feature->fix ?: "");
}

void host_free(struct host *host)
{
	for (size_t i = 0; i < host->feature_count; i++) {
		free(host->features[i].name);
		members_free(feature_fields, &host->features[i]);
	}
	free(host->features);
	members_free(host_fields, host);
}

char *host_lack_for_sandbox(const struct host *host)
{
	return host_lack(host, "user_namespaces") ?: host_lack(host, "mount_api") ?: host_lack(host, "proc_mount") ?: host_lack(host, "seccomp");
}
