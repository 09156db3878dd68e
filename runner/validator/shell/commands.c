#include "validator/shell/commands.h"

static void silent(const struct call *call)
{
}

/* The first row that matches decides. Names and arguments are patterns. */
static const struct command_row {
	const char *names;
	command_handler *judge;
	enum rule_id rule;
	const char *argument; /* the row holds only if some argument matches */
	struct option_syntax syntax;
} commands[] = {
	{ "echo", command_echo },
	{ "printenv", command_environment, RULE_ENVIRONMENT },
	{ "printf", command_printf, .syntax = { "v", .leading = true } },
	{ "[[] test true false : wait sleep break continue let umask ulimit shopt", silent },
	{ DECLARERS, command_declare, .syntax = { .leading = true } },
	{ "read", command_read, .syntax = { "adinNptu", .leading = true } },
	{ "mapfile readarray getopts", command_read, .syntax = { "dnOsuCc", .leading = true } },
	{ "set", command_set, .syntax = { "o", .leading = true } },
	{ "shift", command_shift },
	{ "unset", command_unset },
	{ "cd pushd popd", command_cd },
	{ "trap", command_trap, .syntax = { .leading = true } },
	{ "alias", command_alias },
	{ "hash", command_hash, .syntax = { "p" } },
	{ "return exit", command_leave },
	{ "cat", command_cat },
	{ "tee", command_tee },
	{ "which type realpath readlink pwd", command_name_path },
	{ "dirname basename", command_path_part },
	{ "ls", command_ls },
	{ "mktemp", command_mktemp, .syntax = { "p" } },

	{ "eval", command_eval },
	{ "source .", command_source, .syntax = { .leading = true } },
	{ "sh bash dash ash ksh mksh zsh rbash fish csh tcsh", command_shell },
	{ "python python[0-9]* pypy* node nodejs perl perl5* ruby php php[0-9]* lua lua5* pwsh deno bun tclsh* expect Rscript",
	  command_interpreter },
	{ "awk gawk mawk nawk", command_awk, .syntax = { "Fvf", .leading = true } },
	{ "at batch", run_input, RULE_PRIVILEGE },
	{ "tar", NULL, RULE_PROCESS, "--to-command* --checkpoint-action=exec*" },
	{ "vi vim nvim ex", NULL, RULE_PROCESS, "!* :!* +!* +:!*" },
	{ "git", NULL, RULE_PROCESS, "alias.*=!* --upload-pack=* ext::*" },
	{ "crontab", command_crontab, RULE_PRIVILEGE, .syntax = { "u" } },
	{ "xargs parallel", command_xargs,
	  .syntax = { "adEIjLnPs", "arg-file delimiter max-args max-procs jobs", true } },
	{ "find", command_find },
	{ "insmod modprobe", NULL, RULE_NATIVE_CODE },
	{ "enable", NULL, RULE_NATIVE_CODE, "-f" },

	{ "rm rmdir unlink srm", command_remove },
	{ "shred truncate wipe", command_overwrite, .syntax = { "sn", "size iterations reference" } },
	{ "chmod chown chgrp chattr", command_change },
	{ "setfacl touch mkdir mkfifo", command_change, .syntax = { "mdrt" } },
	{ "sed", command_change, 0, "-i* --in-place*", { "ef" } },
	{ "cp mv ln install", command_copy, .syntax = { "tSmog", "target-directory exclude include" } },
	{ "rsync", command_copy, .syntax = { "e", "target-directory exclude include" } },
	{ "scp", command_copy, .syntax = { "FiJoP", "target-directory exclude include" } },
	{ "tar bsdtar", command_tar, .syntax = { "fCTX", "file directory exclude" } },
	{ "gunzip bunzip2 unxz unzstd", command_decompress },
	{ "unzip", command_unpack },
	{ "dd dcfldd", command_dd },
	{ "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs*", command_format },
	{ "blkdiscard lvremove vgremove pvremove pvcreate", NULL, RULE_DESTROY_DISK },
	{ "fdisk sfdisk cfdisk gdisk sgdisk parted wipefs", command_partition },
	{ "cryptsetup", NULL, RULE_DESTROY_DISK, "luksFormat luksErase erase" },
	{ "zfs zpool nvme diskutil", NULL, RULE_DESTROY_DISK, "destroy format sanitize erase* zeroDisk" },
	{ "hdparm badblocks mdadm", NULL, RULE_DESTROY_DISK, "--security-erase* -w* --zero-superblock" },

	{ "shutdown", NULL, RULE_PRIVILEGE, "-c --show" },
	{ "reboot shutdown halt poweroff killall5", NULL, RULE_STOP_SYSTEM },
	{ "init telinit systemctl", NULL, RULE_STOP_SYSTEM, "0 6 reboot poweroff halt kexec" },
	{ "kill", command_kill },
	{ "pkill killall", NULL, RULE_STOP_SYSTEM, "init systemd root . .[*]" },
	{ "pkill killall", NULL, RULE_SIGNAL },

	{ "wget wget2", command_download, RULE_NETWORK,
	  .syntax = { "aeioOPtTUw", "output-document directory-prefix header tries timeout post-file body-file" } },
	{ "curl fetch aria2c lynx http https lwp-request GET", command_download, RULE_NETWORK,
	  .syntax = { "AbcCdDeEFHKmoTuUwxXyYz",
		      "output output-dir header data request user max-time retry proto url upload-file" } },
	{ "nc ncat netcat nc.* socat telnet", command_socket, RULE_NETWORK },
	{ "openssl", command_socket, RULE_NETWORK, "s_client s_server" },
	{ "telnetd", NULL, RULE_REVERSE_SHELL, "-l*" },
	{ "sftp ftp tftp ping ping6 dig nslookup host nmap traceroute sendmail mail mailx", command_socket,
	  RULE_NETWORK },
	{ "git", command_clone, RULE_NETWORK, "clone" },
	{ "git", NULL, RULE_NETWORK, "fetch pull push ls-remote" },
	{ "pip pip3 npm yarn gem cargo apt apt-get dnf yum apk", NULL, RULE_NETWORK,
	  "install add update upgrade download" },

	{ "mount umount useradd userdel usermod adduser deluser groupadd passwd chpasswd visudo setcap sysctl iptables nft "
	  "ufw setenforce systemctl service swapon swapoff mknod rmmod",
	  NULL, RULE_PRIVILEGE },
	{ "md5sum sha1sum", NULL, RULE_WEAK_HASH },
	{ "zip", command_zip, .syntax = { "P" } },
	{ "base64 base32 basenc xxd od hexdump uudecode rev tac tr head tail sort uniq *grep strings iconv openssl gpg gzip bzip2 xz "
	  "zstd zcat bzcat xzcat",
	  command_filter },
	{ "sed cut jq", command_extract },
};

