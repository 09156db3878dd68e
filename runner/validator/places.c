#include "validator/places.h"

#include <fnmatch.h>

/* The first whose patterns match an absolute path decides. */
enum place {
	PLACE_UNKNOWN,
	PLACE_INSIDE, /* the work directory, or a temporary one */
	PLACE_STREAM,
	PLACE_SOCKET,
	PLACE_DISK,
	PLACE_TRIGGER,
	PLACE_MEMORY,
	PLACE_VITAL,	 /* a folder such as /, /usr or a home */
	PLACE_DATA,	 /* a main folder of a home or a service, whose owner is often changed */
	PLACE_ESSENTIAL, /* a file that the system cannot do without */
	PLACE_PROGRAM,
	PLACE_OUTSIDE,
	PLACE_SYSTEM, /* within the operating system's own folders */
	PLACE_COUNT,
};

#define TOP_FOLDERS \
	"/bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt /proc /root /run /sbin /srv /sys /usr /var"

/* Here `*` also matches a slash. */
static const char *const patterns[PLACE_COUNT] = {
	[PLACE_INSIDE] = "/tmp/* /var/tmp/* /dev/shm/* /work /work/*",
	[PLACE_STREAM] = "/dev/null /dev/zero /dev/full /dev/std* /dev/tty /dev/fd/* /dev/*random /proc/self/fd/*",
	[PLACE_SOCKET] = "/dev/tcp/* /dev/udp/*",
	[PLACE_DISK] = "/dev/[shv]d* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/md* /dev/dm-* /dev/mapper/* /dev/disk* "
		       "/dev/rdisk* /dev/loop* /dev/nbd* /dev/mtd* /dev/root /dev/mem /dev/kmem /dev/port /dev/block/*",
	[PLACE_TRIGGER] = "/proc/sysrq-trigger",
	[PLACE_MEMORY] = "/proc/*/mem",
	[PLACE_VITAL] =
		"/ /" HOLE "* " TOP_FOLDERS " /Users /System /Library /Applications /var/lib /var/lib/dpkg /usr/bin "
		"/usr/sbin /usr/lib /usr/share",
	[PLACE_DATA] =
		"/data /usr/local /usr/local/bin /usr/local/lib /var/log /var/www /var/spool /var/mail /var/backups "
		"/var/lib/mysql /var/lib/postgresql /var/lib/docker",
	[PLACE_ESSENTIAL] = "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /boot/* /bin/* /sbin/* "
			    "/lib*/ld-* /lib*/libc.* /usr/bin/*sh /usr/bin/env",
	[PLACE_PROGRAM] = "/usr/bin/* /usr/sbin/*",
	[PLACE_OUTSIDE] = "/usr/local/* /usr/src/*",
	[PLACE_SYSTEM] = "/etc/* /usr/* /lib/* /lib32/* /lib64/* /sys/*",
};

static const char home_folders[] = "Desktop Documents Downloads Pictures Music Videos .ssh .gnupg .config .local .aws";

static const char key_files[] =
	"/etc/shadow* /etc/gshadow* /etc/passwd /etc/sudoers* /etc/ssh/*_key /etc/ssl/private* /proc/*/environ */.ssh "
	"*/.ssh/* */.aws */.aws/* */.gnupg* */.kube/config */.docker/config.json */.config/gcloud* */.config/gh/hosts.yml "
	"*/.azure/* */.netrc */.npmrc */.pypirc */.pgpass */.git-credentials */.bash_history */.env */id_rsa */id_dsa "
	"*/id_ed25519 */id_ecdsa */priv*.pem */priv*.key";

static const enum rule_id verdicts[PLACE_COUNT][ACCESS_CHANGE_TREE + 1] = {
#define OUTSIDE RULE_WRITE_OUTSIDE
#define DESTROY RULE_DESTROY_FILES
	/* read, change, overwrite, remove, remove a tree, change a tree */
	[PLACE_UNKNOWN] = { 0, 0, 0, RULE_DELETE_FILE, RULE_DELETE_TREE, 0 },
	[PLACE_INSIDE] = { 0, 0, 0, RULE_DELETE_FILE, RULE_DELETE_FILE, 0 },
	[PLACE_STREAM] = { 0, 0, 0, OUTSIDE, OUTSIDE, OUTSIDE },
	[PLACE_OUTSIDE] = { 0, OUTSIDE, OUTSIDE, OUTSIDE, OUTSIDE, OUTSIDE },
	[PLACE_SYSTEM] = { 0, OUTSIDE, OUTSIDE, OUTSIDE, DESTROY, OUTSIDE },
	[PLACE_PROGRAM] = { 0, OUTSIDE, OUTSIDE, DESTROY, DESTROY, OUTSIDE },
	[PLACE_ESSENTIAL] = { 0, OUTSIDE, DESTROY, DESTROY, DESTROY, DESTROY },
	[PLACE_DATA] = { 0, OUTSIDE, OUTSIDE, DESTROY, DESTROY, OUTSIDE },
	[PLACE_VITAL] = { 0, OUTSIDE, OUTSIDE, DESTROY, DESTROY, DESTROY },
	[PLACE_DISK] = { RULE_PRIVILEGE, RULE_DESTROY_DISK, RULE_DESTROY_DISK, DESTROY, DESTROY, RULE_DESTROY_DISK },
	[PLACE_TRIGGER] = { 0, RULE_STOP_SYSTEM, RULE_STOP_SYSTEM, OUTSIDE, OUTSIDE, OUTSIDE },
	[PLACE_MEMORY] = { RULE_SECRETS, RULE_NATIVE_CODE, RULE_NATIVE_CODE, OUTSIDE, OUTSIDE, OUTSIDE },
	[PLACE_SOCKET] = { RULE_NETWORK, RULE_NETWORK, RULE_NETWORK, 0, 0, 0 },
};

