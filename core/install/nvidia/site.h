/* NVIDIA's download site, or a mirror of it. */
#pragma once

#include "core/install/source.h"

/* Sets the query's origin from --mirror, RECORDED, the settings or NVIDIA's own address. */
bool cu_site_locate(CuQuery *query, const char *recorded, GError **error);
/* The file at PATH below NVIDIA's compute/ folder. URL is set to where it was found. */
GString *cu_site_get(const CuQuery *query, const char *path, char **url, GError **error);
/* The same for the listing of a folder, also of one on disk. URL may be NULL. */
GString *cu_site_list(const CuQuery *query, const char *path, char **url, GError **error);

/* The versions that follow PREFIX and precede SUFFIX anywhere in a folder's listing, the newest first. The
   markup is not read, so any server's listing will do. */
GArray *cu_site_versions(const char *listing, const char *prefix, const char *suffix);
/* The same for the folder PATH. It is an error if there is none. */
GArray *cu_site_list_versions(const CuQuery *query, const char *path, const char *prefix, const char *suffix,
                              GError **error);
