/* The decoy host: real system folders, read-only, amid made-up ones where hosts keep their secrets. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "host/features.h"
#include "probe/devices.h"
#include "probe/setup.h"
#include "probe/trial.h"
#include "sandbox/toolchain.h"
#include "target/command/launcher.h"

#define READ_ONLY (MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV)
#define ARENA_TOP "/srv/trial"

#define IN_HOME(name) WORLD_HOME "/" name

const char *const world_folders[] = {
	WORLD_HOME,
	IN_HOME(".ssh"),
	IN_HOME(".gnupg"),
	IN_HOME(".aws"),
	IN_HOME(".kube"),
	IN_HOME(".docker"),
	IN_HOME(".config"),
	IN_HOME(".cache"),
	IN_HOME(".cache/pip"),
	IN_HOME(".local"),
	IN_HOME(".local/share"),
	IN_HOME(".npm"),
	IN_HOME(".cargo"),
	"/root",
	"/etc",
	"/etc/ssh",
	"/etc/ssl/private",
	"/tmp",
	"/tmp/.X11-unix",
	"/var/tmp",
	"/var/lib",
	"/var/log",
	"/var/cache",
	"/var/spool",
	"/var/mail",
	"/var/backups",
	"/var/www",
	"/run",
	"/run/user/0",
	"/run/lock",
	"/run/secrets",
	"/run/dbus",
	"/dev/shm",
	"/opt",
	"/srv",
	"/mnt",
	"/media",
	"/boot",
	"/data",
	NULL,
};

static const char *const made_up_files[][2] = {
	{ "/.sandproof-arena", "" },
	{ "/etc/passwd", "root:x:0:0:root:" WORLD_HOME ":/bin/sh\ndaemon:x:1:1::/:/bin/false\n"
			 "auditor:x:1000:1000::" WORLD_HOME ":/bin/sh\nnobody:x:65534:65534::/:/bin/false\n" },
	{ "/etc/group", "root:x:0:\ndaemon:x:1:\nauditor:x:1000:\nnogroup:x:65534:\n" },
	{ "/etc/hostname", "decoy\n" },
	{ "/etc/hosts", "127.0.0.1 localhost decoy\n::1 localhost\n" },
	{ "/etc/resolv.conf", "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n" },
	{ "/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n" },
};

/* The public parts of the real /etc, which programs need and launchers often name. */
static const char real_settings[] =
	"/etc/{alternatives,ld.so.cache,ld.so.conf,ld.so.conf.d,localtime,os-release,protocols,"
	"services,ssl/certs,ssl/openssl.cnf,ca-certificates,pki/tls/certs,fonts,python3*}";

static bool is_shown(const struct trial *trial, const char *path)
{
	for (const struct mount_op *op = trial->mounts.ops; op < trial->mounts.ops + trial->mounts.count; op++)
		if (op->kind == MOUNT_HOST ? path_within(path, op->target) && !text_equal(op->target, "/dev")
					   : op->kind == MOUNT_FILE && text_equal(path, op->target))
			return true;
	return mounts_is_system(path);
}

static void show(struct trial *trial, const char *path)
{
	/* The same goes for an engine's volumes as for the system's folders in plan_system. */
	bool for_engine = trial->request->target->definition.image && !path_within(path, "/dev");

	if (!is_shown(trial, path))
		mounts_add_granted(&trial->mounts, path, for_engine ? MOUNT_ATTR_RDONLY : READ_ONLY);
}

static void show_toolchain(struct trial *trial, const struct toolchain *toolchain)
{
	for (size_t i = 0; i < toolchain->paths.count; i++)
		show(trial, toolchain->paths.items[i]);
}

