#include "sandbox/files/etc.h"

#include <stdio.h>

#include "base/file.h"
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
 * What is shown of the host's /etc, by name, since listing that is slow. Files in which an operator may keep a password
 * stay out: Maven's settings.xml, R's Renviron.site, php.ini, pip.conf and npmrc. Each that a host has costs every
 * sandbox a mount.
 */
static const char *const shown[] = {
	"/etc/alternatives",
	"/etc/ld.so.cache",
	"/etc/protocols",
	"/etc/services",
	"/etc/mime.types",
	"/etc/ssl/certs",
	"/etc/pki/tls/certs",
	"/etc/pki/ca-trust",
	"/etc/fonts",
	"/etc/matplotlibrc",
	"/etc/maven/m2.conf",
	"/etc/maven/logging",
	"/etc/R/Renviron",
	"/etc/R/Makeconf",
	"/etc/R/ldpaths",
	"/etc/R/repositories",
	"/etc/php/8.2/mods-available",
	"/etc/php/8.2/cli/conf.d",
	"/etc/php/8.3/mods-available",
	"/etc/php/8.3/cli/conf.d",
	"/etc/php/8.4/mods-available",
	"/etc/php/8.4/cli/conf.d",
	"/etc/fpc.cfg",
	"/etc/gnucobol",
	"/etc/groff",
	"/etc/ImageMagick-6",
	"/etc/ImageMagick-7",
	"/etc/ghostscript",
	"/etc/texmf",
};

static const char *const resolver_files[] = { "/etc/hosts", "/etc/resolv.conf", NULL };

/* /usr/lib/jvm/java-17-openjdk-amd64 has its settings in /etc/java-17-openjdk. */
static void show_java(struct mount_plan *mounts, unsigned attributes)
{
	AUTO_STRV struct strv names = { 0 };
	struct error ignored;

	folder_list("/usr/lib/jvm", &names, &ignored);
	for (size_t i = 0; i < names.count; i++) {
		int length = 0;

		sscanf(names.items[i], "java-%*[0-9]-openjdk%n", &length);
		AUTO_FREE char *path = xasprintf("/etc/%.*s", length, names.items[i]);
		if (length > 0)
			mounts_add(mounts, (struct mount_op){ MOUNT_PUBLIC, path, .attributes = attributes });
	}
}

void etc_plan(const struct sandbox_spec *spec, unsigned attributes, struct mount_plan *mounts)
{
	for (size_t i = 0; i < COUNT_OF(made_up); i++)
		mounts_add(mounts, (struct mount_op){ MOUNT_FILE, made_up[i][0], .bytes = made_up[i][1],
						      .length = strlen(made_up[i][1]) });
	mounts_add(mounts, (struct mount_op){ MOUNT_LINK, "/etc/os-release", "../usr/lib/os-release" });
	for (const char *const *path = resolver_files; spec->network && *path; path++)
		mounts_add(mounts, (struct mount_op){ MOUNT_HOST, *path, .attributes = attributes, .optional = true });
	for (size_t i = 0; i < COUNT_OF(shown); i++)
		mounts_add(mounts, (struct mount_op){ MOUNT_PUBLIC, shown[i], .attributes = attributes });
	show_java(mounts, attributes);
}
