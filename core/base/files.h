/* Files and folders. Nothing here blocks on a FIFO or a device. */
#pragma once

#include "core/base/error.h"

#include <sys/stat.h>
#include <unistd.h>

#define cu_path(...) g_build_filename(__VA_ARGS__, NULL)

/* A descriptor that closes with its scope: g_auto(CuFd) fd = open(...). */
typedef int CuFd;
void cu_fd_clear(CuFd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CuFd, cu_fd_clear)

/* PATH with every link resolved, or NULL with errno set. */
char *cu_path_real(const char *path);
/* The last part of PATH, borrowed from it. */
const char *cu_path_name(const char *path);
/* The name of the file that PATH leads to, through any links. */
char *cu_path_final_name(const char *path);
/* Whether PATH is FOLDER or lies below it, by their text alone. */
bool cu_path_is_inside(const char *path, const char *folder);
/* The nearest FOLDER/NAME, going up from FOLDER, that passes TEST. */
char *cu_path_find_upwards(const char *folder, const char *name, bool (*test)(const char *));

bool cu_is_folder(const char *path);
bool cu_is_file(const char *path);
bool cu_is_program(const char *path);
/* Whether anything has this name, a dangling link included. */
bool cu_is_present(const char *path);
/* Whether both lead to one file. False if either is NULL. */
bool cu_is_same_file(const char *left, const char *right);
/* Whether FOLDER/NAME exists. */
bool cu_folder_has(const char *folder, const char *name);

/* Opens a regular file for reading and fills STATUS, or gives -1. */
int cu_file_open(const char *path, struct stat *status, GError **error);
/* At most the first LIMIT bytes, with a NUL after them, or NULL. */
char *cu_file_read_head(const char *path, size_t limit);
/* A file that a person wrote, without its byte-order mark. One over LIMIT bytes is refused. */
char *cu_file_read_text(const char *path, size_t limit, GError **error);
/* Replaces a file whole and durably, through a link if PATH is one. The same text is not written again. */
bool cu_file_write(const char *path, const char *text, GError **error);
/* Like cu_file_write, but only the file's owner can read it. */
bool cu_file_write_private(const char *path, const char *text, GError **error);
/* Whether PATH may be overwritten: it is absent or empty, IS_OURS recognises its text as something that cuenv
   wrote, or the user gave --force. Otherwise the error says so. Ask before writing anything. */
bool cu_file_may_replace(const char *path, bool (*is_ours)(const char *text), bool force, GError **error);
/* Text that differs whenever the file or folder does, or NULL if it is absent. */
char *cu_file_stamp(const char *path, struct stat *status);

/* Points the link at PATH to TARGET in one step, whatever was there. */
bool cu_link_replace(const char *target, const char *path, GError **error);

/* The names in a folder, in no order. Empty if it cannot be read. */
GPtrArray *cu_folder_list(const char *path);
/* The paths under FOLDER that match the shell PATTERN, sorted. FOLDER itself is literal. */
GPtrArray *cu_folder_glob(const char *folder, const char *pattern);
bool cu_folder_make(const char *path, GError **error);
/* Deletes PATH and all below it, following no link. An absent PATH is no error. */
bool cu_folder_remove(const char *path, GError **error);
/* Waits for an exclusive lock on the file PATH, which is created. Closing the descriptor releases it. */
int cu_file_lock(const char *path, GError **error);