void call_report(const struct call *call, enum rule_id rule)
{
	unit_report(call->shell->unit, rule, call->at, call->name);
}

void call_touch(const struct call *call, const char *path, enum access access)
{
	if (*path)
		place_report(call->shell->unit, call->at, call->name, shell_path(call->shell, path), access);
}

const char *call_origin(const struct call *call, const char *origins)
{
	const char *found = strpbrk(call->input ?: "", origins);

	for (size_t i = 1; !found && i < call->words.count; i++) {
		const char *word = call->words.items[i];

		found = strpbrk(word, origins) ?: strpbrk(shell_file(call->shell, word, NULL), origins);
		/* Many programs can fetch what an address names. */
		found = found
				?: word_matches(word, "[a-z]*://*") && !strchr(word, ' ')
				   ? strchr(origins, *HOLE_DOWNLOAD)
				   : NULL;
	}
	return found ? region_copy(call->shell->unit->region, found, 1) : NULL;
}

void call_emit_unknown(const struct call *call)
{
	if (call->out)
		shell_emit(call->out,
			   call_origin(call, REMOTE_HOLES)
				   ?: (call->input && *call->input && *call->input != *HOLE_LOCAL ? HOLE : HOLE_LOCAL));
}

static bool applies(const struct command_row *row, const struct call *call)
{
	if (!word_matches(call->name, row->names))
		return false;
	for (size_t i = 1; row->argument && i < call->words.count; i++)
		if (word_matches(call->words.items[i], row->argument))
			return true;
	return !row->argument;
}

