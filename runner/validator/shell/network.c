/* Commands that bring text from the network. */
#include "base/file.h"
#include "validator/shell/commands.h"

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
	static const struct option_syntax curl = {
		"AbcCdDeEFHKmoTuUwxXyYz", "output output-dir header data request user max-time retry proto url"
	};
	static const struct option_syntax wget = { "aeioOPtTUw",
						   "output-document directory-prefix header tries timeout" };
	bool is_wget = text_starts_with(call->name, "wget");
	struct options options = options_read(call, is_wget ? wget : curl);
	const char *target =
		is_wget ? option_value(&options, "O", "output-document") : option_value(&options, "o", "output");
	const char *folder = is_wget ? option_value(&options, "P", "directory-prefix") : NULL;
	struct region *region = call->shell->unit->region;

	if (target)
		save(call, target);
	else
		shell_emit(call->out, HOLE_DOWNLOAD);
	if (target || (!is_wget && !option_value(&options, "O", "remote-name")))
		return;
	for (size_t i = 0; i < options.operands.count; i++) {
		const char *address = options.operands.items[i];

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
	call_emit_unknown(call);
}

void command_unpack(const struct call *call)
{
	AUTO_BUF struct buf origin = { 0 };
	struct call reading = *call;

	reading.out = &origin;
	call_emit_unknown(&reading);
	call->shell->unpacked = call->shell->unpacked || strchr(buf_text(&origin), *HOLE_DOWNLOAD);
	shell_emit(call->out, buf_text(&origin));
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

	for (size_t i = 1; i < call->words.count; i++)
		if (word_matches(call->words.items[i], runs))
			call_report(call, RULE_REVERSE_SHELL);
	if (call->input && strchr(call->input, *HOLE_SHELL))
		call_report(call, RULE_REVERSE_SHELL);
	shell_emit(call->out, HOLE_SOCKET);
}
