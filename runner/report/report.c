#include "report/report.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "report/coverage.h"
#include "report/formats.h"

static int write_text(const char *folder, const char *name, const struct buf *text, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

	return file_replace(path, buf_text(text), text->length, err);
}

int report_discard(const char *folder, struct error *err)
{
	return folder_make(folder, 0777, err);
}

int report_write_all(const json_t *results, const char *folder, const struct report_extras *extras, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s/results.json", folder);
	AUTO_BUF struct buf text = { 0 };
	struct report report = { results };

	if (folder_make(folder, 0777, err) < 0 || json_write_file(path, results, err) < 0 ||
	    format_junit(&text, &report, err) < 0)
		return error_result(err);
	return write_text(folder, "junit.xml", &text, err);
}
