#include "config/document.h"

#include "base/file.h"
#include "config/yaml.h"

const struct node *document_parse(const struct reader *reader, struct node_pool *pool, const char *bytes, size_t length)
{
	const struct node *documents;

	if (yaml_read(pool, bytes, length, reader->file, &documents, reader->err) < 0)
		return NULL;
	if (documents->count == 0)
		return reader_fail(reader, documents, "the file is empty");
	if (documents->count > 1)
		return reader_fail(reader, documents->items[1], "a second document; this file takes only one");
	return documents->items[0];
}

bool document_check_version(const struct reader *reader, const struct node *document)
{
	static const struct field whole_number = { "", FIELD_INT };
	const struct node *version = node_get(document, "version");

	if (!version)
		return true;

	json_auto_t *number = reader_value(READER_AT(reader, "version", 0), version, &whole_number);
	if (!number || json_integer_value(number) == 1)
		return number;
	return reader_fail(reader, version, "this sandproof reads version 1 of the format, not %s", version->text);
}

int document_read_file(const char *path, const struct field *fields, json_t **normal, struct error *err)
{
	const struct reader reader = { .file = path, .err = err };
	const struct field *version = fields_find(fields, "version");
	AUTO_NODES struct node_pool pool = { 0 };
	AUTO_BUF struct buf text = { 0 };

	if (file_read(path, YAML_MOST_BYTES, &text, err) < 0)
		return error_result(err);

	const struct node *document = document_parse(&reader, &pool, buf_text(&text), text.length);
	if (!document || (version && version->type == FIELD_INT && !document_check_version(&reader, document)))
		return error_result(err);

	json_t *read = reader_map(&reader, document, fields);
	if (!read)
		return error_result(err);
	*normal = read;
	return 0;
}
