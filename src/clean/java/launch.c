/* Finds a JDK, loads its library and starts its JVM. */
#include "base/error.h"

#ifdef WEIR_JAVA

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clean/java/launch.h"

#define JVM_LIBRARY "lib/server/libjvm.so"

/* In JAVA_HOME, or else beside the javac on the PATH. */
static weir_status open_library(void **out, weir_error *err)
{
    char path[PATH_MAX + sizeof JVM_LIBRARY + 4] = "", javac[PATH_MAX];
    const char *home = getenv("JAVA_HOME");
    if (home && *home) snprintf(path, sizeof path, "%s/" JVM_LIBRARY, home);
    for (const char *folder = getenv("PATH"); !*path && folder && *folder;
         folder += strspn(folder, ":")) {
        int size = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s/javac", size, folder);
        folder += size;
        if (realpath(path, javac))
            snprintf(path, sizeof path, "%.*s/../" JVM_LIBRARY, (int)(strrchr(javac, '/') - javac),
                     javac);
        else
            *path = '\0';
    }
    *out = *path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (*out) return WEIR_OK;
    return refuse(err, NO_PLACE, "it needs a JDK, 11 or later; install one or set JAVA_HOME (%s)",
                  *path ? dlerror() : "no javac is on the PATH");
}

weir_status jvm_launch(JavaVM **out, weir_error *err)
{
    void *library;
    TRY(open_library(&library, err));
    __typeof__(JNI_GetCreatedJavaVMs) *list = dlsym(library, "JNI_GetCreatedJavaVMs");
    __typeof__(JNI_CreateJavaVM) *create = dlsym(library, "JNI_CreateJavaVM");
    jsize count = 0;
    if (list && list(out, 1, &count) == JNI_OK && count) return WEIR_OK;

    /* The signals stay ours, and so does standard output. An empty class path would be the working
     * folder. */
    JavaVMOption options[] = {{"-Xrs", NULL},
                              {"-Djava.class.path=/dev/null/none", NULL},
                              {"-XX:+DisplayVMOutputToStderr", NULL},
                              {"-Xlog:disable", NULL},
                              {"-Xlog:all=warning:stderr", NULL},
                              {"-XX:-UsePerfData", NULL},
                              {"-Dweir.owns.jvm=true", NULL}};
    JavaVMInitArgs arguments = {JNI_VERSION_10, COUNT_OF(options), options, JNI_FALSE};
    if (!create || create(out, &(void *){NULL}, &arguments) != JNI_OK)
        return refuse(err, NO_PLACE, "the JVM does not start");
    (**out)->DetachCurrentThread(*out);
    return WEIR_OK;
}

#endif
