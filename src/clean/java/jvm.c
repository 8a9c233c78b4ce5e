/* Calls the JVM through JNI, and first has one started unless weir runs inside it. A process can
 * never start a second JVM, so it is kept to the end. */
#include "clean/java/jvm.h"

#ifndef WEIR_JAVA

bool jvm_host_has_type(jvm_host *host, str name)
{
    (void)host, (void)name;
    return false;
}

weir_status jvm_stage_load(jvm_host *host, arena *a, str request, jvm_stage **out, weir_error *err)
{
    (void)host, (void)a, (void)request, (void)out;
    return refuse(err, NO_PLACE,
                  "this weir was built without a JDK; install one and build it again");
}

jvm_stage *jvm_stage_copy(const jvm_stage *stage)
{
    (void)stage;
    return NULL;
}

void jvm_stage_free(void *stage)
{
    (void)stage;
}

str jvm_stage_run(const jvm_stage *stage, str input, arena *a)
{
    (void)stage, (void)a;
    return input;
}

#else

#include <pthread.h>

#include "clean/java/launch.h"

extern const str EMBEDDED_BOOT_CLASS, EMBEDDED_WEIR_STAGES_JAR;

static struct {
    pthread_once_t once;
    weir_error failure; /* of starting one */
    pthread_key_t attachment;
    jvm_host *own_host;

    JavaVM *vm;
    jmethodID has_type, load, copy, run;
} jvm = {.once = PTHREAD_ONCE_INIT};

static void detach(void *env)
{
    (void)env;
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
}

/* The calling thread is attached until it ends. */
static JNIEnv *attach(void)
{
    void *env;
    if ((*jvm.vm)->GetEnv(jvm.vm, &env, JNI_VERSION_10) == JNI_OK) return env;
    if ((*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, &env, NULL) != JNI_OK) return NULL;
    pthread_setspecific(jvm.attachment, env);
    return env;
}

/* Takes back any exception. The Java side catches all that it can, so one means it is out of
 * memory. */
static bool has_thrown(JNIEnv *env)
{
    bool has = (*env)->ExceptionCheck(env);
    if (has) (*env)->ExceptionClear(env);
    return has;
}

static jbyteArray array_of(JNIEnv *env, str bytes)
{
    jbyteArray array = (*env)->NewByteArray(env, (jsize)bytes.size);
    if (has_thrown(env)) return NULL;
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)bytes.size, (const jbyte *)bytes.data);
    return array;
}

/* Uses up the reference. */
static str take_bytes(JNIEnv *env, jbyteArray array, arena *a)
{
    jsize size = (*env)->GetArrayLength(env, array);
    char *bytes = arena_bytes(a, (size_t)size);
    (*env)->GetByteArrayRegion(env, array, 0, size, (jbyte *)bytes);
    (*env)->DeleteLocalRef(env, array);
    return (str){bytes, (size_t)size};
}

bool jvm_adopt(void *jni_env, void *host_class, void *stage_class)
{
    JNIEnv *env = jni_env;
    jvm.has_type = (*env)->GetMethodID(env, host_class, "hasType", "([B)Z");
    if (!jvm.has_type) return false;
    jvm.load = (*env)->GetMethodID(env, host_class, "load", "([B)Ljava/lang/Object;");
    jvm.copy = jvm.load ? (*env)->GetMethodID(env, stage_class, "copy", "()Lweir/Stage;") : NULL;
    jvm.run = jvm.copy ? (*env)->GetMethodID(env, stage_class, "run", "([B)[B") : NULL;
    return jvm.run && (*env)->GetJavaVM(env, &jvm.vm) == JNI_OK;
}

