#include "report/formats/sarif_log.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"

/* In a message, square brackets make a link and braces a placeholder. */
json_t *sarif_message(const char *text)
{
	AUTO_BUF struct buf plain = { 0 };

	for (; *text; text++) {
		if (strchr("[]{}", *text))
			buf_putc(&plain, (char)(strchr("[]", *text) ? '\\' : *text));
		buf_putc(&plain, *text);
	}
	return json_pack("{s:o}", "text", json_from_text(buf_text(&plain)));
}

json_t *sarif_location(const char *path, json_int_t line)
{
	AUTO_BUF struct buf uri = { 0 };

	while (text_starts_with(path, "./"))
		path += 2;
	buf_puts(&uri, *path == '/' ? "file://" : "");
	for (const unsigned char *at = (const unsigned char *)path; *at; at++)
		buf_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
	return json_pack("{s:{s:{s:s}, s:{s:I}}}", "physicalLocation", "artifactLocation", "uri", buf_text(&uri),
			 "region", "startLine", line > 0 ? line : 1);
}

json_t *sarif_log(json_t *run)
{
	return json_pack("{s:s, s:s, s:[o]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json", "version",
			 "2.1.0", "runs", run);
}
