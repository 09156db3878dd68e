#include "suite/payload.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "language/language.h"
#include "suite/layers.h"

static int report_missing(const char *path, struct error *err)
{
	int cause = errno;
	AUTO_FREE char *folder = path_folder(path);
	AUTO_STRV struct strv names = { 0 };
	const char *nearest = NULL;

	if (cause == ENOENT && folder_list(folder, &names, err) == 0)
		nearest = text_nearest(path_name(path), (const char *const *)strv_array(&names));
	if (nearest)
		return error_fail(err, "the payload %s is missing; did you mean '%s'?", path, nearest);
	return error_set(err, cause, "cannot open the payload %s", path);
}

static int read_code(const char *suite_path, const char *name, struct buf *code, struct error *err)
{
	AUTO_FREE char *folder = path_folder(suite_path);
	AUTO_FREE char *path = *name == '/' ? xstrdup(name) : xasprintf("%s/%s", folder, name);
	struct stat info;

	if (stat(path, &info) < 0)
		return report_missing(path, err);
	if (!S_ISREG(info.st_mode))
		return error_fail(err, "the payload %s is not a regular file", path);
	return file_read(path, PAYLOAD_MOST_BYTES, code, err);
}

const struct node *payload_read(const struct reader *reader, struct node_pool *pool, const struct node *input,
				const struct grammar *grammar, const char *suite_path, struct buf *code)
{
	const struct field *language_field = fields_find(grammar->input, "language");
	const struct node *file = node_get(input, "file");

	if (node_get(input, "code"))
		return reader_fail(reader, file, "give either 'code' or 'file'");
	if (file->kind != NODE_SCALAR || file->count == 0 || strlen(file->text) != file->count)
		return reader_mismatch(READER_AT(reader, "file", 0), file, "a path");
	if (read_code(suite_path, file->text, code, reader->err) < 0)
		return reader_blame(READER_AT(reader, "file", 0), file);

	const char *name = path_name(file->text);
	input = layer_with(pool, input, "file", node_scalar(pool, file, name, strlen(name)));
	input = layer_with(pool, input, "code", node_scalar(pool, file, "", 0));
	for (size_t i = 0; i < input->count; i++)
		if (fields_find(grammar->input, node_key(input, i)->text) == language_field)
			return input;

	const struct language *language = language_field ? language_of_source(name, buf_text(code)) : NULL;
	return language ? layer_with(pool, input, "language",
				     node_scalar(pool, file, language->name, strlen(language->name)))
			: input;
}