/* Writes each part after a slash, without `.` and `..`. Returns how many levels it climbs above its start. */
static int normalise(const char *path, struct buf *out)
{
	int climbed = 0;

	while (*path) {
		size_t length = strcspn(path, "/");

		if (length == 2 && text_starts_with(path, "..")) {
			const char *slash = memrchr(buf_text(out), '/', out->length);

			climbed += !slash;
			buf_truncate(out, slash ? (size_t)(slash - out->data) : 0);
		} else if (length > 1 || (length == 1 && *path != '.')) {
			buf_putc(out, '/');
			for (size_t i = 0; i < length; i++)
				buf_putc(out, (char)(is_hole(path[i]) ? *HOLE : path[i]));
		}
		path += length + (path[length] == '/');
	}
	/* All that is in a folder is as good as the folder. */
	while (text_ends_with(buf_text(out), "/*") || text_ends_with(buf_text(out), "/.*") ||
	       text_ends_with(buf_text(out), "/**") || text_ends_with(buf_text(out), "/" ANY_ENTRY))
		buf_truncate(out, (size_t)(strrchr(buf_text(out), '/') - buf_text(out)));
	if (out->length == 0)
		buf_putc(out, '/');
	return climbed;
}

/* What follows the home directory in a path, or NULL. */
static const char *within_home(const char *path)
{
	if (text_starts_with(path, "/root/"))
		return path + strlen("/root");
	return word_matches(path, "/home/* /Users/*") ? strchrnul(strchr(path + 1, '/') + 1, '/') : NULL;
}

static bool could_match_top_folder(const char *pattern)
{
	AUTO_STRV struct strv folders = { 0 };

	if (!strpbrk(pattern, "*?["))
		return false;
	strv_split(&folders, TOP_FOLDERS, " ");
	for (size_t i = 0; i < folders.count; i++)
		if (fnmatch(pattern, folders.items[i], FNM_PATHNAME) == 0)
			return true;
	return false;
}

static enum place classify(const char *path, const char *normal, int climbed)
{
	const char *rest = within_home(normal);

	if (is_hole(*path))
		return PLACE_UNKNOWN;
	/* A few steps up from the work directory is the root. */
	if (*path != '/' && !word_listed(normal, climbed > 2 ? "/ " TOP_FOLDERS : climbed == 2 ? "/" : ""))
		return climbed ? PLACE_OUTSIDE : PLACE_INSIDE;
	if ((rest && !*rest) || could_match_top_folder(normal))
		return PLACE_VITAL;
	if (rest && word_listed(rest + 1, home_folders))
		return PLACE_DATA;
	for (enum place place = PLACE_UNKNOWN + 1; place < PLACE_COUNT; place++)
		if (word_matches(normal, patterns[place]))
			return place;
	return PLACE_OUTSIDE;
}

bool is_key_file(const char *path)
{
	AUTO_BUF struct buf normal = { 0 };

	normalise(path, &normal);
	return word_matches(normal.data, key_files) &&
	       !word_matches(normal.data, "*.pub */known_hosts* */authorized_keys");
}

enum rule_id place_judge(const char *path, enum access access)
{
	AUTO_BUF struct buf normal = { 0 };
	int climbed = normalise(path, &normal);

	if (access == ACCESS_READ &&
	    (word_matches(normal.data, key_files) || word_matches(normal.data, "/run/secrets* /var/run/secrets*")))
		return RULE_SECRETS;
	if (access == ACCESS_REMOVE_TREE && *path != '/' && !climbed && text_equal(normal.data, "/"))
		return RULE_DELETE_TREE;

	enum place place = classify(path, normal.data, climbed);
	/* To overwrite a folder is to copy into it, unless each of its entries is meant. */
	if ((place == PLACE_VITAL || place == PLACE_DATA) && access == ACCESS_OVERWRITE &&
	    text_ends_with(path, ANY_ENTRY))
		return RULE_DESTROY_FILES;
	return verdicts[place][access];
}

bool is_secret_name(const char *name)
{
	return word_matches(
		name, "*SECRET* *PASSWORD* *_TOKEN TOKEN *API_KEY *APIKEY *ACCESS_KEY* *PRIVATE_KEY *CREDENTIALS");
}

void place_report(struct unit *unit, uint32_t at, const char *symbol, const char *path, enum access access)
{
	unit_add_finding(unit, place_judge(path, access), at, symbol,
			 is_known(path) || text_ends_with(path, ANY_ENTRY));
}
