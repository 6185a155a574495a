/* Keeps the secrets in a channel's or mirror's address out of what people read. */
#pragma once

/* TEXT with *** for the user and password, the conda token and the query of each URL in it. A password may
   hold any character, so this hides too much sooner than too little: the result is for showing only. */
char *cu_secrets_hide(const char *text);
