package com.xie.rtc.cleaning.filter;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Gives a Filter the name that a config's {@code type} calls it by. */
@Retention(RetentionPolicy.RUNTIME)
public @interface FilterType {
    String value();
}