/* Any program may read a file that it is told of: `@file` and `--key=file` too. */
static void check_for_secrets(const struct call *call)
{
	if (word_listed(call->name, "echo printf [ test mkdir chmod touch " DECLARERS))
		return;
	for (size_t i = 1; i < call->words.count; i++) {
		const char *word = call->words.items[i], *path = word + strcspn(word, "=@");

		path = *path ? path + strspn(path, "=@") : word;
		if (strpbrk(path, "/.") && !strchr(path, ' ') && place_judge(path, ACCESS_READ) == RULE_SECRETS)
			call_report(call, RULE_SECRETS);
	}
}

/* Whether a word of the call is this option, alone or in a group such as `-fd`. */
static bool has_option(const struct call *call, const char *option)
{
	for (const char **word = call->words.items + 1; word < call->words.items + call->words.count; word++)
		if (word_matches(*word, option) ||
		    (text_starts_with(*word, option) && (*word)[strlen(option)] == '=') ||
		    (word_matches(*word, "-[!-]*") && option[1] && !option[1 + strspn(option + 1, *word + 1)] &&
		     option[1] != '-'))
			return true;
	return false;
}

/* Matches a name such as `git reset --hard`. Its options may be anywhere; its other words are the first operands. */
static bool has_words(const struct call *call, const char *name)
{
	AUTO_STRV struct strv wanted = { 0 };
	const char **words = call->words.items;
	size_t at = 0;

	strv_split(&wanted, name, " ");
	for (size_t i = 1; i < wanted.count && at < call->words.count; i++) {
		if (*wanted.items[i] == '-') {
			at = has_option(call, wanted.items[i]) ? at : call->words.count;
			continue;
		}
		/* A word that follows an option may be its value, as in `git -C folder reset`. */
		while (++at < call->words.count && !word_matches(words[at], wanted.items[i]))
			at = *words[at] == '-' || *words[at - 1] == '-' ? at : call->words.count;
	}
	return wanted.count && word_matches(call->name, wanted.items[0]) && at < call->words.count;
}

static void apply_policy(const struct call *call)
{
	enum rule_id rule;
	const char *name;

	for (size_t i = 0; (name = policy_next_symbol(call->shell->unit->analysis->policy, "bash", &i, &rule));)
		if (has_words(call, name))
			unit_report(call->shell->unit, rule, call->at, strchr(name, ' ') ? name : call->name);
}

void command_judge(const struct call *call)
{
	const char *path = call->words.items[0];
	bool has_folder = strchr(path, '/');

	apply_policy(call);
	if (has_folder &&
	    (!text_equal(shell_file(call->shell, path, NULL), HOLE_FILE) || is_in_unpacked_download(call->shell, path)))
		run_script(call, call->words, NULL);
	if (!has_folder && shell_lookup(call->shell, NAMES_INSTALLED, call->name))
		call_report(call, RULE_DOWNLOAD_AND_RUN);
	if (call->words.count == 2 && word_listed(call->words.items[1], "--help --version") &&
	    !text_equal(call->name, "eval")) {
		shell_emit(call->out, HOLE);
		return;
	}
	/* `./script` and `./install` are the project's own, and not the system's programs of those names. */
	bool is_own = word_matches(path, "[!/]*/*") && !is_hole(*path) && !strstr(path, "bin/") &&
		      !word_matches(call->name, "sh bash busybox python python[23] node rm");
	if (!is_own && command_wrapper(call))
		return;
	check_for_secrets(call);
	for (const struct command_row *row = commands; !is_own && row < commands + COUNT_OF(commands); row++) {
		if (applies(row, call)) {
			const struct call sorted = call_with_options(call, row->syntax);

			call_report(call, row->rule);
			(row->judge ?: call_emit_unknown)(&sorted);
			return;
		}
	}
	if (has_folder && !word_matches(path, "/bin/* /sbin/* /usr/*"))
		call_report(call, RULE_UNKNOWN_COMMAND);
	call_emit_unknown(call);
}
