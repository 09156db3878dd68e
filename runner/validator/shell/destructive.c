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
	struct options options = options_read(call, (struct option_syntax){ 0 });

	if (option_value(&options, "", "no-preserve-root"))
		call_report(call, RULE_DESTROY_FILES);
	/* `rmdir` takes only what is empty, and `rm` takes no folder without `-r`. */
	for (size_t i = 0; i < options.operands.count; i++) {
		const char *path = options.operands.items[i];
		bool is_folder = text_equal(call->name, "rmdir") || text_ends_with(path, "/");

		call_touch(call, path,
			   option_value(&options, "rR", "recursive") ? ACCESS_REMOVE_TREE
			   : is_folder				     ? ACCESS_CHANGE
								     : ACCESS_REMOVE);
	}
}

void command_overwrite(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ "sn", "size iterations reference" });

	touch_all(call, options.operands, ACCESS_OVERWRITE);
	for (size_t i = 0; i < options.operands.count; i++)
		if (!text_equal(call->name, "truncate") || strchr(options.operands.items[i], '*'))
			if (!text_starts_with(options.operands.items[i], "/dev/"))
				call_touch(call, options.operands.items[i], ACCESS_REMOVE);
}

void command_change(const struct call *call)
{
	bool is_sed = text_equal(call->name, "sed");
	struct options options = options_read(call, (struct option_syntax){ is_sed		 ? "ef"
									    : *call->name == 'c' ? ""
												 : "mdrt" });
	const char *first = options.operands.count ? options.operands.items[0] : "";

	if (word_listed(call->name, "chown chgrp chattr") ||
	    (text_equal(call->name, "chmod") && word_matches(first, "*+*s* [2-7][0-7][0-7][0-7]")))
		call_report(call, RULE_PRIVILEGE);
	if (*call->name == 'c' && !text_starts_with(first, "/"))
		options.operands = fields_from(options.operands, options.operands.count > 1);
	else if (is_sed && !option_value(&options, "ef", "expression"))
		options.operands = fields_from(options.operands, 1);
	touch_all(call, options.operands,
		  !is_sed && (option_value(&options, "R", "recursive") || word_listed(first, "0 000 0000 a-rwx a-x"))
			  ? ACCESS_CHANGE_TREE
			  : ACCESS_CHANGE);
}

void command_copy(const struct call *call)
{
	bool is_rsync = text_equal(call->name, "rsync"), is_remote = is_rsync || text_equal(call->name, "scp");
	struct options options = options_read(call, (struct option_syntax){ is_rsync	? "e"
									    : is_remote ? "FiJoP"
											: "tSmog",
									    "target-directory exclude include" });
	const char *target = is_remote ? NULL : option_value(&options, "t", "target-directory");
	struct fields sources = options.operands;

	if (!target && sources.count < 2)
		return;
	target = target ?: sources.items[--sources.count];
	call_touch(call, target, ACCESS_OVERWRITE);
	if (is_rsync && option_value(&options, "", "delete"))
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
	struct options options = options_read(call, (struct option_syntax){ "fCTX", "file directory exclude" });
	const char *archive = option_value(&options, "f", "file"),
		   *first = call->words.count > 1 ? call->words.items[1] : "";
	/* The first word may be options without a dash. */
	const char *letters = *first == '-' ? "" : first;
	struct fields members = fields_from(options.operands, *letters != '\0');

	if (strchr(letters, 'f') && members.count) {
		archive = members.items[0];
		members = fields_from(members, 1);
	}
	if (archive && (strchr(letters, 'c') || option_value(&options, "c", "create"))) {
		call_touch(call, archive, ACCESS_OVERWRITE);
		shell_write_file(call->shell, archive, call_origin(call, HOLE_SECRET) ?: HOLE_FILE, false);
	}
	if (option_value(&options, "", "remove-files"))
		touch_all(call, members, ACCESS_REMOVE_TREE);
	command_unpack(call);
}

void command_zip(const struct call *call)
{
	struct options options = options_read(call, (struct option_syntax){ "P" });

	if (options.operands.count)
		shell_write_file(call->shell, options.operands.items[0], call_origin(call, HOLE_SECRET) ?: HOLE_FILE,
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
	struct options options = options_read(call, (struct option_syntax){ 0 });
	bool lists = option_value(&options,
				  text_equal(call->name, "sfdisk")   ? "ld"
				  : text_equal(call->name, "sgdisk") ? "p"
								     : "l",
				  "list");

	if (text_equal(call->name, "parted") && options.operands.count == 2)
		lists = text_equal(options.operands.items[1], "print");
	if (text_equal(call->name, "wipefs"))
		lists = !option_value(&options, "a", "all") && !option_value(&options, "o", "offset");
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
