/* For a weir that does not run inside a JVM. */
#pragma once

#include <jni.h>

#include "base/error.h"

/* Gives the process's JVM, and starts it if there is none. The calling thread is not attached. */
weir_status jvm_launch(JavaVM **out, weir_error *err);
