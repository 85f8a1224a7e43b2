/* Preloaded, it prints the name of each variable that a library in lib64 asks for. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

char* getenv(const char* name) {
  Dl_info caller;
  if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, FOLDER)) {
    dprintf(2, "getenv %s\n", name);
  }
  return ((char* (*)(const char*))dlsym(RTLD_NEXT, "getenv"))(name);
}