/* weir.Boot is a class loader, which takes all other classes from the jar. */
static bool define_classes(JNIEnv *env)
{
    jclass boot =
        (*env)->DefineClass(env, "weir/Boot", NULL, (const jbyte *)EMBEDDED_BOOT_CLASS.data,
                            (jsize)EMBEDDED_BOOT_CLASS.size);
    jmethodID start =
        boot ? (*env)->GetStaticMethodID(env, boot, "start", "([B)[Ljava/lang/Object;") : NULL;
    jbyteArray jar = start ? array_of(env, EMBEDDED_WEIR_STAGES_JAR) : NULL;
    jobjectArray made = jar ? (*env)->CallStaticObjectMethod(env, boot, start, jar) : NULL;
    if (has_thrown(env) || !made) return false;
    jobject host = (*env)->GetObjectArrayElement(env, made, 0);
    jvm.own_host = (jvm_host *)(*env)->NewGlobalRef(env, host);
    jvm_adopt(env, (*env)->GetObjectClass(env, host), (*env)->GetObjectArrayElement(env, made, 1));
    return !has_thrown(env);
}

static void start(void)
{
    if (jvm_launch(&jvm.vm, &jvm.failure) != WEIR_OK) return;
    JNIEnv *env = pthread_key_create(&jvm.attachment, detach) == 0 ? attach() : NULL;
    if (!env || !define_classes(env))
        error_set(&jvm.failure, WEIR_INVALID, NO_PLACE,
                  "the JVM cannot load weir's classes; it must be 11 or later");
}

static jbyteArray argument_of(JNIEnv *env, str input)
{
    jbyteArray argument = env ? array_of(env, input) : NULL;
    if (!argument) memory_exhausted();
    return argument;
}

static void end_call(JNIEnv *env, jbyteArray argument)
{
    (*env)->DeleteLocalRef(env, argument);
    if (has_thrown(env)) memory_exhausted();
}

static jobject call(JNIEnv *env, const void *object, jmethodID method, str input)
{
    jbyteArray argument = argument_of(env, input);
    jobject result = (*env)->CallObjectMethod(env, (jobject)object, method, argument);
    end_call(env, argument);
    return result;
}

/* Uses up the reference. */
static jvm_stage *keep(JNIEnv *env, jobject stage)
{
    jobject kept = (*env)->NewGlobalRef(env, stage);
    (*env)->DeleteLocalRef(env, stage);
    if (!kept) memory_exhausted();
    return (jvm_stage *)kept;
}

bool jvm_host_has_type(jvm_host *host, str name)
{
    JNIEnv *env = attach();
    jbyteArray argument = argument_of(env, name);
    bool has = (*env)->CallBooleanMethod(env, (jobject)host, jvm.has_type, argument);
    end_call(env, argument);
    return has;
}

weir_status jvm_stage_load(jvm_host *host, arena *a, str request, jvm_stage **out, weir_error *err)
{
    if (!host) {
        pthread_once(&jvm.once, start);
        *err = jvm.failure;
        TRY(err->code);
        host = jvm.own_host;
    }
    JNIEnv *env = attach();
    jobject result = call(env, host, jvm.load, request);
    jclass bytes_class = (*env)->FindClass(env, "[B");
    if (has_thrown(env)) memory_exhausted();
    bool is_refusal = (*env)->IsInstanceOf(env, result, bytes_class);
    (*env)->DeleteLocalRef(env, bytes_class);
    if (is_refusal) {
        str cause = take_bytes(env, result, a);
        return refuse(err, NO_PLACE, "%.*s", STR_ARG(cause));
    }
    *out = keep(env, result);
    return WEIR_OK;
}

jvm_stage *jvm_stage_copy(const jvm_stage *stage)
{
    JNIEnv *env = attach();
    jobject copy = env ? (*env)->CallObjectMethod(env, (jobject)stage, jvm.copy) : NULL;
    if (!env || has_thrown(env)) memory_exhausted();
    return keep(env, copy);
}

void jvm_stage_free(void *stage)
{
    JNIEnv *env = stage ? attach() : NULL;
    if (env) (*env)->DeleteGlobalRef(env, stage);
}

str jvm_stage_run(const jvm_stage *stage, str input, arena *a)
{
    JNIEnv *env = attach();
    return take_bytes(env, call(env, stage, jvm.run, input), a);
}

#endif
