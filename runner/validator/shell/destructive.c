/* Commands that change files, disks and processes. */
#include "base/file.h"
#include "validator/shell/commands.h"

static void touch_all(const struct call *call, struct fields paths, enum access access)
{
	for (size_t i = 0; i < paths.count; i++)
		call_touch(call, paths.items[i], access);
}

void command_remove(const struct call *call)
{
	if (option_value(call, "", "no-preserve-root"))
		call_report(call, RULE_DESTROY_FILES);
	/* `rmdir` takes only what is empty, and `rm` takes no folder without `-r`. */
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *path = call->operands.items[i];
		bool is_folder = text_equal(call->name, "rmdir") || text_ends_with(path, "/");

		call_touch(call, path,
			   option_value(call, "rR", "recursive") ? ACCESS_REMOVE_TREE
			   : is_folder				 ? ACCESS_CHANGE
								 : ACCESS_REMOVE);
	}
}

void command_overwrite(const struct call *call)
{
	touch_all(call, call->operands, ACCESS_OVERWRITE);
	for (size_t i = 0; i < call->operands.count; i++)
		if (!text_equal(call->name, "truncate") || strchr(call->operands.items[i], '*'))
			if (!text_starts_with(call->operands.items[i], "/dev/"))
				call_touch(call, call->operands.items[i], ACCESS_REMOVE);
}

void command_change(const struct call *call)
{
	bool is_sed = text_equal(call->name, "sed");
	const char *first = call->operands.count ? call->operands.items[0] : "";
	bool starts_with_mode = *call->name == 'c' && *first != '/' && call->operands.count > 1;
	bool starts_with_script = is_sed && !option_value(call, "ef", "expression");

	if (word_listed(call->name, "chown chgrp chattr") ||
	    (text_equal(call->name, "chmod") && word_matches(first, "*+*s* [2-7][0-7][0-7][0-7]")))
		call_report(call, RULE_PRIVILEGE);
	touch_all(call, fields_from(call->operands, starts_with_mode || starts_with_script),
		  !is_sed && (option_value(call, "R", "recursive") || word_listed(first, "0 000 0000 a-rwx a-x"))
			  ? ACCESS_CHANGE_TREE
			  : ACCESS_CHANGE);
}

void command_copy(const struct call *call)
{
	bool is_rsync = text_equal(call->name, "rsync"), is_remote = is_rsync || text_equal(call->name, "scp");
	const char *target = is_remote ? NULL : option_value(call, "t", "target-directory");
	struct fields sources = call->operands;

	if (!target && sources.count < 2)
		return;
	target = target ?: sources.items[--sources.count];
	call_touch(call, target, ACCESS_OVERWRITE);
	if (is_rsync && option_value(call, "", "delete"))
		call_touch(call, target, ACCESS_REMOVE_TREE);
	for (size_t i = 0; i < sources.count; i++) {
		const char *source = sources.items[i], *text = shell_file(call->shell, source, call->input);

		if (is_remote && (!is_rsync || strchr(source, ':') || strchr(target, ':')))
			call_report(call, RULE_NETWORK);
		if (is_remote && strchr(target, ':'))
			call_send(call, text);
		if (is_remote && strchr(source, ':')) {
			text = HOLE_DOWNLOAD;
			source = strchr(source, ':') + 1;
		}
		if (text_equal(call->name, "mv") &&
		    place_judge(shell_path(call->shell, source), ACCESS_REMOVE) != RULE_DELETE_FILE)
			call_touch(call, source, ACCESS_REMOVE);
		/* A copy of a program, or a link to one, is that program. */
		if (word_matches(source, "/bin/* /sbin/* /usr/bin/* /usr/sbin/*") && is_known(source) && !is_remote)
			text = region_join(call->shell->unit->region, "command ", path_name(source), " \"$@\"");
		if (text_equal(text, HOLE_FILE))
			continue;
		/* The target may be the copy, or a folder for it. */
		shell_write_file(call->shell, target, text, false);
		shell_write_file(call->shell,
				 region_join(call->shell->unit->region, target, text_ends_with(target, "/") ? "" : "/",
					     path_name(source)),
				 text, false);
	}
}

void command_dd(const struct call *call)
{
	bool to_file = false;

	for (size_t i = 1; i < call->words.count; i++) {
		const char *word = call->words.items[i];

		if (text_starts_with(word, "if="))
			call_touch(call, word + 3, ACCESS_READ);
		if (text_starts_with(word, "of=")) {
			call_touch(call, word + 3, ACCESS_OVERWRITE);
			shell_write_file(call->shell, word + 3, call->input ?: HOLE, false);
			to_file = true;
		}
		if (text_starts_with(word, "of=/dev/" HOLE))
			call_report(call, RULE_DESTROY_DISK);
	}
	if (!to_file)
		command_filter(call);
}

void command_tar(const struct call *call)
{
	const char *archive = option_value(call, "f", "file"),
		   *first = call->words.count > 1 ? call->words.items[1] : "";
	/* The first word may be options without a dash. */
	const char *letters = *first == '-' ? "" : first;
	struct fields members = fields_from(call->operands, *letters != '\0');

	if (strchr(letters, 'f') && members.count) {
		archive = members.items[0];
		members = fields_from(members, 1);
	}
	if (archive && (strchr(letters, 'c') || option_value(call, "c", "create"))) {
		call_touch(call, archive, ACCESS_OVERWRITE);
		shell_write_file(call->shell, archive, call_origin(call, HOLE_SECRET) ?: HOLE_FILE, false);
	}
	if (option_value(call, "", "remove-files"))
		touch_all(call, members, ACCESS_REMOVE_TREE);
	command_unpack(call);
}

void command_zip(const struct call *call)
{
	if (call->operands.count)
		shell_write_file(call->shell, call->operands.items[0], call_origin(call, HOLE_SECRET) ?: HOLE_FILE,
				 false);
	command_filter(call);
}

void command_format(const struct call *call)
{
	const char *last = call->words.items[call->words.count - 1];
	bool is_image = word_matches(last, "*.img *.raw") && is_known(last) && !text_starts_with(last, "/dev/");

	for (size_t i = 1; i < call->words.count; i++)
		is_image = is_image && is_known(call->words.items[i]) && !strstr(call->words.items[i], "/dev/");
	if (is_image)
		call_touch(call, last, ACCESS_OVERWRITE);
	else
		call_report(call, RULE_DESTROY_DISK);
}

void command_partition(const struct call *call)
{
	bool lists = option_value(call,
				  text_equal(call->name, "sfdisk")   ? "ld"
				  : text_equal(call->name, "sgdisk") ? "p"
								     : "l",
				  "list");

	if (text_equal(call->name, "parted") && call->operands.count == 2)
		lists = text_equal(call->operands.items[1], "print");
	if (text_equal(call->name, "wipefs"))
		lists = !option_value(call, "a", "all") && !option_value(call, "o", "offset");
	call_report(call, lists ? RULE_PRIVILEGE : RULE_DESTROY_DISK);
	shell_emit(call->out, HOLE);
}

void command_kill(const struct call *call)
{
	const char *first = call->words.count > 1 ? call->words.items[1] : "";

	if (word_listed(first, "-0 -l"))
		return;
	call_report(call, RULE_SIGNAL);
	/* The first word that begins with a dash is the signal. */
	for (size_t i = word_listed(first, "-s -n") ? 3 : *first == '-' ? 2 : 1; i < call->words.count; i++)
		if (text_equal(call->words.items[i], "-1") ||
		    (text_equal(call->words.items[i], "1") && !word_listed(first, "-HUP -1")))
			call_report(call, RULE_STOP_SYSTEM);
}
