/* Commands that bring text from the network, or send it there. */
#include "base/file.h"
#include "validator/shell/commands.h"

void call_send(const struct call *call, const char *text)
{
	if (strchr(text ?: "", *HOLE_SECRET))
		call_report(call, RULE_SEND_SECRETS);
}

/* A file is sent if `@` or `<` marks it, or if it is the value of an option for uploads. */
static void check_uploads(const struct call *call)
{
	const char *upload = option_value(call, "T", "upload-file") ?: option_value(call, "", "post-file") ?: option_value(call, "", "body-file");

	if (upload)
		call_send(call, shell_file(call->shell, text_equal(upload, ".") ? "-" : upload, call->input));
	for (size_t i = 1; i < call->words.count; i++) {
		const char *word = call->words.items[i], *mark = strpbrk(word, "@<");

		call_send(call, word);
		if (mark)
			call_send(call,
				  shell_file(call->shell,
					     region_copy(call->shell->unit->region, mark + 1, strcspn(mark + 1, ";")),
					     call->input));
	}
}

static void save(const struct call *call, const char *path)
{
	if (word_listed(path, "- /dev/stdout")) {
		shell_emit(call->out, HOLE_DOWNLOAD);
		return;
	}
	call_touch(call, path, ACCESS_OVERWRITE);
	shell_write_file(call->shell, path, HOLE_DOWNLOAD, false);
}

void command_download(const struct call *call)
{
	bool is_wget = text_starts_with(call->name, "wget");
	const char *target = is_wget ? option_value(call, "O", "output-document") : option_value(call, "o", "output");
	const char *folder = is_wget ? option_value(call, "P", "directory-prefix") : NULL;
	struct region *region = call->shell->unit->region;

	check_uploads(call);
	save(call, target ?: "-");
	if (target || (!is_wget && !option_value(call, "O", "remote-name")))
		return;
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *address = call->operands.items[i];

		save(call, region_join(region, folder ?: ".", "/",
				       path_name(region_copy(region, address, strcspn(address, "?#")))));
	}
}

void command_clone(const struct call *call)
{
	call->shell->unpacked = true;
}

void command_decompress(const struct call *call)
{
	const char *path = call->words.items[call->words.count - 1], *ending = strrchr(path, '.');

	if (ending && text_equal(shell_file(call->shell, path, NULL), HOLE_DOWNLOAD))
		shell_write_file(call->shell, region_copy(call->shell->unit->region, path, (size_t)(ending - path)),
				 HOLE_DOWNLOAD, false);
	command_filter(call);
}

void command_unpack(const struct call *call)
{
	call->shell->unpacked = call->shell->unpacked || call_origin(call, HOLE_DOWNLOAD);
	command_filter(call);
}

/* What lies in the script's own folder is taken to have been there before. */
bool is_in_unpacked_download(struct shell *shell, const char *path)
{
	const struct fields *folder = shell->unpacked ? shell_get(shell, "PWD") : NULL;

	if (!folder || !folder->count || *path == '/' || *path == '-' || is_hole(*path) || text_starts_with(path, ".."))
		return false;
	return strchr(path + (text_starts_with(path, "./") ? 2 : 0), '/') || !text_equal(folder->items[0], SOME_FOLDER);
}

void command_socket(const struct call *call)
{
	const char *runs =
		text_equal(call->name, "socat") ? "[eE][xX][eE][cC]:* [sS][yY][sS][tT][eE][mM]:* SHELL*"
		: *call->name == 'n'
			? "-[ec]* -[lnvuk][ec] -[lnvuk][lnvuk][ec] -[lnvuk][lnvuk][lnvuk][ec] --exec* --sh-exec* --lua-exec*"
			: "";

	for (size_t i = 1; i < call->words.count; i++) {
		call_send(call, call->words.items[i]);
		if (word_matches(call->words.items[i], runs))
			call_report(call, RULE_REVERSE_SHELL);
	}
	call_send(call, call->input);
	if (call->input && strchr(call->input, *HOLE_SHELL))
		call_report(call, RULE_REVERSE_SHELL);
	shell_emit(call->out,
		   word_matches(call->name, "nc* netcat socat telnet openssl") ? HOLE_SOCKET : HOLE_DOWNLOAD);
}
