package com.xie.rtc.cleaning.exception;

/** Refuses a plugin's config. */
public class InvalidParameterException extends Exception {
    private static final long serialVersionUID = 1;

    public InvalidParameterException(String message) {
        super(message);
    }

    public InvalidParameterException(String message, Throwable cause) {
        super(message, cause);
    }
}
