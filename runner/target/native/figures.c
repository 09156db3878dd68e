#include "target/native/figures.h"

#include <fcntl.h>
#include <string.h>

#include "base/encoding.h"
#include "base/units.h"
#include "target/collect.h"

static const struct collect_caps caps = { .files = 20, .bytes = 16 * MIB };

static bool mentions(const struct buf *text, const char *const *words)
{
	for (; *words; words++)
		if (memmem(buf_text(text), text->length, *words, strlen(*words)))
			return true;
	return false;
}

bool figures_expected(const struct job *job)
{
	const struct figure_hook *hook = job->language ? job->language->figures : NULL;

	for (size_t i = 0; hook && i < job->file_count; i++) {
		const struct job_file *file = &job->files[i];

		if (!file->in_code && language_of_path(file->name) == job->language &&
		    mentions(&file->bytes, hook->signs))
			return true;
	}
	return hook && mentions(&job->code, hook->signs);
}

void figures_take(int work_fd, struct exec_result *result)
{
	AUTO_CLOSE int fd = openat(work_fd, COLLECT_FIGURES, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	AUTO_COLLECTION struct collection found = { 0 };

	if (fd < 0)
		return;
	collect_files(fd, &(struct strv){ (char *[]){ "*", NULL }, 1 }, &caps, &found);
	result->images = xcalloc(found.file_count + 1, sizeof *result->images);
	result->images_truncated = found.truncated;
	for (size_t i = 0; i < found.file_count; i++)
		if (image_type(found.files[i].bytes.data, found.files[i].bytes.length))
			result->images[result->image_count++] = TAKE_VALUE(found.files[i].bytes, (struct buf){ 0 });
}
