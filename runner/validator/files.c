#include "validator/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "validator/source.h"

/* How far the workers may run ahead of the file that is due, which bounds the memory in use. */
#define MOST_AHEAD 256

struct workers {
	struct code_files *files;
	pthread_mutex_t lock;
	pthread_cond_t moved;
	size_t taken, delivered;
};

struct hand {
	struct workers *workers;
	struct validator *validator;
	pthread_t thread;
};

struct code_file *code_files_add(struct code_files *files, const char *path, const struct language *language)
{
	if ((files->count & (files->count - 1)) == 0)
		files->items = xreallocarray(files->items, files->count * 2, sizeof *files->items);
	files->items[files->count] = (struct code_file){ .path = xstrdup(path), .language = language };
	return &files->items[files->count++];
}

static const struct language *language_of_file(const char *path)
{
	char start[256];

	return language_of_path(path)
		       ?: file_peek(AT_FDCWD, path, start, sizeof start) > 0 ? language_of_shebang(start)
									     : NULL;
}

static void find_beneath(struct code_files *files, const char *folder, const struct language *wanted)
{
	static const char *const passed_over[] = { ".git", ".hg", ".svn", NULL };
	AUTO_STRV struct strv names = { 0 };
	struct error err;

	if (folder_list(folder, &names, &err) < 0) {
		struct code_file *file = code_files_add(files, folder, NULL);

		file->refused = true;
		file->result = validator_unread(NULL, folder, err.message);
	}
	for (size_t i = 0; i < names.count; i++) {
		AUTO_FREE char *path =
			xasprintf("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", names.items[i]);
		struct stat status;

		if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
			if (!text_in(names.items[i], passed_over))
				find_beneath(files, path, wanted);
			continue;
		}

		bool exists = stat(path, &status) == 0;
		const struct language *language = !exists		    ? language_of_path(path)
						  : S_ISREG(status.st_mode) ? language_of_file(path)
									    : NULL;
		if (language && (!wanted || language == wanted))
			code_files_add(files, path, language);
	}
}

void code_files_find(struct code_files *files, const char *path, const struct language *language)
{
	struct stat status;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		find_beneath(files, path, language);
	else
		code_files_add(files, path, language);
}

static int load(struct code_file *file, struct error *err)
{
	file->language = file->language ?: language_of_path(file->path);
	if (!file->in_memory && file_read(file->path, VALIDATOR_LARGEST_CODE, &file->bytes, err) < 0)
		return err->code == EFBIG ? error_fail(err, "it is too large: the limit is %s",
						       units_size(VALIDATOR_LARGEST_CODE).text)
					  : error_result(err);
	file->language = file->language ?: language_of_shebang(buf_text(&file->bytes));
	if (!file->language && strlen(buf_text(&file->bytes)) < file->bytes.length)
		return error_fail(err, "it is a binary file, not source code");
	if (!file->language)
		return error_fail(
			err, "neither its name nor its first line says what language it is in; name that with --lang");
	return source_check(file->language, buf_text(&file->bytes), file->bytes.length, err);
}

static json_t *judge(struct validator *validator, struct code_file *file)
{
	struct error err;

	if (file->refused)
		return file->result;
	file->refused = load(file, &err) < 0;
	if (file->refused)
		return validator_unread(file->language, file->path, err.message);
	return validator_check(validator, file->language, file->path, file->bytes.data, file->bytes.length);
}

static void *work(void *argument)
{
	struct hand *hand = argument;
	struct workers *workers = hand->workers;

	pthread_mutex_lock(&workers->lock);
	while (workers->taken < workers->files->count) {
		if (workers->taken >= workers->delivered + MOST_AHEAD) {
			pthread_cond_wait(&workers->moved, &workers->lock);
			continue;
		}

		struct code_file *file = &workers->files->items[workers->taken++];
		pthread_mutex_unlock(&workers->lock);

		json_t *result = judge(hand->validator, file);
		pthread_mutex_lock(&workers->lock);
		file->result = result;
		pthread_cond_broadcast(&workers->moved);
	}
	pthread_mutex_unlock(&workers->lock);
	/* Its helpers end with this thread, so they are put away here. */
	validator_close(&hand->validator);
	return NULL;
}

static void await_result(struct workers *workers, size_t index)
{
	pthread_mutex_lock(&workers->lock);
	workers->delivered = index;
	pthread_cond_broadcast(&workers->moved);
	while (workers->taken <= index || !workers->files->items[index].result)
		pthread_cond_wait(&workers->moved, &workers->lock);
	pthread_mutex_unlock(&workers->lock);
}

/* Returns how many started, which may be none. */
static size_t start_hands(struct hand *hands, size_t count, struct workers *workers,
			  const struct validator_options *options)
{
	struct error unused;

	for (size_t i = 0; i < count; i++) {
		hands[i].workers = workers;
		if (validator_open(options, &hands[i].validator, &unused) < 0 ||
		    pthread_create(&hands[i].thread, NULL, work, &hands[i]) != 0) {
			validator_close(&hands[i].validator);
			return i;
		}
	}
	return count;
}

int code_files_validate(struct code_files *files, const struct validator_options *options, size_t threads,
			void (*deliver)(const struct code_file *file, void *context), void *context, struct error *err)
{
	struct workers workers = { files, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER };
	AUTO_FREE struct hand *hands = xcalloc(threads, sizeof *hands);
	AUTO_VALIDATOR struct validator *own = NULL;

	if (validator_open(options, &own, err) < 0)
		return error_result(err);
	threads = threads < files->count ? threads : files->count;
	threads = threads > 1 ? start_hands(hands, threads, &workers, options) : 0;
	for (size_t i = 0; i < files->count; i++) {
		if (threads > 0)
			await_result(&workers, i);
		else
			files->items[i].result = judge(own, &files->items[i]);
		deliver(&files->items[i], context);
		buf_free(&files->items[i].bytes);
		json_decref(TAKE(files->items[i].result));
	}
	for (size_t i = 0; i < threads; i++)
		pthread_join(hands[i].thread, NULL);
	return 0;
}

void code_files_free(struct code_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->items[i].path);
		buf_free(&files->items[i].bytes);
		json_decref(files->items[i].result);
	}
	free(files->items);
	*files = (struct code_files){ 0 };
}
