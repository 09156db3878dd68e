#include "host/features.h"

#include <fcntl.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/process.h"
#include "host/kernel_features.h"
#include "sandbox/cgroup.h"
#include "sandbox/files/landlock.h"
#include "sandbox/toolchain.h"

/* Takes `detail`. */
static void note(json_t *features, const char *name, bool present, json_t *detail, const char *fix)
{
	json_object_set_new(features, name,
			    json_pack("{sb so so}", "present", present, "detail", detail, "fix",
				      json_from_text(present ? NULL : fix)));
}

static bool setting_is(const char *path, char value)
{
	char text[32];

	return file_peek(AT_FDCWD, path, text, sizeof text) > 0 && text[0] == value && text[1] == '\n';
}

static void note_namespaces(json_t *features, const struct kernel_findings *found)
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
	note(features, "user_namespaces", found->user_namespaces,
	     json_from_text(found->user_namespaces ? "user namespaces can be made" : found->refusal.message), fix);
	note(features, "apparmor_allows", !restricted,
	     json_from_format("AppArmor %s our user namespaces", restricted ? "restricts" : "does not restrict"),
	     apparmor_fix);
	note(features, "proc_mount", found->proc_mount,
	     json_from_format("a fresh /proc %s be mounted", found->proc_mount ? "can" : "cannot"),
	     found->user_namespaces ? "in a container, unmask /proc: docker run --security-opt systempaths=unconfined"
				    : fix);

	bool recent = mount_setattr(-1, "", 0, NULL, 0) < 0 && errno != ENOSYS;
	note(features, "mount_api", recent, json_from_format("mount_setattr is %s", recent ? "there" : "missing"),
	     "use Linux 5.14 or later");
	note(features, "two_ids", found->two_ids,
	     json_from_text(found->two_ids ? "a range of ids can be mapped" : "only our own id can be mapped"),
	     "run as root");
}

static void note_cgroups(json_t *features)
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

	note(features, "cgroup", limits,
	     limits ? json_from_format("cgroup v%d, with memory and pids", home->version)
		    : json_from_format("no cgroup with memory and pids %s, so rlimits stand in", causes[obstacle]),
	     fix);
	note(features, "cgroup_cpu", share,
	     share ? json_from_text("CPU quotas") : json_from_format("no cgroup with CPU quotas %s", causes[obstacle]),
	     fix);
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

static void note_confinement(json_t *features)
{
	int landlock = landlock_version();

	note(features, "landlock", landlock > 0,
	     landlock ? json_from_format("Landlock ABI %d", landlock)
		      : json_from_text("no Landlock, or only its first version"),
	     "use Linux 5.19 or later, with landlock in the lsm= boot parameter");
	note(features, "system_decoy", host_unused_system_folder(),
	     json_from_format("%s can be covered by a decoy in an arena",
			      host_unused_system_folder() ?: "no folder beneath /usr"),
	     "sudo mkdir /usr/local/games");
}

static void note_programs(json_t *features)
{
	AUTO_FREE char *compiler = process_find("cc");
	struct error err;

	for (const struct language *language = languages; language->name; language++) {
		AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };
		AUTO_FREE char *fix = xasprintf("install %s, or set %s", language->companion ?: language->commands[0],
						language->variable);
		bool found = toolchain_for_language(language, &toolchain, &err) == 0;

		note(features, language->name, found, json_from_text(found ? toolchain.program : err.message), fix);
	}
	note(features, "cc", compiler, json_from_text(compiler ?: "no C compiler"),
	     "install gcc; only C payloads of your own need it");
}

json_t *host_describe(void)
{
	const struct passwd *user = getpwuid(geteuid());
	json_t *features = json_object();
	struct kernel_findings found;
	struct utsname names = { 0 };
	cpu_set_t processors;

	cgroup_sweep();
	scratch_sweep();
	kernel_features_find(&found);
	note_namespaces(features, &found);
	note_cgroups(features);
	note_confinement(features);
	note_programs(features);
	for (size_t i = 0; kernel_features[i].name; i++) {
		bool present = found.present >> i & 1;

		note(features, kernel_features[i].name, present,
		     json_from_format("%s%s", present ? "" : "this host does not offer ", kernel_features[i].summary),
		     i == 0 ? "use a kernel built with CONFIG_SECCOMP_FILTER" : NULL);
	}
	uname(&names);
	return json_pack("{so so so so si so}", "hostname", json_from_text(names.nodename), "user",
			 user ? json_from_text(user->pw_name) : json_from_format("%u", geteuid()), "kernel",
			 json_from_text(names.release), "machine", json_from_text(names.machine), "cpus",
			 sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1,
			 "features", features);
}

static bool host_has(const json_t *host, const char *feature)
{
	return json_get_bool(json_object_get(json_object_get(host, "features"), feature), "present", false);
}

char *host_lack(const json_t *host, const char *name)
{
	const json_t *feature = json_object_get(json_object_get(host, "features"), name);
	const char *fix = json_get_text(feature, "fix", NULL);

	if (host_has(host, name))
		return NULL;
	return xasprintf("needs %s: %s%s%s", name, json_get_text(feature, "detail", "unknown here"),
			 fix ? "; fix: " : "", fix ?: "");
}

char *host_lack_for_sandbox(const json_t *host)
{
	return host_lack(host, "user_namespaces") ?: host_lack(host, "mount_api") ?: host_lack(host, "proc_mount") ?: host_lack(host, "seccomp");
}