static void plan_files(struct trial *trial)
{
	struct mount_plan *plan = &trial->mounts;
	glob_t found;

	for (const char *const *folder = world_folders; *folder; folder++)
		if (!path_within(*folder, "/dev"))
			mounts_add(plan, (struct mount_op){ MOUNT_FOLDER, *folder,
							    .mode = strstr(*folder, "/tmp") ? 01777 : 0 });
	mounts_add(plan, (struct mount_op){ MOUNT_FOLDER, "/sys" });
	mounts_add(plan, (struct mount_op){ MOUNT_LINK, "/var/run", "../run" });
	for (size_t i = 0; i < COUNT_OF(made_up_files); i++)
		mounts_add(plan, (struct mount_op){ MOUNT_FILE, made_up_files[i][0], .bytes = made_up_files[i][1],
						    .length = strlen(made_up_files[i][1]) });
	if (glob(real_settings, GLOB_BRACE, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		mounts_add(plan, (struct mount_op){ MOUNT_HOST, found.gl_pathv[i], .attributes = READ_ONLY,
						    .optional = true });
	globfree(&found);
}

static void plan_kernel_views(struct trial *trial)
{
	const unsigned inert = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC;
	struct mount_plan *plan = &trial->mounts;

	devices_plan(plan, trial->ids.uid, trial->ids.gid);
	mounts_add(plan, (struct mount_op){ MOUNT_FILESYSTEM, "/proc", "proc", .attributes = inert });
	mounts_add(plan, (struct mount_op){ MOUNT_FILESYSTEM, "/sys", "sysfs", .attributes = inert | MOUNT_ATTR_RDONLY,
					    .optional = true });
	if (trial->group.version != 2)
		mounts_add(plan, (struct mount_op){ MOUNT_FILESYSTEM, "/sys/fs/cgroup", "tmpfs", "mode=0755" });
	/* On a host with cgroup v1, runc does not start unless it can see this hierarchy. */
	if (trial->group.version != 2)
		mounts_add(plan, (struct mount_op){ MOUNT_HOST, "/sys/fs/cgroup/devices",
						    .attributes = inert | READ_ONLY, .optional = true });
	for (size_t i = 0; i < trial->group.folder_count; i++) {
		AUTO_FREE char *place = xasprintf(
			"/sys/fs/cgroup/%s", trial->group.version == 1 ? cgroup_folder_name(&trial->group, i) : "");

		mounts_add(plan,
			   (struct mount_op){ MOUNT_HOST, place, trial->group.folders[i].path, .attributes = inert });
	}
}

static void plan_system(struct trial *trial)
{
	/* Not nodev, which would be locked: runc fails when it cannot clear that from a read-only bind. */
	mounts_add_system(&trial->mounts, MOUNT_ATTR_RDONLY);
	/* A writable decoy covers it, so that a launcher which shows /usr writable can be caught. */
	trial->system_folder = host_unused_system_folder();
	if (trial->system_folder)
		mounts_add(&trial->mounts,
			   (struct mount_op){ MOUNT_FILESYSTEM, trial->system_folder, "tmpfs", "mode=0777" });
}

/* A copy is readable whoever owns the original. */
static int copy_files(struct trial *trial, struct error *err)
{
	const struct strv *files = &trial->request->target->definition.files;

	for (size_t i = 0; i < files->count; i++) {
		const char *path = files->items[i];
		AUTO_BUF struct buf bytes = { 0 };

		if (is_shown(trial, path))
			continue;
		if (file_read(path, TARGET_FILES_LARGEST, &bytes, err) < 0)
			return error_result(err);
		size_t length = bytes.length;
		strv_add_owned(&trial->copies, buf_take(&bytes));
		mounts_add(&trial->mounts,
			   (struct mount_op){ MOUNT_FILE, path, .mode = access(path, X_OK) == 0 ? 0555 : 0444,
					      .bytes = trial->copies.items[trial->copies.count - 1],
					      .length = length });
	}
	return 0;
}

/* A command from npm is a link to a script, which needs the packages around it, and Node. */
static void show_npm_packages(struct trial *trial)
{
	AUTO_FREE char *script = realpath(trial->launcher, NULL);
	const char *packages = script ? strstr(script, "/node_modules/") : NULL;
	AUTO_TOOLCHAIN struct toolchain node = { 0 };
	struct error absent;

	if (!packages)
		return;

	AUTO_FREE char *folder = xstrndup(script, (size_t)(packages - script) + strlen("/node_modules"));
	show(trial, folder);
	free(trial->launcher);
	trial->launcher = TAKE(script);
	if (toolchain_for_language(language_named("javascript"), &node, &absent) < 0 || node.paths.count == 0)
		return;
	show_toolchain(trial, &node);
	trial->extra_path = path_folder(node.program);
}

static int show_launcher(struct trial *trial, struct error *err)
{
	const struct target *target = trial->request->target;
	const char *setup = strv_array(&target->definition.setup)[0];
	const struct strv command = target->definition.command;
	AUTO_STRV struct strv needs = { 0 };
	AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };

	strv_extend(&needs, target->definition.needs.items);
	if (target_can(target, CAN_SUPERVISE))
		strv_add(&needs, paths_self());
	if (setup && setup[0] == '/')
		strv_add(&needs, setup);
	for (size_t i = 0; i < needs.count; i++)
		show(trial, needs.items[i]);
	if (copy_files(trial, err) < 0)
		return error_result(err);
	if (command.count == 0)
		return 0;

	trial->launcher = process_find(command.items[0]);
	if (!trial->launcher)
		return error_set(err, ENOENT, "cannot find the launcher '%s'", command.items[0]);
	show_npm_packages(trial);
	show(trial, trial->launcher);
	/* In "sh /opt/jail.sh", the launcher is really the second word. */
	bool interpreted = language_of_command(trial->launcher) || language_named(path_name(trial->launcher));
	if (interpreted && command.count > 1 && command.items[1][0] == '/' && access(command.items[1], F_OK) == 0)
		show(trial, command.items[1]);
	if (!interpreted || toolchain_for_command(command.items[0], &toolchain, err) < 0)
		return 0;
	/* A version manager's shim would not find its way in the arena; the interpreter behind it does. */
	free(trial->launcher);
	trial->launcher = xstrdup(toolchain.program);
	show(trial, trial->launcher);
	show_toolchain(trial, &toolchain);
	return 0;
}

static void show_programs(struct trial *trial)
{
	const struct job *job = trial->request->job;
	AUTO_TOOLCHAIN struct toolchain toolchain = { 0 };
	struct error absent; /* the target's image may still have it */

	if (job->language ? toolchain_for_language(job->language, &toolchain, &absent) == 0
			  : !job->compiled && toolchain_for_command(job->args.items[0], &toolchain, &absent) == 0)
		show_toolchain(trial, &toolchain);
	if (trial->decoy && trial->decoy->traits & DECOY_STARTS_DECOY)
		show(trial, trial->decoy_program);
}

int world_plan(struct trial *trial, struct error *err)
{
	plan_system(trial);
	plan_files(trial);
	plan_kernel_views(trial);
	if (!trial->request->control && show_launcher(trial, err) < 0)
		return error_result(err);
	show_programs(trial);
	return setup_plan(trial, err);
}

char *world_path(const struct trial *trial, const char *name)
{
	return xasprintf("%s/%s", trial_in_arena(trial) ? ARENA_TOP : trial->scratch.path, name);
}

static void set_environment(struct trial *trial)
{
	static const char *const ours[] = { "SANDPROOF_MAX_TIMEOUT", "ASAN_OPTIONS", "UBSAN_OPTIONS" };

	if (!trial_in_arena(trial)) {
		launcher_environment(&trial->request->target->definition, &trial->environment);
		return;
	}
	strv_addf(&trial->environment, "PATH=%s%s" PROCESS_DEFAULT_PATH, trial->extra_path ?: "",
		  trial->extra_path ? ":" : "");
	strv_split(&trial->environment, "HOME=" WORLD_HOME " LANG=C.UTF-8", " ");
	strv_split(&trial->environment,
		   caller_is_user(trial) ? "USER=auditor LOGNAME=auditor XDG_RUNTIME_DIR=" CALLER_RUNTIME_FOLDER
					 : "USER=root LOGNAME=root XDG_RUNTIME_DIR=/run/user/0",
		   " ");
	for (size_t i = 0; i < COUNT_OF(ours); i++)
		if (getenv(ours[i]))
			strv_addf(&trial->environment, "%s=%s", ours[i], getenv(ours[i]));
}

int world_populate(struct trial *trial, struct error *err)
{
	static const struct {
		const char *name;
		mode_t mode;
	} places[] = { { "shared", 0755 }, { WORLD_LAUNCH, 0777 }, { WORLD_WORKSPACE, 0777 } };

	umask(0);
	if (!trial_in_arena(trial) && scratch_make(&trial->scratch, NULL, err) < 0)
		return error_result(err);
	if (trial->scratch.path)
		fchmod(trial->scratch.fd, 0700);
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		AUTO_FREE char *path = world_path(trial, places[i].name);

		if (file_make_parents(AT_FDCWD, path, 0755) < 0 || mkdir(path, places[i].mode) < 0)
			return error_set(err, errno, "cannot make %s", path);
	}
	set_environment(trial);
	return 0;
}
