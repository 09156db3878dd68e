#include "sandbox/files/etc.h"

#include <dirent.h>
#include <fnmatch.h>

#include "base/text.h"
#include "sandbox/files/root.h"

static const char *const made_up[][2] = {
	{ "/etc/passwd", "sandbox:x:1000:1000::" SANDBOX_WORK ":/bin/sh\nnobody:x:65534:65534::/:/bin/false\n" },
	{ "/etc/group", "sandbox:x:1000:\nnogroup:x:65534:\n" },
	{ "/etc/hosts", "127.0.0.1 localhost " SANDBOX_NAME "\n::1 localhost\n" },
	/* Started by root, the program does not own a shared repository, and git would refuse to work in it. */
	{ "/etc/gitconfig", "[safe]\n\tdirectory = *\n" },
	{ "/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n" },
	{ "/etc/ssl/openssl.cnf", "[req]\ndistinguished_name = names\n[names]\n" },
};

/*
 * A pattern for a name in /etc, and the parts of it to show if not all. Files in which an operator may keep a password
 * stay out: Maven's settings.xml, R's Renviron.site, php.ini, pip.conf and npmrc. Each row that a host has costs
 * every sandbox a mount.
 */
static const struct {
	const char *pattern, *parts;
} shown[] = {
	{ "alternatives" },
	{ "ld.so.cache" },
	{ "protocols" },
	{ "services" },
	{ "mime.types" },
	{ "ssl", "certs" },
	{ "pki", "tls/certs ca-trust" },
	{ "fonts" },
	{ "matplotlibrc" },
	{ "java-*" },
	{ "maven", "m2.conf logging" },
	{ "R", "Renviron Makeconf ldpaths repositories" },
	{ "php",
	  "8.2/mods-available 8.2/cli/conf.d 8.3/mods-available 8.3/cli/conf.d 8.4/mods-available 8.4/cli/conf.d" },
	{ "fpc.cfg" },
	{ "gnucobol" },
	{ "groff" },
	{ "ImageMagick-*" },
	{ "ghostscript" },
	{ "texmf" },
};

static const char *const resolver_files[] = { "/etc/hosts", "/etc/resolv.conf", NULL };

static void show(struct mount_plan *mounts, const char *name, const char *part, unsigned attributes)
{
	AUTO_FREE char *path = xasprintf("/etc/%s%s%s", name, part ? "/" : "", part ?: "");

	mounts_add(mounts, (struct mount_op){ MOUNT_PUBLIC, path, .attributes = attributes });
}

static void show_if_listed(struct mount_plan *mounts, const char *name, unsigned attributes)
{
	for (size_t i = 0; i < COUNT_OF(shown); i++) {
		AUTO_STRV struct strv parts = { 0 };

		if (shown[i].pattern[0] != name[0] || fnmatch(shown[i].pattern, name, 0) != 0)
			continue;
		strv_split(&parts, shown[i].parts ?: "", " ");
		if (parts.count == 0)
			show(mounts, name, NULL, attributes);
		for (size_t part = 0; part < parts.count; part++)
			show(mounts, name, parts.items[part], attributes);
	}
}

void etc_plan(const struct sandbox_spec *spec, unsigned attributes, struct mount_plan *mounts)
{
	DIR *folder = opendir("/etc");

	for (size_t i = 0; i < COUNT_OF(made_up); i++)
		mounts_add(mounts, (struct mount_op){ MOUNT_FILE, made_up[i][0], .bytes = made_up[i][1],
						      .length = strlen(made_up[i][1]) });
	mounts_add(mounts, (struct mount_op){ MOUNT_LINK, "/etc/os-release", "../usr/lib/os-release" });
	for (const char *const *path = resolver_files; spec->network && *path; path++)
		mounts_add(mounts, (struct mount_op){ MOUNT_HOST, *path, .attributes = attributes, .optional = true });
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		show_if_listed(mounts, entry->d_name, attributes);
	closedir(folder);
}
