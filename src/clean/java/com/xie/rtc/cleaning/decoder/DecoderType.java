package com.xie.rtc.cleaning.decoder;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Gives a Decoder the name that a config's {@code type} calls it by. */
@Retention(RetentionPolicy.RUNTIME)
public @interface DecoderType {
    String value();
}
