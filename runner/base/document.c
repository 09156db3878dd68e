#include "base/document.h"

#include "base/file.h"
#include "base/reader.h"
#include "base/yaml.h"

int document_read_file(const char *path, const struct field *fields, json_t **normal, struct error *err)
{
	const struct reader reader = { .file = path, .err = err };
	AUTO_NODES struct node_pool pool = { 0 };
	AUTO_BUF struct buf text = { 0 };
	const struct node *documents;
	json_t *read;

	if (file_read(path, YAML_MOST_BYTES, &text, err) < 0 ||
	    yaml_read(&pool, buf_text(&text), text.length, path, &documents, err) < 0)
		return error_result(err);
	if (documents->count == 0)
		read = reader_fail(&reader, documents, "the file is empty");
	else if (documents->count > 1)
		read = reader_fail(&reader, documents->items[1], "a second document; this file takes only one");
	else
		read = reader_map(&reader, documents->items[0], fields);
	if (!read)
		return error_result(err);
	*normal = read;
	return 0;
}
